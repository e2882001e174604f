#include "result/ruling.h"

#include <inttypes.h>
#include <sys/param.h>

/* Where a change lies against a limit, in the event's own unit. */
struct excess {
    value_t mean;      /* above 0 if the means are past the limit */
    value_t margin;    /* of the confidence interval, from the spread of the repeats */
    struct stats base; /* the baseline, with the spread that it gives to the excess */
};

static struct excess find_excess(const struct limit *limit, const struct change *change)
{
    const value_t base = change->base->value;
    const value_t step = (change->row->value - base) * (limit->is_floor ? -1 : 1);
    /* The tiny addition keeps rounding from failing a change that is exactly at the limit. */
    const value_t allowed = __builtin_fabsl(base) * limit->percent / 100 * (1 + 1e-15L);
    struct excess excess = {.mean = step - allowed, .base = change->noises[0].stats};
    /* The limit is a share of the baseline, and so it is as uncertain as the baseline is. */
    excess.base.stddev *= 1 + limit->percent / 100;
    const struct confidence_interval range =
        statistics_difference(&excess.base, &change->noises[1].stats, change->chance);
    excess.margin = (range.high - range.low) / 2;
    return excess;
}

enum outcome ruling_of(const struct limit *limit, const struct change *change)
{
    if (change->obstacle || !change->is_bounded)
        return OUTCOME_UNJUDGED;
    const struct excess excess = find_excess(limit, change);
    const value_t doubt = excess.margin + change->allowance;
    if (excess.mean + doubt <= 0)
        return OUTCOME_WITHIN;
    const bool is_shown = excess.mean - doubt > 0 && change_is_significant(change);
    return is_shown ? OUTCOME_REGRESSION : OUTCOME_UNJUDGED;
}

/* Rounds up to two digits, as the figure rests on a few runs and deserves no more. */
static uint64_t round_runs(value_t runs)
{
    uint64_t unit = 1;
    while (runs >= unit * 100)
        unit *= 10;
    return ((uint64_t)(runs / unit) + 1) * unit;
}

/* Says why a change that could be compared was not judged, and what would decide. */
static const char *explain_doubt(struct arena *arena, const struct limit *limit,
                                 const struct change *change)
{
    enum { MOST_RUNS = 1000 * 1000 };
    const struct noise *noises = change->noises;
    const struct excess excess = find_excess(limit, change);
    const value_t distance = __builtin_fabsl(excess.mean) - change->allowance;
    const size_t runs = MIN(noises[0].stats.n, noises[1].stats.n);
    if (distance <= 0 && noises[0].roughness + noises[1].roughness > 0)
        return "a multiplexed estimate is too rough for this limit; count with --multiplex passes";
    if (distance <= 0 && change->is_bounded && change->sampling_margin > 0)
        return "there are too few samples for this limit; count for longer, or with -r 10";
    if (distance <= 0 && change->window_error > 0)
        return "the durations differ too much for this limit; count for longer";
    if (change->is_from_runs && (change->base->note || change->row->note))
        return change->base->note ? change->base->note : change->row->note;
    if (runs < 2 && (!change->is_bounded || distance <= 0))
        return "this event varies, and one run does not tell how much; count both with -r 10";
    value_t needed = MOST_RUNS;
    if (distance > 0)
        needed = statistics_runs_needed(&excess.base, &noises[1].stats, change->chance, distance);
    if (!(needed < MOST_RUNS))
        return "the runs vary, and not even a million runs would decide so near the limit";
    return arena_printf(arena,
                        "the runs vary too much; about %" PRIu64 " runs of each would decide",
                        round_runs(MAX(needed, runs)));
}

const char *ruling_percent(struct arena *arena, const char *plus, value_t percent)
{
    const char *sign = __builtin_signbit(percent) ? "" : plus;
    if (__builtin_fabsl(percent) >= 1000)
        return arena_printf(arena, "%s%.0Lf%%", sign, percent);
    return arena_printf(arena, "%s%.4Lg%%", sign, percent);
}

const char *ruling_explain(struct arena *arena, const struct limit *limit,
                           const struct change *change)
{
    if (change->obstacle)
        return change->obstacle;
    const char *size =
        change->has_percent ? ruling_percent(arena, "+", change->percent) : "the baseline was 0";
    if (change->presence == PRESENCE_NEW && !change->has_percent)
        size = "it is new";
    if (change->has_interval && change->interval.low < change->interval.high)
        size = arena_printf(arena, "%s (%s to %s)", size,
                            ruling_percent(arena, "+", change->interval.low),
                            ruling_percent(arena, "+", change->interval.high));
    if (ruling_of(limit, change) != OUTCOME_UNJUDGED)
        return size;
    return arena_printf(arena, "%s, but %s", size, explain_doubt(arena, limit, change));
}
