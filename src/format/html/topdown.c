/* The HTML page's section of top-down trees. */
#include "format/parts/topdown.h"

#include "format/html/plot.h"
#include "result/threshold.h"

static const struct axis percent_axis = {0, 100, 25};

static const char *draw_node(const struct writer *writer, const struct row *row)
{
    if (!status_has_value(row->status.code))
        return track_bar(writer, "gap", 0, 100);
    if (!row_is_percent(row))
        return "";
    const char *bar = track_bar(writer, row_exceeds_threshold(row) ? "data" : "band", 0,
                                axis_place(&percent_axis, row->value));
    if (!(row->threshold_limit > 0))
        return bar;
    const double limit = axis_place(&percent_axis, row->threshold_limit);
    return arena_printf(writer->arena, "%s<line class=limit x1=%.2f%% x2=%.2f%% y1=8%% y2=92%% />",
                        bar, limit, limit);
}

void html_topdown_table(const struct writer *writer, const struct topdown_table *table,
                        bool has_bars)
{
    struct arena *arena = writer->arena;
    const tick_list ticks = axis_ticks(arena, &percent_axis);
    ARRAY(struct line_extras) lines = {0};
    APPEND(arena, lines,
           (struct line_extras){.picture = has_bars ? track_heading(writer, &ticks, "%") : NULL});
    for (size_t i = 0; !table->is_matrix && i < table->trees.count; i++)
        EACH (node, table->trees.items[i].nodes) {
            const char *bar =
                has_bars ? track_picture(writer, &ticks, draw_node(writer, node->row)) : NULL;
            APPEND(arena, lines, (struct line_extras){.indent = node->depth, .picture = bar});
        }
    if (arena->failed)
        return;
    figure_begin(writer, "", table->title, "");
    if (table->columns.cells.count)
        html_table(writer, table->title, &table->columns, table->is_matrix ? NULL : lines.items);
    figure_end(writer);
}

void html_topdown_verdict(const struct writer *writer, const struct topdown_verdict *verdict)
{
    EACH (sentence, verdict->sentences)
        writer_printf(writer, "<p>%s</p>\n", html_text(writer, *sentence));
    if (verdict->command)
        writer_printf(writer, "<p><code>%s</code></p>\n", html_text(writer, verdict->command));
}

string_list html_topdown(const struct writer *writer, const struct report *report)
{
    const topdown_tree_list trees = topdown_report_trees(writer->arena, report);
    struct html_section section = section_new(
        writer, "topdown", "Top-down",
        "A stroke across a bar is the node's threshold, and a strong bar is over it. "
        "Some thresholds also need the node above to be over its own. ~ marks an estimate.");
    const topdown_table_list tables = topdown_tables(writer, &trees, LOOK_HTML, &section.notes);
    const struct topdown_verdict verdict = topdown_verdict(writer, report, &trees);
    if (!tables.count)
        return section.notes;
    section_open(&section);
    html_topdown_verdict(writer, &verdict);
    EACH (table, tables)
        html_topdown_table(writer, table, true);
    section_close(&section);
    return section.notes;
}
