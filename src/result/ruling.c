#include "result/ruling.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MOST_RUNS = 1000 * 1000 };

/* Where a change lies against a limit, in the event's own unit. */
struct excess {
    value_t mean;      /* above 0 if the means are past the limit */
    value_t margin;    /* of the confidence interval, from the spread of the repeats */
    value_t widening;  /* of that margin for a pass, in case the repeats missed rare bad runs */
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
    excess.widening = statistics_tail_widening(&excess.base, &change->noises[1].stats);
    return excess;
}

enum outcome ruling_of(const struct limit *limit, const struct change *change)
{
    if (change->obstacle || !change->is_bounded)
        return OUTCOME_UNJUDGED;
    const struct excess excess = find_excess(limit, change);
    const value_t doubt = excess.margin + change->allowance;
    if (excess.mean + excess.margin * excess.widening + change->allowance <= 0)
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

/* How many runs of each would decide, if the means stayed that far from the limit. */
static value_t runs_needed(const struct excess *excess, const struct change *change,
                           value_t distance)
{
    struct stats base = excess->base;
    struct stats changed = change->noises[1].stats;
    const value_t runs = statistics_runs_needed(&base, &changed, change->chance, distance);
    if (excess->mean > 0 || !(runs < MOST_RUNS))
        return runs;
    base.n = changed.n = (size_t)runs;
    const value_t widening = statistics_tail_widening(&base, &changed);
    return runs * widening * widening;
}

/* Says why a change that could be compared was not judged, and what would decide. */
static const char *explain_doubt(struct arena *arena, const struct limit *limit,
                                 const struct change *change)
{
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
    const value_t needed = distance > 0 ? runs_needed(&excess, change, distance) : MOST_RUNS;
    if (!(needed < MOST_RUNS))
        return "the runs vary, and not even a million runs would decide so near the limit";
    const bool is_interval_within = excess.mean + excess.margin + change->allowance <= 0;
    return arena_printf(arena, "%s; about %" PRIu64 " runs of each would decide",
                        is_interval_within ? "so few runs may have missed rare bad ones"
                                           : "the runs vary too much",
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
