/* Holds the changes between two reports to limits. Only what is shown to be within passes. */
#include "result/comparison.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

bool limit_parse(struct arena *arena, const char *text, struct limit *limit, struct error *error)
{
    const char *equals = strrchr(text, '=');
    const char *sign = equals ? skip_space(equals + 1) : strchr(text, '\0');
    const char *digits = skip_space(sign + (*sign == '+' || *sign == '-'));
    const char *end = digits + strspn(digits, "0123456789.");
    char *parsed = NULL;
    *limit = (struct limit){.text = text_trimmed(arena, text),
                            .event = text_trim(arena, text, equals ? (size_t)(equals - text) : 0),
                            .percent = strtold(digits, &parsed),
                            .is_floor = *sign == '-'};
    const char *unit = skip_space(end);
    if (*limit->event && end > digits && parsed == end && *unit == '%' && !*skip_space(unit + 1))
        return true;
    const char *fault = parsed != end ? digits : end;
    const size_t offset = *limit->event ? (size_t)(fault - text) : 0;
    return fail_at(error, ((struct source_location){"--limit", text, offset}),
                   "a limit is an event, '=' and a percentage") ||
           with_hint(error, "as in instructions=+1%% or ipc=-0.5%%");
}

/* Where a change lies against a limit, in the event's own unit. */
struct excess {
    value_t mean;      /* above 0 if the means are past the limit */
    value_t margin;    /* of the confidence interval, from the spread of the repeats */
    struct stats base; /* the baseline, with the spread that it gives to the excess */
};

static struct excess find_excess(const struct comparison *comparison, const struct limit *limit,
                                 const struct change *change)
{
    const value_t base = change->base->value;
    const value_t step = (change->row->value - base) * (limit->is_floor ? -1 : 1);
    /* The tiny addition keeps rounding from failing a change that is exactly at the limit. */
    const value_t allowed = __builtin_fabsl(base) * limit->percent / 100 * (1 + 1e-15L);
    struct excess excess = {.mean = step - allowed, .base = change->noises[0].stats};
    /* The limit is a share of the baseline, and so it is as uncertain as the baseline is. */
    excess.base.stddev *= 1 + limit->percent / 100;
    const struct confidence_interval range =
        statistics_difference(&excess.base, &change->noises[1].stats, comparison->chance);
    excess.margin = (range.high - range.low) / 2;
    return excess;
}

static enum outcome judge(const struct comparison *comparison, const struct limit *limit,
                          const struct change *change)
{
    if (change->obstacle || !change->is_bounded)
        return OUTCOME_UNJUDGED;
    const struct excess excess = find_excess(comparison, limit, change);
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
static const char *explain_doubt(struct arena *arena, const struct comparison *comparison,
                                 const struct limit *limit, const struct change *change)
{
    enum { MOST_RUNS = 1000 * 1000 };
    const struct noise *noises = change->noises;
    const struct excess excess = find_excess(comparison, limit, change);
    const value_t distance = __builtin_fabsl(excess.mean) - change->allowance;
    const size_t runs = MIN(noises[0].stats.n, noises[1].stats.n);
    if (distance <= 0 && noises[0].roughness + noises[1].roughness > 0)
        return "a multiplexed estimate is too rough for this limit; count with --multiplex passes";
    if (distance <= 0 && change->window_error > 0)
        return "the durations differ too much for this limit; count for longer";
    if (runs < 2 && (!change->is_bounded || distance <= 0))
        return "this event varies, and one run does not tell how much; count both with -r 10";
    value_t needed = MOST_RUNS;
    if (distance > 0)
        needed =
            statistics_runs_needed(&excess.base, &noises[1].stats, comparison->chance, distance);
    if (!(needed < MOST_RUNS))
        return "the runs vary, and not even a million runs would decide so near the limit";
    return arena_printf(arena,
                        "the runs vary too much; about %" PRIu64 " runs of each would decide",
                        round_runs(MAX(needed, runs)));
}

static const char *explain(struct arena *arena, const struct comparison *comparison,
                           const struct limit *limit, const struct change *change)
{
    if (change->obstacle)
        return change->obstacle;
    const char *size = change->has_percent ? arena_printf(arena, "%+.4Lg%%", change->percent)
                                           : "the baseline was 0";
    if (change->has_interval && change->interval.low < change->interval.high)
        size = arena_printf(arena, "%s (%+.4Lg%% to %+.4Lg%%)", size, change->interval.low,
                            change->interval.high);
    if (judge(comparison, limit, change) != OUTCOME_UNJUDGED)
        return size;
    return arena_printf(arena, "%s, but %s", size, explain_doubt(arena, comparison, limit, change));
}

static const char *event_names(struct arena *arena, const struct comparison *comparison)
{
    string_list names = {0};
    EACH (change, comparison->changes)
        if (names.count < 12)
            list_add_once(arena, &names, change_subject(change)->event);
    return list_join(arena, names, ", ");
}

/* A limit is on the event's total. If that has none, each of its scopes must be within it. */
static bool is_limited(const struct change *change, const struct limit *limit)
{
    return !change->is_part && text_equal_nocase(change_subject(change)->event, limit->event);
}

static struct limit_result check_limit(struct arena *arena, const struct comparison *comparison,
                                       const struct limit *limit)
{
    const struct change *worst = NULL;
    enum outcome worst_outcome = OUTCOME_WITHIN;
    EACH (change, comparison->changes) {
        if (!is_limited(change, limit))
            continue;
        const enum outcome outcome = judge(comparison, limit, change);
        const bool is_further = !worst || (limit->is_floor ? change->percent < worst->percent
                                                           : change->percent > worst->percent);
        if (outcome > worst_outcome || (outcome == worst_outcome && is_further)) {
            worst = change;
            worst_outcome = outcome;
        }
    }
    if (worst)
        return (struct limit_result){limit->text, worst_outcome,
                                     explain(arena, comparison, limit, worst)};
    return (struct limit_result){
        limit->text, OUTCOME_UNJUDGED,
        arena_printf(arena, "neither report has it; they have %s", event_names(arena, comparison))};
}

/* A saved comparison keeps each limit only as it was typed, so this parses it again. */
bool gate_outcome_of(struct arena *arena, const struct comparison *comparison,
                     const struct change *change, enum outcome *outcome)
{
    bool has_limit = false;
    *outcome = OUTCOME_WITHIN;
    EACH (result, comparison->limit_results) {
        struct limit limit;
        struct error error;
        if (!result->limit || !limit_parse(arena, result->limit, &limit, &error) ||
            !is_limited(change, &limit))
            continue;
        has_limit = true;
        const enum outcome own = judge(comparison, &limit, change);
        *outcome = MAX(*outcome, own);
    }
    return has_limit;
}

static const char *why_not_comparable(struct arena *arena, const report_list *reports)
{
    EACH (report, *reports) {
        const ptrdiff_t number = report - reports->items + 1;
        if (comparison_flaw(report))
            return arena_printf(arena, "a run of #%td %s", number, comparison_flaw(report));
        const char *why =
            simulators_mismatch(arena, &reports->items->simulator, &report->simulator);
        if (why)
            return arena_printf(arena, "#1 and #%td can't be compared: %s", number, why);
    }
    return NULL;
}

enum outcome gate_apply(struct arena *arena, struct comparison *comparison,
                        const limit_list *limits)
{
    const char *flaw = why_not_comparable(arena, &comparison->reports);
    if (flaw)
        APPEND(arena, comparison->limit_results,
               (struct limit_result){NULL, OUTCOME_UNJUDGED, flaw});
    for (size_t i = 0; !flaw && i < limits->count; i++)
        APPEND(arena, comparison->limit_results, check_limit(arena, comparison, &limits->items[i]));
    enum outcome worst = arena->failed ? OUTCOME_UNJUDGED : OUTCOME_WITHIN;
    EACH (limit_result, comparison->limit_results)
        worst = limit_result->outcome > worst ? limit_result->outcome : worst;
    return worst;
}
