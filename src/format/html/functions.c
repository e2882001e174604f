/* The HTML page's sections by object and by function: a bar for each, with its interval. */
#include "format/parts/functions.h"

#include <sys/param.h>

#include "format/html/plot.h"

enum { PAGE_FUNCTIONS = 50, PAGE_OBJECTS = 16, PAGE_NAME_WIDTH = 48, MOST_DRAWN_COLUMNS = 5 };

static bool has_bar(const struct row *row)
{
    return row->event && status_has_value(row->status.code);
}

static struct axis share_axis(const struct function_profile *profile, value_t total)
{
    struct value_range extent = {0};
    value_range_add(&extent, 0);
    EACH (line, profile->lines) {
        const struct row *row = &line->cells[profile->leading];
        struct sample_interval interval;
        if (!has_bar(row))
            continue;
        (void)row_interval(row, &interval);
        value_range_add(&extent, MIN(100 * interval.high / total, 100));
    }
    return axis_from_zero(extent, 0);
}

static double share_place(const struct axis *axis, value_t value, value_t total)
{
    return axis_place(axis, MAX(MIN(100 * value / total, 100), 0));
}

static const char *draw_line(const struct writer *writer, const struct profile_line *line,
                             const struct row *row, const struct axis *axis, value_t total)
{
    static const char classes[][8] = {
        [LINE_NAMED] = "column", [LINE_FOLD] = "band", [LINE_UNATTRIBUTED] = "gap"};
    struct sample_interval interval;
    if (!has_bar(row))
        return "";
    const char *bar =
        track_bar(writer, classes[line->kind], 0, share_place(axis, row->value, total));
    if (!row_interval(row, &interval))
        return bar;
    return arena_printf(writer->arena, "%s<line class=limit x1=%.2f%% x2=%.2f%% y1=50%% y2=50%% />",
                        bar, share_place(axis, interval.low, total),
                        share_place(axis, interval.high, total));
}

static void draw_bars(const struct writer *writer, const struct function_profile *profile,
                      struct line_extras *extras)
{
    const struct row *total = &profile->events.items[profile->leading].total;
    const struct axis axis = share_axis(profile, total->value);
    const tick_list ticks = axis_ticks(writer->arena, &axis);
    extras->picture =
        track_heading(writer, &ticks, arena_printf(writer->arena, "%% of %s", total->event));
    EACH (line, profile->lines) {
        const struct row *row = &line->cells[profile->leading];
        extras++;
        extras->picture =
            track_picture(writer, &ticks, draw_line(writer, line, row, &axis, total->value));
    }
}

static void write_table(struct html_section *section, const struct function_profile *profile,
                        profile_column_list columns, bool has_bars)
{
    const struct writer *writer = section->writer;
    const struct columns table =
        profile_table(writer, profile, columns, PAGE_NAME_WIDTH, &section->notes);
    struct line_extras *extras = NEW(writer->arena, struct line_extras, profile->lines.count + 1);
    if (!extras)
        return;
    if (has_bars)
        draw_bars(writer, profile, extras);
    for (size_t i = 0; i < profile->lines.count; i++)
        if (profile->lines.items[i].kind == LINE_NAMED)
            extras[i + 1].title = profile->lines.items[i].scope.values[profile->key].text;
    html_table(writer, section->heading, &table, extras);
}

/* Many other counts would leave the bars no room, so they get a table of their own. */
static void write_profile(struct html_section *section, const struct function_profile *profile)
{
    const struct writer *writer = section->writer;
    profile_column_list drawn = profile_columns(writer, profile, &section->notes);
    profile_column_list others = {0};
    if (!drawn.count)
        return;
    struct profile_column *other = FIND(column, drawn, column->is_other_count);
    if (other && drawn.count > MOST_DRAWN_COLUMNS) {
        const size_t count = (size_t)(other - drawn.items);
        others = (profile_column_list){.items = other, .count = drawn.count - count};
        drawn.count = count;
    }
    section_open(section);
    write_table(section, profile, drawn,
                profile_event_has_shares(&profile->events.items[profile->leading]));
    if (others.count) {
        writer_printf(writer, "<details><summary>The other events</summary>\n");
        write_table(section, profile, others, false);
        writer_printf(writer, "</details>\n");
    }
    section_close(section);
}

void html_functions(const struct writer *writer, const struct report *report)
{
    const struct function_profile objects =
        function_profile_build(writer->arena, report, SCOPE_OBJECT, PAGE_OBJECTS);
    const struct function_profile functions = function_profile_build(
        writer->arena, report, SCOPE_FUNCTION, functions_to_show(writer, PAGE_FUNCTIONS));
    struct sample_interval interval;
    const bool has_intervals =
        FIND(row, report->counts, row_is_of_function(row) && row_interval(row, &interval));
    struct html_section by_object = section_new(writer, "objects", "By object", NULL);
    struct html_section by_function = section_new(
        writer, "functions", "By function",
        arena_printf(writer->arena, "A function's counts leave out the functions that it calls.%s",
                     has_intervals ? " A stroke is the 95% interval, and ~ marks an estimate."
                                   : ""));
    write_profile(&by_object, &objects);
    write_profile(&by_function, &functions);
}
