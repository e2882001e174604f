/* Tabulates the threads of a region: a line for each, and how evenly they shared the work. */
#include <inttypes.h>

#include "base/text.h"
#include "format/parts/regions.h"
#include "print/shorten.h"

enum { COMM_WIDTH = 24 };

struct thread_table {
    const struct region_view *view;
    const struct writer *writer;
    const struct region *region;
    struct region_table table;
    index_list events; /* those that have columns */
};

static void add_cell(struct thread_table *self, const char *text)
{
    columns_add(self->writer, &self->table.columns, COLOR_PLAIN, text);
}

static const char *thread_name(struct arena *arena, const struct region_thread *thread)
{
    const struct scope *scope = &thread->any->scope;
    const char *comm = scope_has(scope, SCOPE_COMM) ? scope->values[SCOPE_COMM].text : "thread";
    return arena_printf(arena, "%s %" PRId64, function_name_fit(arena, comm, COMM_WIDTH),
                        scope->values[SCOPE_TID].number);
}

static value_t elapsed_of(const struct region_thread *thread)
{
    return thread->any->calls->elapsed_ns;
}

static int slowest_first(const void *first, const void *second)
{
    const struct region_thread *a = *(const struct region_thread *const *)first;
    const struct region_thread *b = *(const struct region_thread *const *)second;
    const int order = ORDER(elapsed_of(b), elapsed_of(a));
    return order ? order : ORDER(a, b);
}

static void add_columns(struct thread_table *self)
{
    const struct writer *writer = self->writer;
    region_table_add_column(writer, &self->table, 'r', "", "calls");
    region_table_add_column(writer, &self->table, 'r', "", "elapsed");
    for (size_t i = 0; i < self->view->tree.events.count; i++) {
        const struct row *first = self->view->tree.events.items[i];
        if (!self->view->has_value[i] || !FIND(thread, self->region->threads, thread->rows[i]))
            continue;
        APPEND(writer->arena, self->events, i);
        region_table_add_column(writer, &self->table, 'r', region_event_text(writer->arena, first),
                                row_adds_up(first) ? "total" : "value");
        region_table_add_column(writer, &self->table, 'l', NULL, "");
    }
}

static void add_thread(struct thread_table *self, const struct region_thread *thread)
{
    struct arena *arena = self->writer->arena;
    region_table_add_line(self->writer, &self->table, COLOR_PLAIN, thread_name(arena, thread),
                          (struct line_label){0});
    add_cell(self, region_count_text(arena, thread->any->calls->finished));
    add_cell(self, region_time_text(arena, elapsed_of(thread)));
    EACH (event, self->events) {
        const struct row *row = thread->rows[*event];
        if (row)
            add_marked_number(self->writer, &self->table.columns, row->status.code, COLOR_PLAIN,
                              region_figure_text(arena, row, row->value));
        else
            add_cell(self, "-");
        add_cell(self,
                 row ? skip_space(notes_mark(arena, self->view->notes, row->status.reason)) : NULL);
    }
}

static void add_gap(struct thread_table *self, size_t count)
{
    struct arena *arena = self->writer->arena;
    const char *name = arena_printf(arena, "(%s more)", region_count_text(arena, count));
    region_table_add_line(self->writer, &self->table, COLOR_FAINT, name, (struct line_label){0});
    for (size_t i = 1; i < self->table.events.count; i++)
        add_cell(self, NULL);
}

/* An imbalance of estimates or of lower bounds is an estimate. */
static const char *imbalance_text(struct arena *arena, const struct box_stats *stats)
{
    struct count_status status;
    const value_t percent = box_stats_imbalance(stats, &status);
    if (!status_has_value(status.code))
        return NULL;
    return arena_printf(arena, "%s%s", status.code == STATUS_COUNTED ? "" : "~",
                        region_percent_text(arena, percent));
}

static const char *event_imbalance(const struct thread_table *self, size_t event)
{
    struct box_stats stats = {0};
    EACH (thread, self->region->threads) {
        if (!thread->rows[event] || !row_adds_up(thread->rows[event]))
            return NULL;
        box_stats_add(&stats, thread->rows[event]);
    }
    return imbalance_text(self->writer->arena, &stats);
}

static void add_imbalance(struct thread_table *self, const struct region_thread *slowest)
{
    struct arena *arena = self->writer->arena;
    struct box_stats times = {0};
    EACH (thread, self->region->threads)
        box_stats_add(&times, &(struct row){.value = elapsed_of(thread)});
    const char *imbalance = imbalance_text(arena, &times);
    region_table_add_line(self->writer, &self->table, COLOR_PLAIN, "imbalance",
                          (struct line_label){0});
    add_cell(self, NULL);
    add_cell(self, imbalance);
    EACH (event, self->events) {
        add_cell(self, event_imbalance(self, *event));
        add_cell(self, NULL);
    }
    if (imbalance)
        self->table.caption = arena_printf(arena, "the slowest is %s, %s above the mean",
                                           thread_name(arena, slowest), imbalance);
}

struct region_table region_threads_table(const struct region_view *view,
                                         const struct region *region, size_t most)
{
    const struct writer *writer = view->writer;
    const size_t count = region->threads.count;
    struct thread_table self = {view, writer, region, .table = region_table_new(writer, "thread")};
    ARRAY(const struct region_thread *) by_time = {0};
    EACH (thread, region->threads)
        APPEND(writer->arena, by_time, thread);
    if (!by_time.items || by_time.count < count)
        return self.table;
    SORT(by_time, slowest_first);
    self.table.name = region->name;
    add_columns(&self);
    const size_t slow_end = most - most / 4;
    for (size_t i = 0; i < count; i++) {
        if (count <= most)
            add_thread(&self, &region->threads.items[i]);
        else if (i < slow_end || i >= count - most / 4)
            add_thread(&self, by_time.items[i]);
        else if (i == slow_end)
            add_gap(&self, count - most);
    }
    /* A thread is missing if --cutoff hid all its rows, and it may have been the slowest. */
    if (count < region->calls->threads)
        self.table.caption = arena_printf(writer->arena, "%zu of %s", count,
                                          region_count_text(writer->arena, region->calls->threads));
    else if (count > 1)
        add_imbalance(&self, by_time.items[0]);
    else
        self.table.caption =
            arena_printf(writer->arena, "only %s", thread_name(writer->arena, by_time.items[0]));
    return self.table;
}
