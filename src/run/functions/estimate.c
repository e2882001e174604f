#include "run/functions/estimate.h"

#include <sys/param.h>

enum { ROTATION_NS = 4 * NS_PER_MS }; /* the kernel's usual time slice for multiplexed counters */

static value_t root_of(value_t value)
{
    return __builtin_sqrt((double)value);
}

/* One end of Wilson's score interval for a share. direction is -1 or 1. */
static value_t wilson_bound(value_t share, value_t trials, int direction)
{
    const value_t z = 1.96L;
    const value_t weight = z * z / trials;
    const value_t spread = root_of(weight * share * (1 - share) + weight * weight / 4);
    return (share + weight / 2 + direction * spread) / (1 + weight);
}

/* A multiplexed counter sees only some time slices, and the samples within one tend to be alike. */
static value_t independent_samples(value_t samples, const struct row *whole)
{
    if (whole->running_ns >= whole->enabled_ns)
        return samples;
    const value_t slices = MAX((value_t)whole->running_ns / ROTATION_NS, 1);
    const value_t missed = 1 - (value_t)whole->running_ns / whole->enabled_ns;
    return 1 / (1 / samples + missed / slices);
}

/* Samples are whole numbers, so each end is corrected by half a sample. */
static struct sample_interval sampling_error(const struct sampling_frame *frame,
                                             const struct row *whole, uint64_t count)
{
    if (!frame->total)
        return (struct sample_interval){0};
    const value_t samples = MAX((value_t)frame->total / frame->period, 1);
    const value_t trials = independent_samples(samples, whole);
    const value_t share = (value_t)count / frame->total;
    const value_t low = wilson_bound(MAX(share - 0.5L / samples, 0), trials, -1);
    const value_t high = wilson_bound(MIN(share + 0.5L / samples, 1), trials, 1);
    return (struct sample_interval){MIN(MAX(low, 0) * frame->total, count),
                                    MAX(MIN(high, 1) * frame->total, count)};
}

/*
 * Every task starts its first period at its birth, so tasks that do the same work are sampled at
 * the same places. Each may then be out by a period in the same direction, which does not average
 * out.
 */
static value_t lockstep_error(const struct sampling_frame *frame, uint64_t count)
{
    return MIN((value_t)(frame->tasks - 1) * frame->period, count);
}

struct sample_interval estimate_interval(const struct sampling_frame *frame,
                                         const struct row *whole, uint64_t count, bool is_shared)
{
    const struct sample_interval chance = sampling_error(frame, whole, count);
    const value_t lockstep = is_shared ? lockstep_error(frame, count) : 0;
    struct error_sum errors = {0};
    error_sum_add(&errors, chance.low - count, chance.high - count);
    error_sum_add(&errors, -lockstep, lockstep);
    const struct sample_interval both = error_sum_around(errors, count);
    const value_t high = MAX(both.high, chance.high + frame->unseen);
    return (struct sample_interval){MAX(both.low, 0), MIN(high, frame->total)};
}

struct sample_interval estimate_rest_interval(const struct sampling_frame *frame,
                                              const struct row *whole, uint64_t rest)
{
    struct sample_interval interval = sampling_error(frame, whole, rest);
    interval.low = MAX(interval.low - frame->unseen, 0);
    return interval;
}

void error_sum_add(struct error_sum *sum, value_t at_low, value_t at_high)
{
    const value_t below = MIN(MIN(at_low, at_high), 0);
    const value_t above = MAX(MAX(at_low, at_high), 0);
    sum->below += below * below;
    sum->above += above * above;
}

struct sample_interval error_sum_around(struct error_sum sum, value_t value)
{
    return (struct sample_interval){value - root_of(sum.below), value + root_of(sum.above)};
}
