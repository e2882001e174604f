/* The sections of the HTML page that split the counts: by rank, uncore box, task, region or CPU. */
#include "format/html/plot.h"
#include "format/parts/parts.h"
#include "result/ranks.h"

enum { MOST_CHARTS = 48, MOST_MAP_ROWS = 2048, MOST_TASKS = 60 };

#define SCOPE_CHART_GUIDE \
    "Imbalance is how far the greatest is above the mean. Hatching marks what was not measured."

/* Charts an event by rank, or the elapsed time if subject is NULL. rows has room for all ranks. */
static void write_rank_chart(struct html_section *section, const struct report *report,
                             const struct row *subject, struct row *rows)
{
    EACH (run, report->runs) {
        struct row *row = &rows[run - report->runs.items];
        if (!subject)
            *row = (struct row){ELAPSED_ROW, .value = run->elapsed_ns};
        else if (!total_find(&run->counts, subject, row))
            *row = (struct row){.event = subject->event,
                                .unit = subject->unit,
                                .status =
                                    status_new(STATUS_NOT_COUNTED, "its report lacks the event")};
        row->scope = run->scope;
    }
    html_scope_chart(section, &(row_list){.items = rows, .count = report->runs.count});
}

void html_ranks(const struct writer *writer, const struct report *report)
{
    struct row *rows =
        report_is_merged(report) ? NEW(writer->arena, struct row, report->runs.count) : NULL;
    if (!rows)
        return;
    struct html_section section = {writer, "ranks",
                                   arena_printf(writer->arena, "By %s", ranks_noun(report)),
                                   .guide = SCOPE_CHART_GUIDE};
    const struct columns columns = rank_stats_columns(writer, report);
    size_t charts = 0;
    section_open(&section);
    writer_printf(writer, "<p>%s</p>\n",
                  html_text(writer, rank_stats_slowest(writer->arena, report)));
    html_table(writer, section.heading, &columns, NULL);
    if (report_is_timed(report))
        write_rank_chart(&section, report, NULL, rows);
    const row_list *whole = report_whole_counts(report);
    for (size_t next = 0; next < whole->count;) {
        const row_list event = rows_next_event(whole, &next);
        /* An uncore count belongs to the whole socket, and not to any one rank. */
        if (!event.items->is_socket_wide && charts++ < MOST_CHARTS)
            write_rank_chart(&section, report, event.items, rows);
    }
    section_limit_note(&section, MOST_CHARTS, charts, "event");
    section_close(&section);
}

static bool has_heat_map(const row_list *event)
{
    return rows_are_of_boxes(event) && !event->items->ancestry.serial &&
           event->count <= MOST_MAP_ROWS;
}

static void write_heat_map(struct html_section *section, const struct box_rows *event)
{
    const struct writer *writer = section->writer;
    const struct row *first = event->rows.items;
    const struct matrix matrix = matrix_new(writer, event);
    struct value_range extent = {0};
    EACH (row, event->rows)
        if (status_has_value(row->status.code))
            value_range_add(&extent, row->value);
    if (!matrix.columns.cells.count || !extent.count)
        return;
    section_open(section);
    figure_begin(writer, "map", first->event,
                 arena_printf(writer->arena, "in %s%s",
                              *first->unit ? first->unit : plot_unit(first),
                              matrix_marks(writer->arena, &event->rows, &section->notes)));
    html_table_begin(writer, first->event, "heat");
    for (size_t i = 0; i < matrix.columns.cells.count; i++) {
        const struct cell *cell = &matrix.columns.cells.items[i];
        const struct box_stats *box = &matrix.stats[i];
        if (i % matrix.width == 0)
            writer_printf(writer, "<tr><th scope=%s>", i ? "row" : "col");
        else if (i < matrix.width)
            writer_printf(writer, "<th scope=col class=r>");
        else if (box->boxes && status_has_value(box->status.code))
            writer_printf(writer, "<td class='r h%d'>", shade_of(box->sum, extent.most));
        else
            writer_printf(writer, "<td class='r %s'>", html_color(cell->color));
        writer_printf(writer, "%s%s", i ? html_text(writer, cell->text) : "box",
                      (i + 1) % matrix.width ? "" : "\n");
    }
    html_table_end(writer);
    figure_end(writer);
}

static void write_boxes(const struct writer *writer, const struct report *report)
{
    struct html_section section =
        section_new(writer, "boxes", "Sockets and boxes",
                    arena_printf(writer->arena,
                                 "Shades run from %s. Imbalance is how far that is above the mean. "
                                 "~ marks an estimate, and &gt; a lower bound.",
                                 shade_key(writer, "the busiest box")));
    for (size_t next = 0; next < report->counts.count;) {
        size_t first = next;
        const row_list rows = rows_next_event(&report->counts, &next);
        if (!has_heat_map(&rows))
            continue;
        const struct box_rows event = box_rows_next(writer->arena, &report->counts, &first);
        write_heat_map(&section, &event);
    }
    section_close(&section);
}

static void write_tasks(const struct writer *writer, const struct report *report)
{
    struct arena *arena = writer->arena;
    const struct task_tree tree = task_tree_build(arena, &report->counts, MOST_TASKS);
    struct line_extras *extras = NEW(arena, struct line_extras, tree.nodes.count + 1);
    if (!tree.columns.count || !extras)
        return;
    struct html_section section = section_new(writer, "tasks", "Who did the work", NULL);
    const struct columns columns = tree_columns(writer, &tree, true, &section.notes);
    const struct axis axis = {0, 100, 25};
    const tick_list ticks = axis_ticks(arena, &axis);
    struct line_extras *line = extras;
    if (tree.weight > 0)
        line->picture = track_heading(
            writer, &ticks,
            arena_printf(arena, "%% of %s", tree.columns.items[tree.leading].items->event));
    EACH (node, tree.nodes) {
        const struct row *own = &node->cells[tree.leading];
        line++;
        line->indent = node->depth;
        if (node->depth)
            section.guide = "A solid bar is a task's own share, and an outline that of its tree.";
        if (!(tree.weight > 0))
            continue;
        const double self = axis_place(&axis, 100 * node->weight / tree.weight);
        const double subtree = axis_place(&axis, 100 * node->with_descendants / tree.weight);
        line->picture = track_picture(
            writer, &ticks,
            arena_printf(arena, "%s%s",
                         subtree > self ? track_bar(writer, "hollow", 0, subtree) : "",
                         own->event && status_has_value(own->status.code)
                             ? track_bar(writer, "data", 0, self)
                             : track_bar(writer, "gap", 0, 100)));
    }
    section_open(&section);
    html_table(writer, section.heading, &columns, extras);
    section_close(&section);
}

/* Charts the events that are split by region or, without of_regions, by any other scope. */
static void write_scope_charts(struct html_section *section, const struct report *report,
                               bool of_regions)
{
    struct arena *arena = section->writer->arena;
    const row_list *rows = of_regions ? report_whole_counts(report) : &report->counts;
    for (size_t next = 0; next < rows->count;) {
        row_list event = rows_next_event(rows, &next);
        if (event.count == 1 || event.items->ancestry.serial || has_heat_map(&event) ||
            box_imbalance_is_metric(event.items))
            continue;
        if (total_is_given(&event))
            event = (row_list){.items = event.items + 1, .count = event.count - 1};
        if (scope_has(&event.items->scope, SCOPE_REGION) != of_regions)
            continue;
        if (!section->is_open)
            section->heading = arena_printf(arena, "By %s", html_scope_noun(&event.items->scope));
        html_scope_chart(section, &event);
    }
}

static void write_regions(const struct writer *writer, const struct report *report)
{
    struct html_section section = section_new(writer, "regions", "By region", NULL);
    const struct region_view view = region_view_new(writer, report, &section.notes);
    html_region_tree(&section, &view);
    html_region_ratios(&section, &view);
    html_region_threads(&section, &view);
    write_scope_charts(&section, report, true);
    html_region_calls(&section, &view);
    section_close(&section);
}

void html_breakdowns(const struct writer *writer, const struct report *report)
{
    write_regions(writer, report);
    write_boxes(writer, report);
    write_tasks(writer, report);
    html_functions(writer, report);
    struct html_section section = section_new(writer, "scopes", NULL, SCOPE_CHART_GUIDE);
    write_scope_charts(&section, report, false);
    section_close(&section);
}
