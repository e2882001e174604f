#include "format/parts/matrix.h"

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

static void add_cell(struct arena *arena, struct matrix_column *column, enum ink ink,
                     const char *text)
{
    APPEND(arena, column->cells, (struct matrix_cell){.text = text, .ink = ink});
}

static void add_number(struct arena *arena, struct matrix_column *column, enum status status,
                       enum ink ink, const char *number)
{
    if (!status_has_value(status))
        add_cell(arena, column, INK_FAINT, status_name(status));
    else if (status == STATUS_COUNTED)
        add_cell(arena, column, ink, number);
    else
        add_cell(arena, column, INK_CAUTION,
                 arena_printf(arena, "%s%s", status == STATUS_PARTIAL ? ">" : "~", number));
}

static void add_total(const struct matrix *self, struct matrix_column *column,
                      struct balance balance, enum ink ink)
{
    if (!balance.boxes) {
        add_cell(self->arena, column, INK_FAINT, "-");
        return;
    }
    const amount total =
        self->event->rows.items->is_averaged ? balance_mean(&balance) : balance.sum;
    add_number(self->arena, column, balance.verdict.status, ink,
               number_grouped(self->arena, total, self->decimals));
}

static void add_imbalance(struct arena *arena, struct matrix_column *column, struct balance balance)
{
    struct verdict verdict;
    const amount percent = balance_imbalance(&balance, &verdict);
    if (!status_has_value(verdict.status))
        add_cell(arena, column, INK_FAINT, "-");
    else /* A ratio of lower bounds is no lower bound. */
        add_number(arena, column, MIN(verdict.status, STATUS_SCALED), INK_STRONG,
                   arena_printf(arena, "%s%%", number_grouped(arena, percent, 2)));
}

/* The column of one place, or for NULL that of all places together. */
static struct matrix_column make_column(const struct matrix *self, const struct scope *place)
{
    struct matrix_column column = {0};
    struct balance *boxes = NEW(self->arena, struct balance, self->boxes.count);
    if (!boxes || !self->boxes.count)
        return column;
    EACH (row, self->event->rows) {
        const struct scope own = balance_place(row);
        if (place && scope_compare(&own, place) != 0)
            continue;
        const char *const *box = bsearch(&row->scope.values[SCOPE_BOX].text, self->boxes.items,
                                         self->boxes.count, sizeof *box, list_natural_order);
        if (box)
            balance_add(&boxes[box - self->boxes.items], row);
    }
    const struct balance whole = balance_at(self->event, place);
    add_cell(self->arena, &column, INK_PLAIN, place ? grid_scope(self->arena, place) : "all");
    for (size_t i = 0; i < self->boxes.count; i++) {
        add_total(self, &column, boxes[i], INK_PLAIN);
        if (place && !self->arena->failed)
            column.cells.items[i + 1].box = &boxes[i];
    }
    add_total(self, &column, whole, INK_STRONG);
    add_imbalance(self->arena, &column, whole);
    return column;
}

static struct matrix_column make_labels(const struct matrix *self)
{
    struct matrix_column column = {0};
    add_cell(self->arena, &column, INK_PLAIN, "");
    EACH (box, self->boxes)
        add_cell(self->arena, &column, INK_PLAIN, *box);
    add_cell(self->arena, &column, INK_PLAIN,
             self->event->rows.items->is_averaged ? "mean" : "total");
    add_cell(self->arena, &column, INK_PLAIN, "imbalance");
    return column;
}

static struct matrix make_matrix(struct arena *arena, const struct box_rows *event)
{
    struct matrix self = {.arena = arena, .event = event};
    bool is_whole = true;
    EACH (row, event->rows) {
        list_add_once(arena, &self.boxes, row->scope.values[SCOPE_BOX].text);
        is_whole &= !status_has_value(row->verdict.status) || amount_is_whole(row->value);
    }
    SORT(self.boxes, list_natural_order);
    self.decimals = is_whole ? 0 : MAX(2, number_decimals(balance_at(event, NULL).most));
    return self;
}

const char *matrix_marks(struct arena *arena, const row_list *rows, string_list *notes)
{
    string_list marks = {0};
    EACH (row, *rows) {
        const char *const texts[] = {row->verdict.reason, row->note};
        for (size_t i = 0; i < LENGTH(texts); i++) {
            const char *mark = notes_mark(arena, notes, texts[i]);
            list_add_once(arena, &marks, mark);
        }
    }
    return list_join(arena, marks, "");
}

static void write_title(const struct page *page, const row_list *rows, string_list *notes)
{
    struct arena *arena = page->arena;
    const struct row *first = rows->items;
    page_printf(page, " ");
    page_wrap(page, 1, PAGE_WIDTH,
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

static void write_matrix(const struct page *page, const struct box_rows *event)
{
    const matrix_column_list matrix = matrix_columns(page->arena, event);
    struct columns columns = columns_of_figures(page, matrix.count);
    for (size_t line = 0; matrix.count && line < matrix.items->cells.count; line++)
        EACH (column, matrix)
            columns_add(page, &columns, column->cells.items[line].ink,
                        column->cells.items[line].text);
    columns_write_folded(page, &columns);
}

static bool has_any_value(const row_list *rows)
{
    EACH (row, *rows)
        if (status_has_value(row->verdict.status))
            return true;
    return false;
}

void matrix_write(const struct page *page, const row_list *rows, string_list *notes)
{
    const char *gap = "";
    for (size_t next = 0; next < rows->count;) {
        const struct box_rows event = balance_next(page->arena, rows, &next);
        struct row first = *event.rows.items;
        if (balance_is_metric(&first))
            continue;
        page_printf(page, "%s", gap);
        gap = "\n";
        if (balance_has_boxes(&event.rows) && has_any_value(&event.rows)) {
            write_title(page, &event.rows, notes);
            write_matrix(page, &event);
        } else if (has_any_value(&event.rows) && event.rows.count > 1) {
            grid_write(page, &event.rows, &(metric_list){0}, 0, notes);
        } else { /* one line says as much as a matrix of "denied" would */
            first.scope = (struct scope){0};
            grid_write(page, &(row_list){&first, 1, 1}, &(metric_list){0}, 0, notes);
        }
    }
}
