/* Shows an uncore event as a matrix of boxes by sockets or dies, for --sweep. */
#include "format/parts/parts.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "print/number.h"

/* Adds the sum of some boxes or, for an event that has no sum, the mean of those in use. */
static void add_total(const struct writer *writer, struct columns *columns,
                      const struct box_rows *event, struct box_stats stats, int decimals,
                      enum color color)
{
    if (!stats.boxes) {
        columns_add(writer, columns, COLOR_FAINT, "-");
        return;
    }
    const size_t divisor = event->rows.items->is_averaged ? stats.boxes - stats.unused : 1;
    const value_t total = divisor ? stats.sum / divisor : 0;
    add_marked_number(writer, columns, stats.status.code, color,
                      number_grouped(writer->arena, total, decimals));
}

static void add_imbalance(const struct writer *writer, struct columns *columns,
                          struct box_stats stats)
{
    struct count_status status;
    const value_t percent = box_stats_imbalance(&stats, &status);
    if (!status_has_value(status.code))
        columns_add(writer, columns, COLOR_FAINT, "-");
    else /* A ratio of lower bounds is an estimate, and not itself a lower bound. */
        add_marked_number(
            writer, columns, MIN(status.code, STATUS_SCALED), COLOR_STRONG,
            arena_printf(writer->arena, "%s%%", number_grouped(writer->arena, percent, 2)));
}

/* Returns the place that a column of figures is for, or NULL for the column of all places. */
static const struct scope *column_place(const struct box_rows *event, size_t column)
{
    return column <= event->places.count ? &event->places.items[column - 1] : NULL;
}

/* Adds each row to the stats of its box's line, in every column that covers the row's place. */
static void sum_boxes(struct matrix *matrix, const struct box_rows *event, const string_list *boxes)
{
    EACH (row, event->rows) {
        const struct scope own = box_row_place(row);
        const char *const *box = bsearch(&row->scope.values[SCOPE_BOX].text, boxes->items,
                                         boxes->count, sizeof *box, list_natural_order);
        for (size_t column = 1; box && column < matrix->width; column++) {
            const struct scope *place = column_place(event, column);
            const size_t line = (size_t)(box - boxes->items) + 1;
            if (!place || scope_compare(&own, place) == 0)
                box_stats_add(&matrix->stats[line * matrix->width + column], row);
        }
    }
}

struct matrix matrix_new(const struct writer *writer, const struct box_rows *event)
{
    struct arena *arena = writer->arena;
    string_list boxes = {0};
    bool is_whole = true;
    EACH (row, event->rows) {
        list_add_once(arena, &boxes, row->scope.values[SCOPE_BOX].text);
        is_whole &= !status_has_value(row->status.code) || value_is_whole(row->value);
    }
    SORT(boxes, list_natural_order);
    const int decimals = is_whole ? 0 : MAX(2, number_decimals(box_stats_at(event, NULL).most));
    const size_t width = 1 + event->places.count + (event->places.count > 1);
    struct matrix matrix = {.columns = columns_of_figures(writer, width),
                            .width = width,
                            .stats = NEW(arena, struct box_stats, (boxes.count + 3) * width)};
    struct columns *columns = &matrix.columns;
    if (arena->failed || !matrix.stats || !boxes.count)
        return matrix;
    sum_boxes(&matrix, event, &boxes);

    columns_add(writer, columns, COLOR_PLAIN, "");
    for (size_t column = 1; column < width; column++) {
        const struct scope *place = column_place(event, column);
        columns_add(writer, columns, COLOR_PLAIN, place ? counts_scope(arena, place) : "all");
    }
    for (size_t line = 1; line <= boxes.count; line++) {
        columns_add(writer, columns, COLOR_PLAIN, boxes.items[line - 1]);
        for (size_t column = 1; column < width; column++) {
            struct box_stats *stats = &matrix.stats[line * width + column];
            add_total(writer, columns, event, *stats, decimals, COLOR_PLAIN);
            if (!column_place(event, column))
                *stats = (struct box_stats){0};
        }
    }
    columns_add(writer, columns, COLOR_PLAIN, event->rows.items->is_averaged ? "mean" : "total");
    for (size_t column = 1; column < width; column++)
        add_total(writer, columns, event, box_stats_at(event, column_place(event, column)),
                  decimals, COLOR_STRONG);
    columns_add(writer, columns, COLOR_PLAIN, "imbalance");
    for (size_t column = 1; column < width; column++)
        add_imbalance(writer, columns, box_stats_at(event, column_place(event, column)));
    if (arena->failed)
        columns->cells.count = 0;
    return matrix;
}

const char *matrix_marks(struct arena *arena, const row_list *rows, string_list *notes)
{
    string_list marks = {0};
    EACH (row, *rows) {
        list_add_once(arena, &marks, notes_mark(arena, notes, row->status.reason));
        list_add_once(arena, &marks, notes_mark(arena, notes, row->note));
    }
    return list_join(arena, marks, "");
}

static void write_matrix(const struct writer *writer, const struct box_rows *event,
                         string_list *notes)
{
    struct arena *arena = writer->arena;
    const struct row *first = event->rows.items;
    const struct matrix matrix = matrix_new(writer, event);
    writer_printf(writer, " ");
    writer_wrap(writer, 1, LINE_WIDTH,
                arena_printf(arena, "%s%s%s%s", first->event, *first->unit ? ", in " : "",
                             first->unit, matrix_marks(arena, &event->rows, notes)));
    columns_write_folded(writer, &matrix.columns);
}

static bool has_any_value(const row_list *rows)
{
    EACH (row, *rows)
        if (status_has_value(row->status.code))
            return true;
    return false;
}

void matrix_write(const struct writer *writer, const row_list *rows, string_list *notes)
{
    const char *gap = "";
    for (size_t next = 0; next < rows->count;) {
        const struct box_rows event = box_rows_next(writer->arena, rows, &next);
        struct row first = *event.rows.items;
        if (box_imbalance_is_metric(&first))
            continue;
        writer_printf(writer, "%s", gap);
        gap = "\n";
        if (rows_are_of_boxes(&event.rows) && has_any_value(&event.rows)) {
            write_matrix(writer, &event, notes);
        } else if (has_any_value(&event.rows) && event.rows.count > 1) {
            counts_write(writer, &event.rows, 0, notes);
        } else { /* One line says as much as a matrix full of "denied" would. */
            first.scope = (struct scope){0};
            counts_write(writer, &(row_list){&first, 1, 1}, 0, notes);
        }
    }
}
