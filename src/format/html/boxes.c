/* The page's heat maps of uncore boxes by socket. */
#include "format/html/parts.h"
#include "format/html/plot.h"
#include "format/parts/matrix.h"

enum { MOST_ROWS = 2048 };

bool html_boxes_show(const row_list *event)
{
    return rows_are_of_boxes(event) && !event->items->ancestry.serial && event->count <= MOST_ROWS;
}

static bool is_measured(const struct box_stats *box)
{
    return box && box->boxes && status_has_value(box->status.code);
}

static void write_cell(const struct writer *writer, const struct matrix_cell *cell, value_t most)
{
    if (is_measured(cell->box))
        writer_printf(writer, "<td class='r h%d'>", shade_of(cell->box->sum, most));
    else
        writer_printf(writer, "<td class='r %s'>", html_color(cell->color));
    writer_printf(writer, "%s", html_text(writer, cell->text));
}

static void write_map(struct section *section, const struct box_rows *event)
{
    const struct writer *writer = section->writer;
    const struct row *first = event->rows.items;
    const matrix_column_list columns = matrix_columns(writer->arena, event);
    struct value_range extent = {0};
    EACH (row, event->rows)
        if (status_has_value(row->status.code))
            value_range_add(&extent, row->value);
    if (!columns.count || !extent.count)
        return;
    section_open(section);
    figure_begin(writer, "map", first->event,
                 arena_printf(writer->arena, "in %s%s",
                              *first->unit ? first->unit : plot_unit(first),
                              matrix_marks(writer->arena, &event->rows, &section->notes)));
    html_table_begin(writer, first->event, "heat");
    for (size_t line = 0; line < columns.items->cells.count; line++) {
        writer_printf(writer, "<tr><th scope=%s>%s", line ? "row" : "col",
                      line ? html_text(writer, columns.items->cells.items[line].text) : "box");
        for (size_t i = 1; i < columns.count; i++) {
            const struct matrix_cell *cell = &columns.items[i].cells.items[line];
            if (line)
                write_cell(writer, cell, extent.most);
            else
                writer_printf(writer, "<th scope=col class=r>%s", html_text(writer, cell->text));
        }
        writer_printf(writer, "\n");
    }
    html_table_end(writer);
    figure_end(writer);
}

void html_boxes(const struct writer *writer, const struct report *report)
{
    struct section section = {
        writer, "boxes", "Sockets and boxes",
        .guide = arena_printf(writer->arena,
                              "Shades run from %s. Imbalance is how far that is above the mean. "
                              "~ marks an estimate, and &gt; a lower bound.",
                              shade_key(writer, "the busiest box"))};
    for (size_t next = 0; next < report->counts.count;) {
        const struct box_rows event = box_rows_next(writer->arena, &report->counts, &next);
        if (html_boxes_show(&event.rows))
            write_map(&section, &event);
    }
    section_close(&section);
}
