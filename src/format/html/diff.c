/* The page's comparison: each change with its interval, and then the figures behind it. */
#include "format/parts/diff.h"

#include <sys/param.h>

#include "format/html/parts.h"
#include "format/html/plot.h"
#include "format/parts/counts.h"

enum { MOST_DRAWN = 100, REACH = 3 };

static bool is_drawn(const struct change *change)
{
    return !change->obstacle && change->has_percent;
}

/* One noisy event's interval must not squeeze the others flat, so it may run off the ends. */
static struct axis make_axis(const struct comparison *comparison, size_t report)
{
    struct extent extent = {-SAME_WITHIN_PERCENT, SAME_WITHIN_PERCENT, 1};
    EACH (change, comparison->changes)
        if (change->report == report && is_drawn(change))
            extent_add(&extent, change->percent);
    const amount reach = REACH * MAX(extent.most, -extent.least);
    EACH (change, comparison->changes)
        if (change->report == report && is_drawn(change) && change->has_interval) {
            extent_add(&extent, MAX(change->interval.low, -reach));
            extent_add(&extent, MIN(change->interval.high, reach));
        }
    return axis_around(extent, 0);
}

static const char *draw_change(const struct page *page, const struct axis *axis,
                               const struct change *change)
{
    if (!is_drawn(change))
        return track_bar(page, "gap", 0, 100);
    const char *interval = "";
    if (change->has_interval)
        interval = arena_printf(
            page->arena, "%s%s%s",
            track_bar(page, "band", axis_place(axis, change->interval.low),
                      axis_place(axis, change->interval.high)),
            change->interval.low < axis->low ? "<text x=-6 y=50% dy=4>◂</text>" : "",
            change->interval.high > axis->high ? "<text x=100% dx=6 y=50% dy=4>▸</text>" : "");
    return arena_printf(page->arena, "%s<circle class=%s cx=%.2f%% cy=50%% r=4.5 />", interval,
                        change->direction == CHANGE_UNCLEAR ? "hollow" : "data",
                        axis_place(axis, change->percent));
}

static void write_chart(const struct page *page, const struct comparison *comparison, size_t report)
{
    struct arena *arena = page->arena;
    const struct axis axis = make_axis(comparison, report);
    const tick_list ticks = axis_ticks(arena, &axis);
    struct columns columns = {.alignment = "ll"};
    ARRAY(struct trimming) lines = {0};
    columns_add(page, &columns, INK_PLAIN, "event");
    columns_add(page, &columns, INK_PLAIN, "verdict");
    APPEND(arena, lines, (struct trimming){0, track_heading(page, &ticks, "change (%)")});
    size_t count = 0;
    EACH (change, comparison->changes) {
        const bool differs =
            change->direction == CHANGE_HIGHER || change->direction == CHANGE_LOWER;
        if (change->report != report || count++ >= MOST_DRAWN)
            continue;
        columns_add(page, &columns, INK_PLAIN, grid_name(arena, change_subject(change)));
        columns_add(
            page, &columns, differs ? INK_STRONG : INK_FAINT,
            change->obstacle
                ? "not compared"
                : arena_printf(arena, "%s %s", direction_name(change->direction),
                               change->has_percent ? change_percent(arena, change) : "(from 0)"));
        APPEND(arena, lines,
               (struct trimming){0, track_picture(page, &ticks, draw_change(page, &axis, change))});
    }
    if (!arena->failed)
        html_table(page, "Changes", &columns, lines.items);
    html_tell_of_limit(page, MOST_DRAWN, count, "change");
}

string_list html_changes(const struct page *page, const struct comparison *comparison)
{
    struct arena *arena = page->arena;
    const char *guide =
        html_textf(page, "A dot is a change, hollow if unclear, and a bar its 95%% interval. %s",
                   changes_legend(arena, comparison));
    string_list notes = {0};
    for (size_t report = 1; report < comparison->reports.count; report++) {
        struct section section = {page, arena_printf(arena, "changes-%zu", report + 1),
                                  arena_printf(arena, "#%zu against #1", report + 1),
                                  .guide = report == 1 ? guide : NULL};
        const struct columns columns = changes_columns(page, comparison, report, &section.notes);
        section_open(&section);
        write_chart(page, comparison, report);
        html_table(page, "Figures", &columns, NULL);
        section_close(&section);
        notes = report == 1 ? section.notes : notes;
    }
    return notes;
}
