/* The comparison on the HTML page: a chart of the changes, and then the figures behind them. */
#include "format/parts/diff.h"

#include <sys/param.h>

#include "base/text.h"
#include "format/html/plot.h"
#include "format/parts/counts.h"
#include "format/parts/diff_functions.h"
#include "format/parts/diff_groups.h"
#include "format/parts/diff_speed.h"
#include "format/parts/functions.h"
#include "format/parts/parts.h"

enum { MOST_DRAWN = 100, MOST_AXIS_STRETCH = 3 };

static bool is_drawn(const struct change *change)
{
    return !change->obstacle && change->has_percent;
}

/* A confidence interval may run off the axis, so that one noisy row cannot flatten the others. */
static struct axis make_axis(const change_group *changes)
{
    struct value_range extent = {-SAME_WITHIN_PERCENT, SAME_WITHIN_PERCENT, 1};
    EACH (change, *changes)
        if (is_drawn(*change))
            value_range_add(&extent, (*change)->percent);
    const value_t reach = MOST_AXIS_STRETCH * MAX(extent.most, -extent.least);
    EACH (change, *changes)
        if (is_drawn(*change) && (*change)->has_interval) {
            value_range_add(&extent, MAX((*change)->interval.low, -reach));
            value_range_add(&extent, MIN((*change)->interval.high, reach));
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

struct chart {
    const struct writer *writer;
    const struct comparison *comparison;
    struct columns columns;
    ARRAY(struct line_extras) lines;
};

/* Adds the changes of one event below an axis of their own, as events move by unlike amounts. */
static void add_event(struct chart *self, const change_group *changes)
{
    const struct writer *writer = self->writer;
    struct arena *arena = writer->arena;
    const struct axis axis = make_axis(changes);
    const bool has_axis = FIND(change, *changes, is_drawn(*change));
    const tick_list ticks = has_axis ? axis_ticks(arena, &axis) : (tick_list){0};
    EACH (item, *changes) {
        const struct change *change = *item;
        const char *name = counts_name(arena, change_subject(change));
        if (self->comparison->reports.count > 2)
            name = arena_printf(arena, "%s, %s", name,
                                diff_report_name(arena, self->comparison, change->report));
        const char *verdict =
            arena_printf(arena, "%s %s", change_verdict(arena, self->comparison, change),
                         change->has_percent ? change_percent(arena, change) : "(from 0)");
        columns_add(writer, &self->columns, COLOR_PLAIN, name);
        columns_add(writer, &self->columns,
                    change_is_significant(change) ? COLOR_STRONG : COLOR_FAINT,
                    change->obstacle ? "not compared" : verdict);
        const char *picture = arena_printf(
            arena, "%s%s",
            has_axis && item == changes->items ? track_heading(writer, &ticks, "") : "",
            track_picture(writer, &ticks, draw_change(writer, &axis, change)));
        APPEND(arena, self->lines, (struct line_extras){.picture = picture});
    }
}

static void write_chart(struct html_section *section, const struct comparison *comparison)
{
    const struct writer *writer = section->writer;
    struct arena *arena = writer->arena;
    static const char *const headings[] = {"event", "verdict"};
    struct chart chart = {writer, comparison,
                          .columns = headed_columns(writer, "ll", COLOR_PLAIN, headings)};
    APPEND(arena, chart.lines,
           (struct line_extras){.picture = "<span class=unit>change (%)</span>"});
    const change_group_list groups = diff_groups(writer, comparison);
    ARRAY(change_group) events = {0};
    size_t count = 0;
    EACH (group, groups) {
        const char *name = change_subject(*group->items)->event;
        change_group *event =
            FIND(one, events, text_equal_nocase(change_subject(*one->items)->event, name));
        if (!event && count < MOST_DRAWN)
            event = APPEND(arena, events, (change_group){0});
        EACH (change, *group)
            if (count++ < MOST_DRAWN && event)
                APPEND(arena, *event, *change);
        if (arena->failed)
            return;
    }
    EACH (event, events)
        add_event(&chart, event);
    if (!arena->failed)
        html_table(writer, "Changes", &chart.columns, chart.lines.items);
    section_limit_note(section, MOST_DRAWN, count, "change");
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
    const bool is_pair = comparison->reports.count == 2;
    struct html_section section =
        section_new(writer, "changes-2", is_pair ? "#2 against #1" : "Changes against #1", guide);
    const struct columns columns = diff_columns(writer, comparison, &section.notes);
    const char *speed = speed_sentence(arena, comparison);
    section_open(&section);
    if (speed)
        writer_printf(writer, "<p class=strong>%s</p>\n", html_text(writer, speed));
    write_chart(&section, comparison);
    html_table(writer, "Figures", &columns, NULL);
    for (size_t report = 1; report < comparison->reports.count; report++) {
        const topdown_table_list trees =
            diff_trees(writer, comparison, report, LOOK_HTML, &section.notes);
        EACH (tree, trees)
            html_topdown_table(writer, tree, false);
        const function_diff_list diffs =
            diff_functions(writer, comparison, report, false, &section.notes);
        EACH (diff, diffs)
            write_functions(writer, diff);
    }
    section_close(&section);
    const char *advice = diff_functions_advice(arena, comparison);
    if (advice)
        writer_printf(writer, "<p>%s</p>\n", html_text(writer, advice));
    return section.notes;
}
