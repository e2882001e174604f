#include "format/parts/diff.h"

#include "format/parts/counts.h"
#include "format/parts/parts.h"
#include "print/number.h"

/* Shows two decimals, or more if a small percentage would otherwise read as 0. */
static const char *percent_text(struct arena *arena, const char *sign, value_t percent)
{
    const bool is_small = percent > -0.005L && percent < 0.005L;
    return arena_printf(arena, "%s%s%%", sign,
                        number_grouped(arena, percent, is_small ? number_decimals(percent) : 2));
}

const char *change_percent(struct arena *arena, const struct change *change)
{
    return change->has_percent
               ? percent_text(arena, change->percent > 0 ? "+" : "", change->percent)
               : "";
}

const char *change_verdict(struct arena *arena, const struct comparison *comparison,
                           const struct change *change)
{
    enum outcome outcome;
    if (!gate_outcome_of(arena, comparison, change, &outcome))
        return direction_name(change->direction);
    if (outcome == OUTCOME_UNJUDGED)
        return direction_name(CHANGE_UNCLEAR);
    return change->direction == CHANGE_UNCLEAR ? outcome_name(outcome)
                                               : direction_name(change->direction);
}

static const char *value_text(struct arena *arena, const struct row *row)
{
    if (!row)
        return "absent";
    return status_has_value(row->status.code) ? counts_figure(arena, row, row->value)
                                              : status_name(row->status.code);
}

/* Returns the footnote that says why a change is unknown or less certain, or NULL. */
static const char *caveat(const struct change *change)
{
    if (change->obstacle)
        return change->obstacle;
    const struct count_status status = status_weaker(change->base->status, change->row->status);
    if (status.reason)
        return status.reason;
    return change->base->stands_in_for ? change->base->note : NULL;
}

struct columns diff_columns(const struct writer *writer, const struct comparison *comparison,
                            size_t report, string_list *notes)
{
    struct arena *arena = writer->arena;
    const char *const headings[] = {"event",  "#1",     arena_printf(arena, "#%zu", report + 1),
                                    "change", "at 95%", "verdict"};
    struct columns columns = headed_columns(writer, "lrrrrl", COLOR_FAINT, headings);
    EACH (change, comparison->changes) {
        if (change->report != report)
            continue;
        const bool differs = change_is_significant(change);
        const value_t margin = (change->interval.high - change->interval.low) / 2;
        const enum color color = change->obstacle ? COLOR_FAINT : COLOR_PLAIN;
        columns_add(writer, &columns, color, counts_name(arena, change_subject(change)));
        columns_add(writer, &columns, color, value_text(arena, change->base));
        columns_add(writer, &columns, color, value_text(arena, change->row));
        columns_add(writer, &columns, differs && change->has_interval ? COLOR_STRONG : color,
                    change_percent(arena, change));
        columns_add(writer, &columns, color,
                    change->has_interval ? percent_text(arena, "+-", margin) : "");
        columns_add(writer, &columns, differs ? COLOR_STRONG : color,
                    arena_printf(arena, "%s%s", change_verdict(arena, comparison, change),
                                 notes_mark(arena, notes, caveat(change))));
    }
    return columns;
}

const char *diff_legend(struct arena *arena, const struct comparison *comparison)
{
    const char *legend =
        arena_printf(arena, "'same' is within %d%%; 'unclear' needs %s.", SAME_WITHIN_PERCENT,
                     comparison->reports.items->repeats > 1 ? "more runs" : "repeats (-r)");
    if (comparison->tests <= 1)
        return legend;
    return arena_printf(arena,
                        "The intervals are widened to hold for all %zu varying counts at once. %s",
                        comparison->tests, legend);
}

const char *limit_result_text(struct arena *arena, const struct limit_result *limit_result)
{
    static const char *const words[] = {[OUTCOME_WITHIN] = "Within the limit",
                                        [OUTCOME_REGRESSION] = "REGRESSION, past the limit",
                                        [OUTCOME_UNJUDGED] = "CANNOT BE JUDGED"};
    const char *outcome = words[limit_result->outcome];
    if (!limit_result->limit)
        return arena_printf(arena, "%s: %s", outcome, limit_result->why);
    return arena_printf(arena, "%s%s %s: %s", outcome,
                        limit_result->outcome == OUTCOME_UNJUDGED ? "," : "", limit_result->limit,
                        limit_result->why);
}
