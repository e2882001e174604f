/* Tabulates regions: for each event of a region, its total and its figures for one call. */
#include "format/parts/parts.h"

#include <stdlib.h>

#include "print/escape.h"
#include "print/number.h"

static bool is_of_region(const struct row *row)
{
    return row->calls && scope_has(&row->scope, SCOPE_REGION);
}

struct report regions_left_out(struct arena *arena, const struct report *report)
{
    struct report whole = *report;
    if (!FIND(row, report->counts, is_of_region(row)))
        return whole;
    whole.counts = (row_list){0};
    EACH (row, report->counts)
        if (!is_of_region(row))
            APPEND(arena, whole.counts, *row);
    return whole;
}

static int by_region(const void *a, const void *b)
{
    const struct row *first = *(const struct row *const *)a;
    const struct row *second = *(const struct row *const *)b;
    const int order = scope_compare(&first->scope, &second->scope);
    return order ? order : ORDER(first, second);
}

static const char *count_text(struct arena *arena, value_t count)
{
    return number_grouped(arena, count, value_is_whole(count) ? 0 : 1);
}

const char *region_calls_text(struct arena *arena, const struct calls *calls)
{
    const char *text = arena_printf(arena, "%s call%s", count_text(arena, calls->finished),
                                    calls->finished == 1 ? "" : "s");
    if (calls->open > 0)
        return arena_printf(arena, "%s, and %s left open", text, count_text(arena, calls->open));
    return text;
}

/* A time gets the unit that suits it, because one call is often far shorter than a millisecond. */
static const char *figure_text(struct arena *arena, const struct row *row, value_t value)
{
    if (!row_is_time(row))
        return number_grouped(
            arena, value, value_is_whole(value) && !row->is_metric ? 0 : number_decimals(value));
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; unit + 1 < LENGTH(units) && (value >= 1000 || value <= -1000); unit++)
        value /= 1000;
    return arena_printf(arena, "%s %s",
                        number_grouped(arena, value, unit ? number_decimals(value) : 0),
                        units[unit]);
}

enum { CALL_COLUMNS = 5 }; /* min, mean, max, std. dev. and calls */

static void add_line(const struct writer *writer, struct columns *columns, const char *label,
                     enum status status, const char *total, const char *const cells[CALL_COLUMNS])
{
    columns_add(writer, columns, status_has_value(status) ? COLOR_PLAIN : COLOR_FAINT, label);
    add_marked_number(writer, columns, status, COLOR_STRONG, total);
    for (size_t i = 0; i < CALL_COLUMNS; i++)
        columns_add(writer, columns, COLOR_PLAIN, cells[i]);
}

/* Adds a line for the row, and another for its shadow metric if it has one. */
static void add_row(const struct writer *writer, struct columns *columns, const struct row *row,
                    bool shows_calls, string_list *notes)
{
    struct arena *arena = writer->arena;
    const struct running_stats each = row_per_call(row);
    const bool has_value = status_has_value(row->status.code);
    const bool shows_unit = *row->unit && !row_is_time(row);
    const char *reason = notes_mark(arena, notes, row->status.reason);
    const char *label = arena_printf(
        arena, "%s%s%s%s", row->event, shows_unit ? arena_printf(arena, " (%s)", row->unit) : "",
        reason, notes_mark(arena, notes, has_value && !row->stands_in_for ? row->note : NULL));
    const char *const cells[CALL_COLUMNS] = {
        each.count > 0 ? figure_text(arena, row, each.min) : NULL,
        each.count > 0 ? figure_text(arena, row, each.mean) : NULL,
        each.count > 0 ? figure_text(arena, row, each.max) : NULL,
        each.count > 1 ? figure_text(arena, row, running_stats_stddev(each)) : NULL,
        shows_calls ? count_text(arena, row->calls->finished) : NULL};
    add_line(writer, columns, label, row->status.code,
             has_value ? figure_text(arena, row, row->value) : NULL, cells);
    const struct shadow_metric *shadow = &row->shadow;
    /* A ratio of lower bounds is an estimate, and not itself a lower bound. */
    if (shadow->name)
        add_line(writer, columns, arena_printf(arena, "  %s", shadow->unit),
                 shadow->status.code == STATUS_PARTIAL ? STATUS_SCALED : shadow->status.code,
                 number_brief(arena, shadow->value), (const char *const[CALL_COLUMNS]){0});
}

/* The number of calls gets a column only if it differed between passes, and so between events. */
static struct region_block make_block(const struct writer *writer, const struct row *const *rows,
                                      size_t count, string_list *notes)
{
    struct arena *arena = writer->arena;
    const struct calls *calls = rows[0]->calls;
    bool differ = false;
    for (size_t i = 0; i < count; i++)
        differ |= rows[i]->calls->finished != calls->finished;
    const char *text = region_calls_text(arena, calls);
    const char *const headings[] = {
        "", "total", "min", "mean", "max", "std. dev.", differ ? "calls" : ""};
    struct columns columns = headed_columns(writer, "lrrrrrr", COLOR_FAINT, headings);
    for (size_t i = 0; i < count; i++)
        add_row(writer, &columns, rows[i], differ, notes);
    return (struct region_block){rows[0]->scope.values[SCOPE_REGION].text, differ ? "" : text,
                                 columns};
}

region_block_list region_blocks(const struct writer *writer, const struct report *report,
                                string_list *notes)
{
    region_block_list blocks = {0};
    ARRAY(const struct row *) sorted = {0};
    EACH (row, report->counts)
        if (is_of_region(row))
            APPEND(writer->arena, sorted, row);
    SORT(sorted, by_region);
    const struct row *const *rows = sorted.items;
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (end < sorted.count && scope_compare(&rows[first]->scope, &rows[end]->scope) == 0)
            end++;
        APPEND(writer->arena, blocks, make_block(writer, rows + first, end - first, notes));
    }
    return blocks;
}

void regions_write(const struct writer *writer, const struct report *report, string_list *notes)
{
    const region_block_list blocks = region_blocks(writer, report, notes);
    EACH (block, blocks) {
        writer_printf(writer, "\n Region ");
        writer_cell(writer, COLOR_STRONG, 0, escape(writer->arena, block->region, ESCAPE_CONTROLS));
        writer_printf(writer, "%s%s\n", *block->calls ? ": " : "", block->calls);
        columns_write(writer, &block->columns);
    }
}
