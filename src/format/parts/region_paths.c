/* Tabulates the tree of regions: a line for each call path, with its times and counts. */
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/parts/counts.h"
#include "format/parts/regions.h"
#include "print/shorten.h"
#include "result/ranks.h"

enum { MOST_INDENTS = 6, HOST_WIDTH = 20 };

/* The columns of one event. */
struct event_columns {
    bool has_self;
    const char *note; /* the one that all its regions have, which its heading marks; or NULL */
};

struct path_table {
    const struct region_view *view;
    const struct writer *writer;
    struct region_table table;
    struct event_columns *events;
    bool has_ranks;
    bool counts_ranks;                /* some path was not taken in all of them */
    char rails[2 * MOST_INDENTS + 1]; /* "| " for each ancestor that has more siblings to come */
};

static void add_cell(struct path_table *self, enum color color, const char *text)
{
    columns_add(self->writer, &self->table.columns, color, text);
}

static bool notes_match(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static struct event_columns survey_event(const struct region_view *view, size_t event)
{
    const struct row *first = view->tree.events.items[event];
    struct event_columns columns = {.note = region_note(first)};
    EACH (node, view->tree.nodes) {
        const struct row *row = node->region->rows[event];
        columns.has_self |= node->paths[event] && node->paths[event]->self.is_known;
        if (!row || !notes_match(columns.note, region_note(row)) ||
            notes_match(columns.note, region_shared_note(view, node->region)))
            columns.note = NULL;
    }
    columns.has_self &= !first->is_metric && FIND(node, view->tree.nodes, node->depth);
    return columns;
}

/* A node that is too deep to indent any further shows its depth as a number. */
static const char *branch_text(struct path_table *self, const struct region_node *node)
{
    struct arena *arena = self->writer->arena;
    if (!node->depth)
        return "";
    const int width = 2 * (int)MIN(node->depth, (size_t)MOST_INDENTS) - 2;
    const char *joint = node->is_last ? "`-" : "|-";
    if (node->depth > MOST_INDENTS)
        joint = arena_printf(arena, "+%zu ", node->depth);
    self->rails[width] = node->is_last ? ' ' : '|';
    self->rails[width + 1] = ' ';
    return arena_printf(arena, "%.*s%s", width, self->rails, joint);
}

static void add_name(struct path_table *self, const struct region_node *node)
{
    struct arena *arena = self->writer->arena;
    const char *marks =
        notes_mark(arena, self->view->notes, region_shared_note(self->view, node->region));
    region_table_add_line(
        self->writer, &self->table, COLOR_PLAIN,
        arena_printf(arena, "%s%s", node->lacks_parent ? ".../" : "", node->region->name),
        (struct line_label){branch_text(self, node), marks, node->depth});
}

value_t region_share(const struct region_view *view, const struct region_node *node)
{
    return view->run_ns > 0 ? 100 * node->path->elapsed_ns / view->run_ns : -1;
}

static void add_time_columns(struct path_table *self)
{
    const struct writer *writer = self->writer;
    struct region_table *table = &self->table;
    const bool is_of_process = self->view->tree.nodes.items->region->calls->is_of_process;
    region_table_add_column(writer, table, 'r', "", "calls");
    region_table_add_column(writer, table, 'r', "", is_of_process ? "" : "threads");
    region_table_add_column(writer, table, 'r', "", "elapsed");
    region_table_add_column(writer, table, 'r', "", self->view->run_ns > 0 ? "of run" : "");
    if (!self->has_ranks)
        return;
    const char *noun = ranks_noun(self->view->report);
    const bool are_in_all =
        !FIND(node, self->view->tree.nodes,
              node->path->elapsed_over_ranks &&
                  node->path->elapsed_over_ranks->n != self->view->report->runs.count);
    self->counts_ranks = !are_in_all;
    region_table_add_column(writer, table, 'r', "",
                            are_in_all ? "" : arena_printf(writer->arena, "%ss", noun));
    region_table_add_column(writer, table, 'r', "", "imbalance");
    region_table_add_column(writer, table, 'l', NULL, "slowest");
}

static void add_ranks(struct path_table *self, const struct over_ranks *over)
{
    struct arena *arena = self->writer->arena;
    const bool has_several = over && over->n > 1;
    add_cell(self, COLOR_PLAIN,
             over && self->counts_ranks ? region_count_text(arena, over->n) : NULL);
    add_cell(self, COLOR_PLAIN,
             has_several ? region_percent_text(arena, over_ranks_imbalance(over)) : NULL);
    struct scope slowest = over ? over->max_at : (struct scope){0};
    if (scope_has(&slowest, SCOPE_RANK))
        slowest.keys = 1U << SCOPE_RANK;
    const bool is_tie = has_several && over->max <= over->min;
    add_cell(self, COLOR_PLAIN,
             is_tie ? NULL : function_name_fit(arena, counts_scope(arena, &slowest), HOST_WIDTH));
}

/* A path does not say which of its region's threads took it, unless it is the only one. */
static const char *threads_text(struct arena *arena, const struct region_node *node)
{
    const struct calls *calls = node->region->calls;
    const struct over_ranks *over = node->path->elapsed_over_ranks;
    const value_t least = over ? over->n : 1;
    const value_t most = MIN(calls->threads, MAX(node->path->calls, least));
    if (calls->paths.count == 1)
        return region_count_text(arena, calls->threads);
    return arena_printf(arena, "%s%s", most > least ? "<=" : "", region_count_text(arena, most));
}

static void add_times(struct path_table *self, const struct region_node *node)
{
    struct arena *arena = self->writer->arena;
    const struct calls *calls = node->region->calls;
    const value_t share = region_share(self->view, node);
    add_cell(self, COLOR_PLAIN, region_count_text(arena, node->path->calls));
    add_cell(self, COLOR_PLAIN,
             calls->is_of_process || calls->threads == 0 ? NULL : threads_text(arena, node));
    add_cell(self, COLOR_PLAIN, region_time_text(arena, node->path->elapsed_ns));
    add_cell(self, COLOR_PLAIN, share >= 0 ? region_percent_text(arena, share) : NULL);
    if (self->has_ranks)
        add_ranks(self, node->path->elapsed_over_ranks);
}

static void add_event_columns(struct path_table *self, size_t event)
{
    const struct writer *writer = self->writer;
    const struct row *first = self->view->tree.events.items[event];
    const struct event_columns *columns = &self->events[event];
    const char *title = arena_printf(writer->arena, "%s%s", region_event_text(writer->arena, first),
                                     notes_mark(writer->arena, self->view->notes, columns->note));
    region_table_add_column(writer, &self->table, 'r', title,
                            row_adds_up(first) ? "total" : "value");
    region_table_add_column(writer, &self->table, 'r', NULL, columns->has_self ? "self" : "");
    region_table_add_column(writer, &self->table, 'l', NULL, "");
}

static void add_value(struct path_table *self, const struct row *row, enum color color,
                      struct optional_value value)
{
    if (value.is_known || !status_has_value(row->status.code))
        add_marked_number(self->writer, &self->table.columns, row->status.code, color,
                          region_figure_text(self->writer->arena, row, value.value));
    else
        add_cell(self, COLOR_FAINT, "-");
}

static void add_counts(struct path_table *self, const struct region_node *node, size_t event)
{
    static const struct call_path unknown;
    static const struct row hidden;
    struct arena *arena = self->writer->arena;
    const struct row *row = node->region->rows[event] ? node->region->rows[event] : &hidden;
    const struct call_path *path = node->paths[event] ? node->paths[event] : &unknown;
    add_value(self, row, COLOR_STRONG, path->total);
    if (self->events[event].has_self && status_has_value(row->status.code))
        add_value(self, row, COLOR_PLAIN, path->self);
    else
        add_cell(self, COLOR_PLAIN, NULL);
    const bool is_marked = self->events[event].note || region_shared_note(self->view, node->region);
    const char *reason = notes_mark(arena, self->view->notes, row->status.reason);
    const char *note = notes_mark(arena, self->view->notes, is_marked ? NULL : region_note(row));
    add_cell(self, COLOR_PLAIN, skip_space(arena_printf(arena, "%s%s", reason, note)));
}

static const char *caption_text(const struct path_table *self)
{
    const bool is_of_process = self->view->tree.nodes.items->region->calls->is_of_process;
    const char *whose =
        is_of_process ? "counting the whole process" : "each counting the threads that entered it";
    const char *text = arena_printf(self->writer->arena, "Regions in order of entry, %s", whose);
    if (!self->has_ranks)
        return text;
    return arena_printf(self->writer->arena,
                        "%s. Counts are sums over the %ss; elapsed times are the slowest one's",
                        text, ranks_noun(self->view->report));
}

struct region_table region_tree_table(const struct region_view *view, unsigned figures)
{
    const struct writer *writer = view->writer;
    const size_t events = figures & TREE_COUNTS ? view->tree.events.count : 0;
    struct path_table self = {view, writer, region_table_new(writer, "region"),
                              NEW(writer->arena, struct event_columns, events + 1),
                              .has_ranks = report_is_merged(view->report)};
    if (!self.events || !view->tree.nodes.count)
        return self.table;
    self.table.caption = caption_text(&self);
    if (figures & TREE_TIMES)
        add_time_columns(&self);
    for (size_t i = 0; i < events; i++) {
        self.events[i] = survey_event(view, i);
        if (view->has_value[i])
            add_event_columns(&self, i);
    }
    EACH (node, view->tree.nodes) {
        add_name(&self, node);
        if (figures & TREE_TIMES)
            add_times(&self, node);
        for (size_t i = 0; i < events; i++)
            if (view->has_value[i])
                add_counts(&self, node, i);
    }
    return self.table;
}

const char *region_absences(const struct region_view *view)
{
    struct arena *arena = view->writer->arena;
    string_list names = {0};
    for (size_t i = 0; view->tree.nodes.count && i < view->tree.events.count; i++) {
        if (view->has_value[i])
            continue;
        string_list marks = {0};
        EACH (region, view->tree.regions)
            if (region->rows[i])
                list_add_once(arena, &marks, region_marks(view, region->rows[i]));
        const char *name =
            function_name_fit(arena, view->tree.events.items[i]->event, LINE_WIDTH - 4);
        APPEND(arena, names, arena_printf(arena, "%s%s", name, list_join(arena, marks, "")));
    }
    return names.count
               ? arena_printf(arena, "No region has a value for %s", list_join(arena, names, ", "))
               : NULL;
}
