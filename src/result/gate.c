/* Holds the changes between two reports to limits. What was not measured never passes. */
#include "result/comparison.h"

#include <stdlib.h>
#include <string.h>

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

static struct limit_result check_change(struct arena *arena, const struct limit *limit,
                                        const struct change *change)
{
    if (change->obstacle)
        return (struct limit_result){limit->text, OUTCOME_UNJUDGED, change->obstacle};
    const value_t base = change->base->value;
    const value_t step = (change->row->value - base) * (limit->is_floor ? -1 : 1);
    const char *why = change->has_percent ? arena_printf(arena, "%+.4Lg%%", change->percent)
                                          : "the baseline was 0";
    /* The tiny margin keeps rounding from failing a change that is exactly at the limit. */
    if (step * 100 <= (base < 0 ? -base : base) * limit->percent * (1 + 1e-15L))
        return (struct limit_result){limit->text, OUTCOME_WITHIN, why};
    if (change->has_interval && !change_is_significant(change))
        return (struct limit_result){
            limit->text, OUTCOME_UNJUDGED,
            arena_printf(arena, "%s, but the runs vary by more than that; add repeats", why)};
    return (struct limit_result){limit->text, OUTCOME_REGRESSION, why};
}

static const char *event_names(struct arena *arena, const struct comparison *comparison)
{
    string_list names = {0};
    EACH (change, comparison->changes)
        if (names.count < 12)
            list_add_once(arena, &names, change_subject(change)->event);
    return list_join(arena, names, ", ");
}

/* Checks the event's total. If it has none, each of its scopes must be within the limit. */
static struct limit_result check_limit(struct arena *arena, const struct comparison *comparison,
                                       const struct limit *limit)
{
    bool has_total = false;
    EACH (change, comparison->changes)
        has_total |= text_equal_nocase(change_subject(change)->event, limit->event) &&
                     !change_subject(change)->scope.keys;
    struct limit_result worst = {0};
    value_t worst_step = 0;
    EACH (change, comparison->changes) {
        const struct row *row = change_subject(change);
        if (!text_equal_nocase(row->event, limit->event) || (has_total && row->scope.keys))
            continue;
        const struct limit_result result = check_change(arena, limit, change);
        const value_t step = limit->is_floor ? -change->percent : change->percent;
        if (!worst.limit || result.outcome > worst.outcome ||
            (result.outcome == worst.outcome && step > worst_step)) {
            worst = result;
            worst_step = step;
        }
    }
    if (worst.limit)
        return worst;
    return (struct limit_result){
        limit->text, OUTCOME_UNJUDGED,
        arena_printf(arena, "neither report has it; they have %s", event_names(arena, comparison))};
}

static const char *why_not_comparable(struct arena *arena, const report_list *reports)
{
    EACH (report, *reports) {
        const ptrdiff_t number = report - reports->items + 1;
        if (report_failed_run(report))
            return arena_printf(arena, "a run of #%td failed", number);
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
