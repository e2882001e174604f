#include "format/parts/parts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "print/columns.h"
#include "print/notes.h"
#include "print/number.h"
#include "result/box_imbalance.h"

struct matrix {
    struct arena *arena;
    const struct box_rows *event;
    string_list boxes;
    int decimals;
};

static void add_cell(struct arena *arena, struct matrix_column *column, enum color color,
                     const char *text)
{
    APPEND(arena, column->cells, (struct matrix_cell){.text = text, .color = color});
}

static void add_number(struct arena *arena, struct matrix_column *column, enum status status,
                       enum color color, const char *number)
{
    if (!status_has_value(status))
        add_cell(arena, column, COLOR_FAINT, status_name(status));
    else if (status == STATUS_COUNTED)
        add_cell(arena, column, color, number);
    else
        add_cell(arena, column, COLOR_CAUTION,
                 arena_printf(arena, "%s%s", status == STATUS_PARTIAL ? ">" : "~", number));
}

static void add_total(const struct matrix *self, struct matrix_column *column,
                      struct box_stats stats, enum color color)
{
    if (!stats.boxes) {
        add_cell(self->arena, column, COLOR_FAINT, "-");
        return;
    }
    const value_t total = self->event->rows.items->is_averaged ? box_stats_mean(&stats) : stats.sum;
    add_number(self->arena, column, stats.status.code, color,
               number_grouped(self->arena, total, self->decimals));
}

static void add_imbalance(struct arena *arena, struct matrix_column *column, struct box_stats stats)
{
    struct count_status status;
    const value_t percent = box_stats_imbalance(&stats, &status);
    if (!status_has_value(status.code))
        add_cell(arena, column, COLOR_FAINT, "-");
    else /* A ratio of lower bounds is no lower bound. */
        add_number(arena, column, MIN(status.code, STATUS_SCALED), COLOR_STRONG,
                   arena_printf(arena, "%s%%", number_grouped(arena, percent, 2)));
}

/* The column of one place, or for NULL that of all places together. */
static struct matrix_column make_column(const struct matrix *self, const struct scope *place)
{
    struct matrix_column column = {0};
    struct box_stats *boxes = NEW(self->arena, struct box_stats, self->boxes.count);
    if (!boxes || !self->boxes.count)
        return column;
    EACH (row, self->event->rows) {
        const struct scope own = box_row_place(row);
        if (place && scope_compare(&own, place) != 0)
            continue;
        const char *const *box = bsearch(&row->scope.values[SCOPE_BOX].text, self->boxes.items,
                                         self->boxes.count, sizeof *box, list_natural_order);
        if (box)
            box_stats_add(&boxes[box - self->boxes.items], row);
    }
    const struct box_stats whole = box_stats_at(self->event, place);
    add_cell(self->arena, &column, COLOR_PLAIN, place ? counts_scope(self->arena, place) : "all");
    for (size_t i = 0; i < self->boxes.count; i++) {
        add_total(self, &column, boxes[i], COLOR_PLAIN);
        if (place && !self->arena->failed)
            column.cells.items[i + 1].box = &boxes[i];
    }
    add_total(self, &column, whole, COLOR_STRONG);
    add_imbalance(self->arena, &column, whole);
    return column;
}

static struct matrix_column make_labels(const struct matrix *self)
{
    struct matrix_column column = {0};
    add_cell(self->arena, &column, COLOR_PLAIN, "");
    EACH (box, self->boxes)
        add_cell(self->arena, &column, COLOR_PLAIN, *box);
    add_cell(self->arena, &column, COLOR_PLAIN,
             self->event->rows.items->is_averaged ? "mean" : "total");
    add_cell(self->arena, &column, COLOR_PLAIN, "imbalance");
    return column;
}

static struct matrix make_matrix(struct arena *arena, const struct box_rows *event)
{
    struct matrix self = {.arena = arena, .event = event};
    bool is_whole = true;
    EACH (row, event->rows) {
        list_add_once(arena, &self.boxes, row->scope.values[SCOPE_BOX].text);
        is_whole &= !status_has_value(row->status.code) || value_is_whole(row->value);
    }
    SORT(self.boxes, list_natural_order);
    self.decimals = is_whole ? 0 : MAX(2, number_decimals(box_stats_at(event, NULL).most));
    return self;
}

const char *matrix_marks(struct arena *arena, const row_list *rows, string_list *notes)
{
    string_list marks = {0};
    EACH (row, *rows) {
        const char *const texts[] = {row->status.reason, row->note};
        for (size_t i = 0; i < LENGTH(texts); i++) {
            const char *mark = notes_mark(arena, notes, texts[i]);
            list_add_once(arena, &marks, mark);
        }
    }
    return list_join(arena, marks, "");
}

static void write_title(const struct writer *writer, const row_list *rows, string_list *notes)
{
    struct arena *arena = writer->arena;
    const struct row *first = rows->items;
    writer_printf(writer, " ");
    writer_wrap(writer, 1, LINE_WIDTH,
                arena_printf(arena, "%s%s%s%s", first->event, *first->unit ? ", in " : "",
                             first->unit, matrix_marks(arena, rows, notes)));
}

matrix_column_list matrix_columns(struct arena *arena, const struct box_rows *event)
{
    const struct matrix self = make_matrix(arena, event);
    matrix_column_list columns = {0};
    APPEND(arena, columns, make_labels(&self));
    EACH (place, event->places)
        APPEND(arena, columns, make_column(&self, place));
    if (event->places.count > 1)
        APPEND(arena, columns, make_column(&self, NULL));
    return arena->failed ? (matrix_column_list){0} : columns;
}

static void write_matrix(const struct writer *writer, const struct box_rows *event)
{
    const matrix_column_list matrix = matrix_columns(writer->arena, event);
    struct columns columns = columns_of_figures(writer, matrix.count);
    for (size_t line = 0; matrix.count && line < matrix.items->cells.count; line++)
        EACH (column, matrix)
            columns_add(writer, &columns, column->cells.items[line].color,
                        column->cells.items[line].text);
    columns_write_folded(writer, &columns);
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
            write_title(writer, &event.rows, notes);
            write_matrix(writer, &event);
        } else if (has_any_value(&event.rows) && event.rows.count > 1) {
            counts_write(writer, &event.rows, 0, notes);
        } else { /* one line says as much as a matrix of "denied" would */
            first.scope = (struct scope){0};
            counts_write(writer, &(row_list){&first, 1, 1}, 0, notes);
        }
    }
}
