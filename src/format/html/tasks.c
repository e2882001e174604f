/* The page's tree of processes, threads or commands. */
#include "format/html/parts.h"
#include "format/html/plot.h"
#include "format/parts/tree.h"

enum { MOST_TASKS = 60 };

void html_tasks(const struct writer *writer, const struct report *report)
{
    struct arena *arena = writer->arena;
    const struct task_tree tree = task_tree_build(arena, &report->counts, MOST_TASKS);
    struct trimming *trimmings = NEW(arena, struct trimming, tree.nodes.count + 1);
    if (!tree.columns.count || !trimmings)
        return;
    struct section section = {writer, "tasks", .heading = "Who did the work"};
    const struct columns columns = tree_columns(writer, &tree, &section.notes);
    const struct axis axis = {0, 100, 25};
    const tick_list ticks = axis_ticks(arena, &axis);
    struct trimming *line = trimmings;
    if (tree.weight > 0)
        line->picture = track_heading(
            writer, &ticks,
            arena_printf(arena, "%% of %s", tree.columns.items[tree.leading].items->event));
    EACH (node, tree.nodes) {
        const struct row *own = &node->cells[tree.leading];
        (++line)->indent = node->depth;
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
    html_table(writer, section.heading, &columns, trimmings);
    section_close(&section);
}
