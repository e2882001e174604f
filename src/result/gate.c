/* Holds the changes between two reports to limits, and says which parts broke them. */
#include "result/comparison.h"

#include <string.h>
#include <sys/param.h>

#include "base/function_spelling.h"
#include "base/text.h"
#include "result/elapsed.h"
#include "result/ruling.h"

static const char *event_names(struct arena *arena, const struct comparison *comparison)
{
    string_list names = {0};
    EACH (change, comparison->changes)
        if (names.count < 12)
            list_add_once(arena, &names, change_subject(change)->event);
    return list_join(arena, names, ", ");
}

/* A word such as "elapsed" names the elapsed time, unless a report has an event of that name. */
static struct limit resolve_event(const struct comparison *comparison, struct limit limit)
{
    if (!word_means_elapsed(limit.event) ||
        FIND(change, comparison->changes,
             text_equal_nocase(change_subject(change)->event, limit.event)))
        return limit;
    const struct change *time = FIND(change, comparison->changes, change->is_elapsed);
    limit.event = time ? time->base->event : limit.event;
    return limit;
}

/* A limit with no glob is on the event's total or, if that has none, on each of its scopes. */
static bool is_limited(const struct change *change, const struct limit *limit)
{
    const struct row *row = change_subject(change);
    if (limit->glob)
        return limit_names_part(limit, row);
    return !change->is_part && text_equal_nocase(row->event, limit->event);
}

/* How far the change went in the direction that the limit guards, in the event's unit. */
static value_t step_of(const struct limit *limit, const struct change *change)
{
    return limit->is_floor ? -change_difference(change) : change_difference(change);
}

static const char *part_name(struct arena *arena, const struct change *change, enum scope_key key)
{
    const struct scope *scope = &change_subject(change)->scope;
    const char *name = scope->values[key].text;
    if (strcmp(name, ROW_UNATTRIBUTED_NAME) == 0)
        return "what is not attributed";
    if (key == SCOPE_FUNCTION && scope_has(scope, SCOPE_OBJECT) &&
        strcmp(name, ROW_NO_SYMBOL_NAME) == 0)
        return arena_printf(arena, "the code without symbols in %s",
                            scope->values[SCOPE_OBJECT].text);
    return arena_printf(arena, "the %s %s", scope_noun(key),
                        key == SCOPE_FUNCTION ? function_bare_name(arena, name) : name);
}

/* Some small function always moves by a large share, so it must also show in the total. */
static bool is_notable_part(const struct limit *limit, const struct change *total,
                            const struct change *part)
{
    const struct row *row = change_subject(part);
    const enum scope_key key = scope_innermost(row->scope.keys);
    if (!part->is_part || !row_adds_up(row) || part->report != total->report ||
        !text_equal_nocase(row->event, limit->event))
        return false;
    if (key == SCOPE_FUNCTION)
        return step_of(limit, part) >= total->base->value / 1000;
    return key == SCOPE_REGION || key == SCOPE_COMM;
}

static const char *innermost_name(struct arena *arena, const struct change *change)
{
    return part_name(arena, change, scope_innermost(change_subject(change)->scope.keys));
}

/* For a total that is past its limit: names the part that added the most to that, or gives "". */
static const char *tell_of_cause(struct arena *arena, const struct comparison *comparison,
                                 const struct limit *limit, const struct change *total)
{
    const struct change *largest = NULL;
    EACH (part, comparison->changes)
        if (is_notable_part(limit, total, part) &&
            (!largest || step_of(limit, part) > step_of(limit, largest)))
            largest = part;
    if (!largest || largest->direction != total->direction)
        return "";
    return arena_printf(arena, "; %s %s the most%s", innermost_name(arena, largest),
                        limit->is_floor ? "fell" : "rose",
                        largest->presence == PRESENCE_NEW ? ", and is new" : "");
}

/* For any other total: names the largest of the parts that are past its limit, or gives "". */
static const char *tell_of_parts(struct arena *arena, const struct comparison *comparison,
                                 const struct limit *limit, const struct change *total)
{
    const struct change *largest = NULL;
    size_t count = 0;
    EACH (part, comparison->changes) {
        if (!is_notable_part(limit, total, part) || ruling_of(limit, part) != OUTCOME_REGRESSION)
            continue;
        count++;
        if (!largest || step_of(limit, part) > step_of(limit, largest))
            largest = part;
    }
    if (!largest)
        return "";
    const char *name = innermost_name(arena, largest);
    const char *verb = limit->is_floor ? "fell" : "rose";
    const char *move = largest->presence == PRESENCE_NEW ? "is new" : "rose from 0";
    if (largest->has_percent)
        move = arena_printf(arena, "%s by %s", verb,
                            ruling_percent(arena, "", __builtin_fabsl(largest->percent)));
    if (count == 1)
        return arena_printf(arena, "; however, %s %s", name, move);
    return arena_printf(arena, "; however, %s %s, and %zu more %s by over %.15Lg%%", name, move,
                        count - 1, verb, limit->percent);
}

static bool has_parts(const struct limit *limit, const row_list *rows)
{
    return FIND(row, *rows, limit_suits_part(limit, row) && !scope_has(&row->scope, SCOPE_PID));
}

/* Says why a limit is on no row of the last report. */
static const char *explain_no_row(struct arena *arena, const struct comparison *comparison,
                                  const struct limit *limit)
{
    const bool is_known = FIND(change, comparison->changes,
                               text_equal_nocase(change_subject(change)->event, limit->event));
    const struct report *untimed = FIND(report, comparison->reports, !report_is_timed(report));
    if (!is_known && untimed && word_means_elapsed(limit->event))
        return arena_printf(arena, "#%td has no elapsed time, as %s",
                            untimed - comparison->reports.items + 1,
                            untimed->simulator.name ? "it was simulated" : "none was recorded");
    if (!is_known)
        return arena_printf(arena, "neither report has it; they have %s%s",
                            event_names(arena, comparison),
                            strchr(limit->event, '[') ? ". Name a part as in [function:NAME]" : "");
    const char *noun = scope_noun(limit->key);
    EACH (report, comparison->reports)
        if (!has_parts(limit, &report->counts) && !has_parts(limit, &report->totals))
            return arena_printf(arena, "#%td has no %s by %s; count both with %s%s",
                                report - comparison->reports.items + 1, limit->event, noun,
                                limit_split_option(limit),
                                word_means_elapsed(limit->event) ? " and -e duration_time" : "");
    if (FIND(change, comparison->changes, is_limited(change, limit)))
        return arena_printf(arena, "only #1 has such a %s; it may have been renamed%s", noun,
                            limit->key == SCOPE_FUNCTION ? " or inlined" : "");
    struct suggestion suggestion = {.typed = limit->glob};
    EACH (change, comparison->changes) {
        const struct row *row = change_subject(change);
        if (limit_suits_part(limit, row))
            suggestion_offer(&suggestion,
                             function_bare_name(arena, row->scope.values[limit->key].text));
    }
    if (*suggestion.best)
        return arena_printf(arena, "no %s has such a name; did you mean %s?", noun,
                            suggestion.best);
    return arena_printf(arena, "no %s has such a name", noun);
}

/* The rulings on the rows that one limit is on. */
struct rulings {
    size_t counts[OUTCOME_UNJUDGED + 1];
    const struct change *furthest[OUTCOME_UNJUDGED + 1];
    bool has_current_row; /* one of the rows has not vanished */
};

/* Of the parts that fail, the largest matters most. Otherwise it is the row nearest to failing. */
static bool is_further(const struct limit *limit, enum outcome outcome, const struct change *a,
                       const struct change *b)
{
    if (limit->glob && outcome != OUTCOME_WITHIN)
        return step_of(limit, a) > step_of(limit, b);
    return limit->is_floor ? a->percent < b->percent : a->percent > b->percent;
}

static struct rulings rule_on_rows(const struct comparison *comparison, const struct limit *limit)
{
    struct rulings rulings = {0};
    EACH (change, comparison->changes) {
        if (!is_limited(change, limit))
            continue;
        const enum outcome outcome = ruling_of(limit, change);
        if (!rulings.counts[outcome]++ ||
            is_further(limit, outcome, change, rulings.furthest[outcome]))
            rulings.furthest[outcome] = change;
        rulings.has_current_row |= change->presence != PRESENCE_VANISHED;
    }
    return rulings;
}

/* One part that is shown to be past the limit breaks it, whatever the doubt about the others. */
static enum outcome overall_outcome(const struct limit *limit, const struct rulings *rulings)
{
    if (limit->glob && rulings->counts[OUTCOME_REGRESSION])
        return OUTCOME_REGRESSION;
    if (rulings->counts[OUTCOME_UNJUDGED])
        return OUTCOME_UNJUDGED;
    return rulings->counts[OUTCOME_REGRESSION] ? OUTCOME_REGRESSION : OUTCOME_WITHIN;
}

static const char *explain_parts(struct arena *arena, const struct limit *limit,
                                 const struct rulings *rulings, enum outcome outcome)
{
    static const char states[][24] = {[OUTCOME_WITHIN] = "are within it",
                                      [OUTCOME_REGRESSION] = "are past it",
                                      [OUTCOME_UNJUDGED] = "can't be judged"};
    const struct change *change = rulings->furthest[outcome];
    const char *why = arena_printf(arena, "for %s, %s", part_name(arena, change, limit->key),
                                   ruling_explain(arena, limit, change));
    if (rulings->counts[outcome] == 1)
        return why;
    return arena_printf(arena, "%s; %zu %ss %s", why, rulings->counts[outcome],
                        scope_noun(limit->key), states[outcome]);
}

/* A part's row leaves out its tasks that were too short for a sample, so a rise may be in those. */
static const struct change *find_hidden_by_rest(const struct comparison *comparison,
                                                const struct limit *limit)
{
    const struct change *rest = FIND(change, comparison->changes,
                                     limit_suits_part(limit, change_subject(change)) &&
                                         row_is_unattributed(change_subject(change)));
    if (!rest || !change_is_significant(rest) || is_limited(rest, limit))
        return NULL;
    return FIND(change, comparison->changes,
                is_limited(change, limit) && change->presence != PRESENCE_VANISHED &&
                    step_of(limit, change) + step_of(limit, rest) >
                        change->base->value * limit->percent / 100);
}

/* Adds up how far the parts that a limit is not on have clearly moved in the direction it guards.
 */
static value_t step_outside(const struct comparison *comparison, const struct limit *limit,
                            size_t report)
{
    value_t sum = 0;
    EACH (change, comparison->changes)
        if (change->report == report && limit_suits_part(limit, change_subject(change)) &&
            !is_limited(change, limit) && change_is_significant(change))
            sum += MAX(step_of(limit, change), 0);
    return sum;
}

/* A part that was renamed, inlined or stripped of its name still does its work, in other rows. */
static const struct change *find_moved(const struct comparison *comparison,
                                       const struct limit *limit)
{
    value_t outside = 0;
    size_t report = 0;
    EACH (change, comparison->changes) {
        if (change->presence != PRESENCE_VANISHED || !is_limited(change, limit))
            continue;
        if (change->report != report)
            outside = step_outside(comparison, limit, change->report);
        report = change->report;
        if (step_of(limit, change) + outside > change->base->value * limit->percent / 100)
            return change;
    }
    return NULL;
}

/* For a limit whose parts are all within it: says where a regression may hide, or gives NULL. */
static const char *explain_doubt(struct arena *arena, const struct comparison *comparison,
                                 const struct limit *limit)
{
    const struct change *hidden = find_hidden_by_rest(comparison, limit);
    if (hidden)
        return arena_printf(arena,
                            "for %s, %s, but what is not attributed moved by enough to hide a "
                            "regression; count with --simulate",
                            part_name(arena, hidden, limit->key),
                            ruling_explain(arena, limit, hidden));
    const struct change *moved = find_moved(comparison, limit);
    if (moved)
        return arena_printf(arena,
                            "%s vanished, and others rose by enough to hide a regression in it; it "
                            "may have been %s",
                            part_name(arena, moved, limit->key),
                            limit->key == SCOPE_FUNCTION ? "renamed, inlined or stripped"
                                                         : "renamed");
    const struct report *cut = FIND(report, comparison->reports, report->hidden);
    if (cut)
        return arena_printf(arena,
                            "--cutoff left rows out of #%td, and a regression may be among them; "
                            "save both reports without it",
                            cut - comparison->reports.items + 1);
    return NULL;
}

static struct limit_result check_limit(struct arena *arena, const struct comparison *comparison,
                                       const struct limit *limit)
{
    const struct rulings rulings = rule_on_rows(comparison, limit);
    const enum outcome outcome = overall_outcome(limit, &rulings);
    const struct change *change = rulings.furthest[outcome];
    /* A limit on a function that is gone would otherwise pass, and guard nothing. */
    if (!change || !rulings.has_current_row)
        return (struct limit_result){limit->text, OUTCOME_UNJUDGED,
                                     explain_no_row(arena, comparison, limit)};
    const char *doubt =
        limit->glob && outcome == OUTCOME_WITHIN ? explain_doubt(arena, comparison, limit) : NULL;
    if (doubt)
        return (struct limit_result){limit->text, OUTCOME_UNJUDGED, doubt};
    if (limit->glob)
        return (struct limit_result){limit->text, outcome,
                                     explain_parts(arena, limit, &rulings, outcome)};
    const char *parts = "";
    if (outcome == OUTCOME_REGRESSION)
        parts = tell_of_cause(arena, comparison, limit, change);
    else if (!change->obstacle)
        parts = tell_of_parts(arena, comparison, limit, change);
    return (struct limit_result){
        limit->text, outcome,
        arena_printf(arena, "%s%s", ruling_explain(arena, limit, change), parts)};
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
        if (!result->limit || !limit_parse(arena, result->limit, &limit, &error))
            continue;
        if (row_is_elapsed(change_subject(change)))
            limit = resolve_event(comparison, limit);
        if (!is_limited(change, &limit))
            continue;
        has_limit = true;
        const enum outcome own = ruling_of(&limit, change);
        *outcome = MAX(*outcome, own);
    }
    return has_limit;
}

static const char *why_not_comparable(struct arena *arena, const struct comparison *comparison,
                                      bool has_limits)
{
    const report_list *reports = &comparison->reports;
    EACH (report, *reports) {
        const ptrdiff_t number = report - reports->items + 1;
        if (comparison_flaw(report))
            return arena_printf(arena, "a run of #%td %s", number, comparison_flaw(report));
        if (has_limits && report->source && !comparison->assumes_alike)
            return arena_printf(arena,
                                "#%td is from a file of %s, which does not tell whether its run "
                                "ended well, or with what options; count with ctrstat --save, or "
                                "vouch for both runs with --assume-alike",
                                number, report->source);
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
    const char *flaw = why_not_comparable(arena, comparison, limits->count > 0);
    if (flaw)
        APPEND(arena, comparison->limit_results,
               (struct limit_result){NULL, OUTCOME_UNJUDGED, flaw});
    for (size_t i = 0; !flaw && i < limits->count; i++) {
        const struct limit limit = resolve_event(comparison, limits->items[i]);
        APPEND(arena, comparison->limit_results, check_limit(arena, comparison, &limit));
    }
    enum outcome worst = arena->failed ? OUTCOME_UNJUDGED : OUTCOME_WITHIN;
    EACH (limit_result, comparison->limit_results)
        worst = limit_result->outcome > worst ? limit_result->outcome : worst;
    return worst;
}
