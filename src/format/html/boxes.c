/* The page's heat maps of uncore boxes by socket. */
#include "format/html/parts.h"
#include "format/html/plot.h"
#include "format/parts/matrix.h"

enum { MOST_ROWS = 2048 };

bool html_boxes_show(const row_list *event)
{
    return balance_has_boxes(event) && !event->items->lineage.serial && event->count <= MOST_ROWS;
}

static bool is_measured(const struct balance *box)
{
    return box && box->boxes && status_has_value(box->verdict.status);
}

static void write_cell(const struct page *page, const struct matrix_cell *cell, amount most)
{
    if (is_measured(cell->box))
        page_printf(page, "<td class='r h%d'>", shade_of(cell->box->sum, most));
    else
        page_printf(page, "<td class='r %s'>", html_ink(cell->ink));
    page_printf(page, "%s", html_text(page, cell->text));
}

static void write_map(struct section *section, const struct box_rows *event)
{
    const struct page *page = section->page;
    const struct row *first = event->rows.items;
    const matrix_column_list columns = matrix_columns(page->arena, event);
    struct extent extent = {0};
    EACH (row, event->rows)
        if (status_has_value(row->verdict.status))
            extent_add(&extent, row->value);
    if (!columns.count || !extent.count)
        return;
    section_open(section);
    figure_begin(page, "map", first->event,
                 arena_printf(page->arena, "in %s%s", *first->unit ? first->unit : plot_unit(first),
                              matrix_marks(page->arena, &event->rows, &section->notes)));
    html_table_begin(page, first->event, "heat");
    for (size_t line = 0; line < columns.items->cells.count; line++) {
        page_printf(page, "<tr><th scope=%s>%s", line ? "row" : "col",
                    line ? html_text(page, columns.items->cells.items[line].text) : "box");
        for (size_t i = 1; i < columns.count; i++) {
            const struct matrix_cell *cell = &columns.items[i].cells.items[line];
            if (line)
                write_cell(page, cell, extent.most);
            else
                page_printf(page, "<th scope=col class=r>%s", html_text(page, cell->text));
        }
        page_printf(page, "\n");
    }
    html_table_end(page);
    figure_end(page);
}

void html_boxes(const struct page *page, const struct report *report)
{
    struct section section = {
        page, "boxes", "Sockets and boxes",
        .guide = arena_printf(page->arena,
                              "Shades run from %s. Imbalance is how far that is above the mean. "
                              "~ marks an estimate, and &gt; a lower bound.",
                              shade_key(page, "the busiest box"))};
    for (size_t next = 0; next < report->counts.count;) {
        const struct box_rows event = balance_next(page->arena, &report->counts, &next);
        if (html_boxes_show(&event.rows))
            write_map(&section, &event);
    }
    section_close(&section);
}
