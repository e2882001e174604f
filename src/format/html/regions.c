/* The section of the HTML page on regions: their tree, and each one's calls and threads. */
#include <string.h>
#include <sys/param.h>

#include "format/html/plot.h"
#include "format/parts/regions.h"

enum { MOST_OPEN_REGIONS = 8, MOST_REGIONS = 256, MOST_THREADS = 256 };

/* The heading of an event's first column names the event, which text does on a line above. */
static const char *heading_text(struct arena *arena, const struct region_table *table,
                                size_t column)
{
    const char *own = table->columns.cells.items[column].text;
    const char *event = table->events.items[column];
    return event && *event && *own ? arena_printf(arena, "%s, %s", event, own) : own;
}

/* Gives the table's cells with their events and marks, and without the columns that are empty. */
static struct columns whole_columns(const struct writer *writer, const struct region_table *table)
{
    struct arena *arena = writer->arena;
    const size_t count = table->events.count;
    int *widths = NEW(arena, int, count);
    char *alignment = NEW(arena, char, count + 1);
    if (arena->failed)
        return (struct columns){.alignment = "l"};
    struct columns columns = {.alignment = alignment};
    columns_measure(&table->columns, widths);
    widths[0] = 1;
    for (size_t i = 0; i < table->columns.cells.count; i++) {
        struct cell cell = table->columns.cells.items[i];
        if (!widths[i % count])
            continue;
        if (i < count) {
            *alignment++ = table->columns.alignment[i];
            cell.text = heading_text(arena, table, i);
        } else if (i % count == 0) {
            cell.text =
                arena_printf(arena, "%s%s", cell.text, table->labels.items[i / count].marks);
        }
        APPEND(arena, columns.cells, cell);
    }
    return columns;
}

/* Gives each line its indent, or NULL if memory ran out. */
static struct line_extras *indents_of(const struct writer *writer, const struct region_table *table)
{
    struct line_extras *extras = NEW(writer->arena, struct line_extras, table->labels.count);
    for (size_t i = 0; extras && i < table->labels.count; i++)
        extras[i].indent = table->labels.items[i].depth;
    return extras;
}

static void write_table(const struct writer *writer, const char *class, const char *name,
                        const char *caption, const struct region_table *table,
                        const struct line_extras *extras)
{
    if (!region_table_has_lines(table) || table->events.count < 2)
        return;
    const struct columns columns = whole_columns(writer, table);
    figure_begin(writer, class, name, caption);
    html_table(writer, name, &columns, extras ? extras : indents_of(writer, table));
    figure_end(writer);
}

static void write_times(const struct region_view *view)
{
    const struct writer *writer = view->writer;
    const struct region_table table = region_tree_table(view, TREE_TIMES);
    const struct axis axis = {0, 100, 25};
    const tick_list ticks = axis_ticks(writer->arena, &axis);
    struct line_extras *extras = indents_of(writer, &table);
    if (writer->arena->failed || !extras)
        return;
    if (view->run_ns > 0)
        extras->picture = track_heading(writer, &ticks, "% of the run");
    for (size_t i = 0; extras->picture && i < view->tree.nodes.count; i++) {
        const value_t share = MIN(region_share(view, &view->tree.nodes.items[i]), 100);
        extras[i + 1].picture =
            track_picture(writer, &ticks, track_bar(writer, "data", 0, axis_place(&axis, share)));
    }
    write_table(writer, "", "Time", table.caption, &table, extras);
}

void html_region_tree(struct html_section *section, const struct region_view *view)
{
    const struct writer *writer = section->writer;
    if (!view->tree.nodes.count)
        return;
    section_open(section);
    write_times(view);
    const struct region_table table = region_tree_table(view, TREE_COUNTS);
    write_table(writer, "", "Counts",
                "A total includes the regions inside, and self leaves them out", &table, NULL);
    const char *absences = region_absences(view);
    if (absences)
        writer_printf(writer, "<p class=guide>%s</p>\n", html_text(writer, absences));
}

void html_region_ratios(struct html_section *section, const struct region_view *view)
{
    const struct region_table shadows = region_shadows_table(view);
    const struct region_table rates = region_rates_table(view);
    if (region_table_has_lines(&shadows) || region_table_has_lines(&rates))
        section_open(section);
    write_table(section->writer, "map", "Ratios", shadows.caption, &shadows, NULL);
    write_table(section->writer, "map", "Rates", rates.caption, &rates, NULL);
}

/* Writes the tables that have lines under one summary, which is folded if they are many. */
static void write_details(struct html_section *section, const char *summary,
                          const region_table_list *tables)
{
    const struct writer *writer = section->writer;
    if (!tables->count)
        return;
    section_open(section);
    writer_printf(writer, "<details%s><summary>%s</summary>\n",
                  tables->count > MOST_OPEN_REGIONS ? "" : " open", summary);
    for (size_t i = 0; i < tables->count && i < MOST_REGIONS; i++)
        write_table(writer, "map", tables->items[i].name, tables->items[i].caption,
                    &tables->items[i], NULL);
    section_limit_note(section, MOST_REGIONS, tables->count, "region");
    writer_printf(writer, "</details>\n");
}

void html_region_threads(struct html_section *section, const struct region_view *view)
{
    region_table_list tables = {0};
    EACH (region, view->tree.regions)
        if (region->threads.count)
            APPEND(section->writer->arena, tables,
                   region_threads_table(view, region, MOST_THREADS));
    write_details(section, "Each region's threads", &tables);
}

void html_region_calls(struct html_section *section, const struct region_view *view)
{
    region_table_list tables = {0};
    EACH (region, view->tree.regions) {
        const struct region_table table = region_calls_table(view, region, false);
        if (region_table_has_lines(&table))
            APPEND(section->writer->arena, tables, table);
    }
    write_details(section, "Each region's total, and its figures for one call", &tables);
}
