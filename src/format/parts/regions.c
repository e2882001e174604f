#include "format/parts/parts.h"

#include <stdlib.h>
#include <string.h>

#include "format/parts/counts.h"
#include "print/columns.h"
#include "print/escape.h"
#include "print/notes.h"
#include "print/number.h"

static const char *const headings[] = {"", "total", "min", "mean", "max", "std. dev.", "calls"};

struct line {
    const struct row *row;
};

static bool is_of_region(const struct row *row)
{
    return row->calls && scope_has(&row->scope, SCOPE_REGION);
}

static bool has_regions(const struct report *report)
{
    EACH (row, report->counts)
        if (is_of_region(row))
            return true;
    return false;
}

struct report regions_left_out(struct arena *arena, const struct report *report)
{
    struct report whole = *report;
    if (!has_regions(report))
        return whole;
    whole.counts = (row_list){0};
    EACH (row, report->counts)
        if (!is_of_region(row))
            APPEND(arena, whole.counts, *row);
    return whole;
}

static int by_region(const void *a, const void *b)
{
    const struct row *first = ((const struct line *)a)->row;
    const struct row *second = ((const struct line *)b)->row;
    const int order = scope_compare(&first->scope, &second->scope);
    return order ? order : ORDER(first, second);
}

static const char *count_text(struct arena *arena, value_t count)
{
    return number_grouped(arena, count, value_is_whole(count) ? 0 : 1);
}

/* A call is often far shorter than the milliseconds that a total is given in. */
static const char *figure(struct arena *arena, const struct row *row, value_t value)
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

static void add_line(const struct writer *writer, struct columns *columns, const char *label,
                     struct count_status status, const char *const figures[])
{
    const enum status code = status.code;
    const bool has_value = status_has_value(code);
    const char *mark = code == STATUS_PARTIAL ? ">" : code == STATUS_SCALED ? "~" : "";
    columns_add(writer, columns, has_value ? COLOR_PLAIN : COLOR_FAINT, label);
    columns_add(writer, columns,
                !has_value ? COLOR_FAINT
                : *mark    ? COLOR_CAUTION
                           : COLOR_STRONG,
                has_value ? arena_printf(writer->arena, "%s%s", mark, figures[0])
                          : status_name(code));
    for (size_t i = 1; i + 1 < LENGTH(headings); i++)
        columns_add(writer, columns, COLOR_PLAIN, figures[i]);
}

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
    add_line(writer, columns, label, row->status,
             (const char *const[]){has_value ? figure(arena, row, row->value) : NULL,
                                   each.count > 0 ? figure(arena, row, each.min) : NULL,
                                   each.count > 0 ? figure(arena, row, each.mean) : NULL,
                                   each.count > 0 ? figure(arena, row, each.max) : NULL,
                                   each.count > 1 ? figure(arena, row, running_stats_stddev(each))
                                                  : NULL,
                                   shows_calls ? count_text(arena, row->calls->finished) : NULL});
}

static void add_ratio(const struct writer *writer, struct columns *columns,
                      const struct shadow_metric *ratio)
{
    const char *const figures[LENGTH(headings)] = {number_brief(writer->arena, ratio->value)};
    /* A ratio of lower bounds is no lower bound. */
    const struct count_status status = {
        .code = ratio->status.code == STATUS_PARTIAL ? STATUS_SCALED : ratio->status.code};
    add_line(writer, columns, arena_printf(writer->arena, "  %s", ratio->unit), status, figures);
}

/* The calls have a column only where the passes differed in them. */
static struct region_block make_block(const struct writer *writer, const struct line *first,
                                      const struct line *end, string_list *notes)
{
    struct arena *arena = writer->arena;
    const struct calls *calls = first->row->calls;
    bool differ = false;
    for (const struct line *line = first; line < end; line++)
        differ |= line->row->calls->finished != calls->finished;
    const char *count = differ
                            ? ""
                            : arena_printf(arena, "%s call%s", count_text(arena, calls->finished),
                                           calls->finished == 1 ? "" : "s");
    if (!differ && calls->open > 0)
        count = arena_printf(arena, "%s, and %s left open", count, count_text(arena, calls->open));

    struct columns columns = {.alignment = "lrrrrrr"};
    for (size_t i = 0; i < LENGTH(headings); i++)
        columns_add(writer, &columns, COLOR_FAINT,
                    differ || i + 1 < LENGTH(headings) ? headings[i] : NULL);
    for (const struct line *line = first; line < end; line++) {
        add_row(writer, &columns, line->row, differ, notes);
        if (line->row->shadow.name)
            add_ratio(writer, &columns, &line->row->shadow);
    }
    return (struct region_block){first->row->scope.values[SCOPE_REGION].text, count, columns};
}

region_block_list region_blocks(const struct writer *writer, const struct report *report,
                                string_list *notes)
{
    region_block_list blocks = {0};
    ARRAY(struct line) sorted = {0};
    EACH (row, report->counts)
        if (is_of_region(row))
            APPEND(writer->arena, sorted, (struct line){row});
    SORT(sorted, by_region);
    const struct line *lines = sorted.items;
    const size_t count = sorted.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !scope_compare(&lines[first].row->scope, &lines[end].row->scope))
            end++;
        APPEND(writer->arena, blocks, make_block(writer, lines + first, lines + end, notes));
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
