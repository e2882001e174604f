/* The comparison on the HTML page: a chart of the changes, and then the figures behind them. */
#include "format/parts/diff.h"

#include <sys/param.h>

#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "format/parts/diff_functions.h"
#include "format/parts/functions.h"
#include "format/parts/parts.h"

enum { MOST_DRAWN = 100, MOST_AXIS_STRETCH = 3 };

typedef ARRAY(struct change) change_list;

static bool is_drawn(const struct change *change)
{
    return !change->obstacle && change->has_percent;
}

/* A confidence interval may run off the axis, so that one noisy event cannot flatten the others. */
static struct axis make_axis(const change_list *changes)
{
    struct value_range extent = {-SAME_WITHIN_PERCENT, SAME_WITHIN_PERCENT, 1};
    EACH (change, *changes)
        if (is_drawn(change))
            value_range_add(&extent, change->percent);
    const value_t reach = MOST_AXIS_STRETCH * MAX(extent.most, -extent.least);
    EACH (change, *changes)
        if (is_drawn(change) && change->has_interval) {
            value_range_add(&extent, MAX(change->interval.low, -reach));
            value_range_add(&extent, MIN(change->interval.high, reach));
        }
    return axis_around(extent, 0);
}

static const char *draw_change(const struct writer *writer, const struct axis *axis,
                               const struct change *change)
{
    if (!is_drawn(change))
        return track_bar(writer, "gap", 0, 100);
    const char *interval = "";
    if (change->has_interval)
        interval = arena_printf(
            writer->arena, "%s%s%s",
            track_bar(writer, "band", axis_place(axis, change->interval.low),
                      axis_place(axis, change->interval.high)),
            change->interval.low < axis->low ? "<text x=-6 y=50% dy=4>◂</text>" : "",
            change->interval.high > axis->high ? "<text x=100% dx=6 y=50% dy=4>▸</text>" : "");
    return arena_printf(writer->arena, "%s<circle class=%s cx=%.2f%% cy=50%% r=4.5 />", interval,
                        change->direction == CHANGE_UNCLEAR ? "hollow" : "data",
                        axis_place(axis, change->percent));
}

static void write_chart(struct html_section *section, const struct comparison *comparison,
                        size_t report)
{
    const struct writer *writer = section->writer;
    struct arena *arena = writer->arena;
    change_list changes = {0};
    EACH (change, comparison->changes)
        if (change->report == report && change_is_listed(writer, comparison, change))
            APPEND_IN_PLACE(arena, changes, *change);
    const struct axis axis = make_axis(&changes);
    const tick_list ticks = axis_ticks(arena, &axis);
    static const char *const headings[] = {"event", "verdict"};
    struct columns columns = headed_columns(writer, "ll", COLOR_PLAIN, headings);
    ARRAY(struct line_extras) lines = {0};
    APPEND(arena, lines,
           (struct line_extras){.picture = track_heading(writer, &ticks, "change (%)")});
    for (size_t i = 0; i < changes.count && i < MOST_DRAWN; i++) {
        const struct change *change = &changes.items[i];
        const bool differs = change_is_significant(change);
        columns_add(writer, &columns, COLOR_PLAIN, counts_name(arena, change_subject(change)));
        const char *verdict =
            arena_printf(arena, "%s %s", change_verdict(arena, comparison, change),
                         change->has_percent ? change_percent(arena, change) : "(from 0)");
        columns_add(writer, &columns, differs ? COLOR_STRONG : COLOR_FAINT,
                    change->obstacle ? "not compared" : verdict);
        APPEND(arena, lines,
               (struct line_extras){
                   .picture = track_picture(writer, &ticks, draw_change(writer, &axis, change))});
    }
    if (!arena->failed)
        html_table(writer, "Changes", &columns, lines.items);
    section_limit_note(section, MOST_DRAWN, changes.count, "change");
}

/* Each function's bar runs from 0 to its difference, so a rise and a fall point apart. */
static void write_function_chart(const struct writer *writer, const struct function_diff *diff)
{
    enum { NAME_WIDTH = 48 };
    struct arena *arena = writer->arena;
    const struct row *event = change_subject(diff->changes.items[0]);
    struct value_range extent = {0};
    EACH (change, diff->changes)
        value_range_add(&extent, plot_value(event, change_difference(*change)));
    const struct axis axis = axis_from_zero(extent, plot_min_step(event));
    const tick_list ticks = axis_ticks(arena, &axis);
    static const char *const headings[] = {"function", "verdict"};
    struct columns columns = headed_columns(writer, "ll", COLOR_PLAIN, headings);
    ARRAY(struct line_extras) lines = {0};
    APPEND(arena, lines,
           (struct line_extras){.picture = track_heading(writer, &ticks, "difference")});
    EACH (item, diff->changes) {
        const struct change *change = *item;
        const bool differs = change_is_significant(change);
        const value_t difference = plot_value(event, change_difference(change));
        const char *bar =
            track_bar(writer, differs ? "data" : "hollow", axis_place(&axis, MIN(difference, 0)),
                      axis_place(&axis, MAX(difference, 0)));
        columns_add(writer, &columns, COLOR_PLAIN,
                    function_scope_fit(arena, &change_subject(change)->scope, NAME_WIDTH));
        columns_add(writer, &columns, differs ? COLOR_PLAIN : COLOR_FAINT,
                    direction_name(change->direction));
        APPEND(arena, lines, (struct line_extras){.picture = track_picture(writer, &ticks, bar)});
    }
    if (!arena->failed)
        html_table(writer, diff->title, &columns, lines.items);
}

static void write_functions(const struct writer *writer, const struct function_diff *diff)
{
    writer_printf(writer, "<h3>%s</h3>\n", html_text(writer, diff->title));
    if (!diff->changes.count)
        return;
    write_function_chart(writer, diff);
    html_table(writer, "Figures of the functions", &diff->columns, NULL);
}

string_list html_diff(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    const char *guide =
        arena_printf(arena, "A dot is a change, hollow if unclear, and a bar its 95%% interval. %s",
                     html_text(writer, diff_legend(arena, comparison)));
    string_list notes = {0};
    for (size_t report = 1; report < comparison->reports.count; report++) {
        struct html_section section = section_new(
            writer, arena_printf(arena, "changes-%zu", report + 1),
            arena_printf(arena, "#%zu against #1", report + 1), report == 1 ? guide : NULL);
        const struct columns columns = diff_columns(writer, comparison, report, &section.notes);
        section_open(&section);
        write_chart(&section, comparison, report);
        html_table(writer, "Figures", &columns, NULL);
        const topdown_table_list trees =
            diff_trees(writer, comparison, report, LOOK_HTML, &section.notes);
        EACH (tree, trees)
            html_topdown_table(writer, tree, false);
        const function_diff_list diffs =
            diff_functions(writer, comparison, report, false, &section.notes);
        EACH (diff, diffs)
            write_functions(writer, diff);
        section_close(&section);
        notes = report == 1 ? section.notes : notes;
    }
    const char *advice = diff_functions_advice(arena, comparison);
    if (advice)
        writer_printf(writer, "<p>%s</p>\n", html_text(writer, advice));
    return notes;
}
