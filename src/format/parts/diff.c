#include "format/parts/diff.h"

#include "format/parts/counts.h"
#include "print/notes.h"
#include "print/number.h"

/* Two decimals, or as many as keep a small figure from reading as 0. */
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

static const char *change_interval(struct arena *arena, const struct change *change)
{
    return change->has_interval
               ? percent_text(arena, "+-", (change->interval.high - change->interval.low) / 2)
               : "";
}

static const char *value_text(struct arena *arena, const struct row *row)
{
    return !row                                 ? "absent"
           : status_has_value(row->status.code) ? counts_figure(arena, row, row->value)
                                                : status_name(row->status.code);
}

/* What weakens a change is on its line, as it would be on a count's. */
static const char *caveat(const struct change *change)
{
    if (change->obstacle)
        return change->obstacle;
    const struct count_status status = status_weaker(change->base->status, change->row->status);
    return status.reason ? status.reason : change->base->stands_in_for ? change->base->note : NULL;
}

struct columns diff_columns(const struct writer *writer, const struct comparison *comparison,
                            size_t report, string_list *notes)
{
    struct arena *arena = writer->arena;
    struct columns columns = {.alignment = "lrrrrl"};
    const char *const headings[] = {"event",  "#1",     arena_printf(arena, "#%zu", report + 1),
                                    "change", "at 95%", "verdict"};
    for (size_t i = 0; i < LENGTH(headings); i++)
        columns_add(writer, &columns, COLOR_FAINT, headings[i]);
    EACH (change, comparison->changes) {
        if (change->report != report)
            continue;
        const bool differs =
            change->direction == CHANGE_HIGHER || change->direction == CHANGE_LOWER;
        const enum color color = change->obstacle ? COLOR_FAINT : COLOR_PLAIN;
        columns_add(writer, &columns, color, counts_name(arena, change_subject(change)));
        columns_add(writer, &columns, color, value_text(arena, change->base));
        columns_add(writer, &columns, color, value_text(arena, change->row));
        columns_add(writer, &columns, differs ? COLOR_STRONG : color,
                    change_percent(arena, change));
        columns_add(writer, &columns, color, change_interval(arena, change));
        columns_add(writer, &columns, differs ? COLOR_STRONG : color,
                    arena_printf(arena, "%s%s", direction_name(change->direction),
                                 notes_mark(arena, notes, caveat(change))));
    }
    return columns;
}

const char *diff_legend(struct arena *arena, const struct comparison *comparison)
{
    return arena_printf(
        arena, "%s'same' is within %d%%; 'unclear' needs %s.",
        comparison->tests > 1
            ? arena_printf(arena,
                           "The intervals are widened to hold for all %zu varying counts at once. ",
                           comparison->tests)
            : "",
        SAME_WITHIN_PERCENT, comparison->reports.items->repeats > 1 ? "more runs" : "repeats (-r)");
}

const char *limit_result_text(struct arena *arena, const struct limit_result *limit_result)
{
    static const char *const words[] = {[OUTCOME_WITHIN] = "Within the limit",
                                        [OUTCOME_REGRESSION] = "REGRESSION, past the limit",
                                        [OUTCOME_UNJUDGED] = "CANNOT BE JUDGED"};
    return arena_printf(arena, "%s%s%s%s: %s", words[limit_result->outcome],
                        limit_result->limit && limit_result->outcome == OUTCOME_UNJUDGED ? "," : "",
                        limit_result->limit ? " " : "",
                        limit_result->limit ? limit_result->limit : "", limit_result->why);
}
