/* The page's tree of processes, threads or commands. */
#include "format/html/parts.h"
#include "format/html/plot.h"
#include "format/parts/tree.h"

enum { MOST_TASKS = 60 };

void html_tasks(const struct page *page, const struct report *report)
{
    struct arena *arena = page->arena;
    const struct family family = family_of(arena, &report->counts, MOST_TASKS);
    struct trimming *trimmings = NEW(arena, struct trimming, family.branches.count + 1);
    if (!family.columns.count || !trimmings)
        return;
    struct section section = {page, "tasks", .heading = "Who did the work"};
    const struct columns columns = tree_columns(page, &family, &section.notes);
    const struct axis axis = {0, 100, 25};
    const tick_list ticks = axis_ticks(arena, &axis);
    struct trimming *line = trimmings;
    if (family.weight > 0)
        line->picture = track_heading(
            page, &ticks,
            arena_printf(arena, "%% of %s", family.columns.items[family.leading].items->event));
    EACH (branch, family.branches) {
        const struct row *own = &branch->cells[family.leading];
        (++line)->indent = branch->depth;
        if (branch->depth)
            section.guide = "A solid bar is a task's own share, and an outline that of its tree.";
        if (!(family.weight > 0))
            continue;
        const double self = axis_place(&axis, 100 * branch->weight / family.weight);
        const double tree = axis_place(&axis, 100 * branch->with_heirs / family.weight);
        line->picture = track_picture(
            page, &ticks,
            arena_printf(arena, "%s%s", tree > self ? track_bar(page, "hollow", 0, tree) : "",
                         own->event && status_has_value(own->verdict.status)
                             ? track_bar(page, "data", 0, self)
                             : track_bar(page, "gap", 0, 100)));
    }
    section_open(&section);
    html_table(page, section.heading, &columns, trimmings);
    section_close(&section);
}
