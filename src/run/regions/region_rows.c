#include "run/regions/region_rows.h"

#include <stdlib.h>
#include <string.h>

#include "result/split.h"
#include "run/regions/call_paths.h"
#include "run/regions/totals.h"

enum { MOST_OPEN_WARNINGS = 10 }; /* each row also has its own reason */

struct splitter {
    struct arena *arena;
    const struct region_source *source;
    struct region_total *totals; /* for each pass, of the records at hand */
    struct reading *snapshot;
    struct row *rows; /* room for one part's */
    struct split split;
    size_t open_warnings;
};

typedef int record_order(const void *a, const void *b);
typedef ARRAY(record_list) record_groups;

static const struct region_record *record_at(const void *entry)
{
    return *(struct region_record *const *)entry;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(record_name(record_at(a)), record_name(record_at(b)));
}

static int by_path(const void *a, const void *b)
{
    return ORDER(record_at(a)->path->order, record_at(b)->path->order);
}

static struct scope thread_scope(const struct region_record *record)
{
    struct scope scope = {0};
    scope_set_text(&scope, SCOPE_COMM, record->usage->thread_name);
    scope_set_number(&scope, SCOPE_PID, record->shared->identity.pid);
    scope_set_number(&scope, SCOPE_TID, record->shared->identity.tid);
    scope_set_text(&scope, SCOPE_REGION, record_name(record));
    return scope;
}

static int by_thread_scope(const void *a, const void *b)
{
    const struct scope first = thread_scope(record_at(a));
    const struct scope second = thread_scope(record_at(b));
    return scope_compare(&first, &second);
}

/* Sorts the records, and gives the runs of those that are equal. */
static record_groups group_records(struct arena *arena, const record_list *records,
                                   record_order *order)
{
    record_groups groups = {0};
    SORT(*records, order);
    for (size_t first = 0, end = 0; first < records->count; first = end) {
        while (end < records->count && order(&records->items[first], &records->items[end]) == 0)
            end++;
        APPEND(arena, groups, (record_list){&records->items[first], end - first, end - first});
    }
    return groups;
}

enum counts_wanted { TOTAL_COUNTS, SELF_COUNTS };

static void fill_snapshot(const struct splitter *self, enum counts_wanted wanted)
{
    const struct region_source *source = self->source;
    for (size_t slot = 0; slot < plan_snapshot_size(source->plan); slot++)
        self->snapshot[slot] = (struct reading){.status = source->absences[slot]};
    for (size_t pass = 0; pass < source->passes->count; pass++) {
        const struct region_total *total = &self->totals[pass];
        if (total->name && !(wanted == SELF_COUNTS && total->lacks_self))
            region_total_fill(self->arena, &source->passes->items[pass], total,
                              wanted == SELF_COUNTS ? total->self : total->columns, self->snapshot);
    }
}

static void add_up(const struct splitter *self, const record_list *records)
{
    if (!region_totals_add_up(self->source->passes, records, self->totals))
        arena_fail(self->arena);
    fill_snapshot(self, TOTAL_COUNTS);
}

/* The total of the pass that the row is counted in, or NULL if that pass has no calls for it. */
static const struct region_total *total_for_row(const struct splitter *self, size_t row)
{
    const size_t pass = (size_t)self->source->aggregation->row_specs.items[row].pass;
    return pass < self->source->passes->count && self->totals[pass].name ? &self->totals[pass]
                                                                         : NULL;
}

static struct optional_value value_of(const struct row *row)
{
    const bool is_known = status_has_value(row->status.code);
    return (struct optional_value){is_known, is_known ? row->value : 0};
}

static struct running_stats per_call_of(const struct region_total *total,
                                        struct per_call_source source)
{
    if (source.column == NOWHERE)
        return (struct running_stats){0};
    const struct running_stats each = total->columns[source.column].per_call;
    const double scale = source.scale;
    return (struct running_stats){each.count, each.mean * scale, each.squares * scale * scale,
                                  each.min * scale, each.max * scale};
}

static bool row_needs_slot(const struct row_spec *row_spec, size_t wanted)
{
    for (size_t i = 0; i < row_spec->sum_count; i++)
        if (FIND(slot, row_spec->sums[i].slots, *slot == wanted))
            return true;
    return false;
}

/* Works out each formula over duration_time again, with the elapsed time in place of the sum. */
static void add_rates_together(const struct splitter *self, struct calls *calls)
{
    const struct aggregation *aggregation = self->source->aggregation;
    for (int pass = 0; pass < (int)self->source->passes->count; pass++) {
        struct reading *clock =
            &self->snapshot[plan_clock_slot(self->source->plan, pass, TOOL_ELAPSED)];
        clock->value = clock->enabled_ns = clock->running_ns = self->totals[pass].elapsed_ns;
    }
    aggregate_rows(aggregation, NULL, self->snapshot, self->rows);
    for (size_t i = 0; i < aggregation->row_specs.count; i++) {
        const struct row_spec *row_spec = &aggregation->row_specs.items[i];
        for (int pass = 0; pass <= row_spec->pass; pass++)
            if (row_needs_slot(row_spec, plan_clock_slot(self->source->plan, pass, TOOL_ELAPSED)))
                calls[i].together = value_of(&self->rows[i]);
    }
}

/* Makes the rows of a part from its records, and gives their calls; or NULL for lack of memory. */
static struct calls *set_part(const struct splitter *self, size_t index, struct scope scope,
                              const record_list *records)
{
    const struct aggregation *aggregation = self->source->aggregation;
    struct calls *calls = NEW(self->arena, struct calls, aggregation->row_specs.count);
    if (!calls)
        return NULL;
    add_up(self, records);
    const struct part part = {.scope = scope,
                              .snapshot = self->snapshot,
                              .elapsed_ns = self->totals[records->items[0]->pass].elapsed_ns};
    split_set_part(&self->split, index, &part);
    for (size_t i = 0; i < aggregation->row_specs.count; i++) {
        split_row(&self->split, i, index)->calls = &calls[i];
        calls[i].is_of_process = self->source->passes->items[0].server.is_of_process;
        const struct region_total *total = total_for_row(self, i);
        if (!total)
            continue;
        const struct shm_server *server = &self->source->passes->items[total - self->totals].server;
        calls[i].finished = total->calls;
        calls[i].open = total->open;
        calls[i].each = per_call_of(total, server->sources[i]);
        calls[i].threads = total->threads;
        calls[i].elapsed_ns = total->elapsed_ns;
    }
    return calls;
}

/* Less than 1% may come only from reading the process's clock after the thread's. */
static struct other_threads other_threads_of(const struct region_total *total)
{
    if (!total || total->other_threads_cpu_ns <= total->process_cpu_ns / 100)
        return (struct other_threads){0};
    const uint64_t thousandths = total->other_threads_cpu_ns * 1000 / total->process_cpu_ns;
    return (struct other_threads){total->other_threads_cpu_ns, (value_t)thousandths / 1000,
                                  total->process_threads};
}

/* Says whose work a row has, where a reader would take it for another's; or gives NULL. */
static const char *scope_note(const struct row *row, const struct region_total *total)
{
    if (!total || !status_has_value(row->status.code))
        return NULL;
    if (row->is_socket_wide)
        return "the count of whole sockets while the region was open, with all else that ran there";
    if (!other_threads_matter(row->calls->others))
        return NULL;
    if (total->threads == total->processes)
        return "only one thread's count: other threads did part of the process's work and never "
               "entered the region. --regions=process counts them too";
    return "only the count of the threads that entered the region: others did part of the "
           "process's work. --regions=process counts them too";
}

static void add_path(const struct splitter *self, const record_list *records, struct calls *calls)
{
    const struct aggregation *aggregation = self->source->aggregation;
    const struct path_node *node = records->items[0]->path;
    add_up(self, records);
    aggregate_rows(aggregation, NULL, self->snapshot, self->rows);
    for (size_t i = 0; i < aggregation->row_specs.count; i++) {
        const struct region_total *total = total_for_row(self, i);
        APPEND(self->arena, calls[i].paths,
               (struct call_path){.inside = node->inside,
                                  .order = node->order,
                                  .calls = total ? total->calls : 0,
                                  .elapsed_ns = total ? total->elapsed_ns : 0,
                                  .total = value_of(&self->rows[i])});
    }
    fill_snapshot(self, SELF_COUNTS);
    aggregate_rows(aggregation, NULL, self->snapshot, self->rows);
    for (size_t i = 0; !self->arena->failed && i < aggregation->row_specs.count; i++)
        calls[i].paths.items[calls[i].paths.count - 1].self = value_of(&self->rows[i]);
}

static void warn_if_open(struct splitter *self)
{
    for (size_t pass = 0; pass < self->source->passes->count; pass++)
        if (self->totals[pass].open && self->open_warnings++ < MOST_OPEN_WARNINGS)
            report_warn(self->arena, self->split.report,
                        region_total_status(self->arena, &self->totals[pass]).reason);
}

static void add_region(struct splitter *self, size_t index, const record_list *records)
{
    const struct aggregation *aggregation = self->source->aggregation;
    struct report *report = self->split.report;
    struct scope scope = {0};
    scope_set_text(&scope, SCOPE_REGION, record_name(records->items[0]));
    struct calls *calls = set_part(self, index, scope, records);
    if (!calls)
        return;
    warn_if_open(self);
    add_rates_together(self, calls);
    for (size_t i = 0; i < aggregation->row_specs.count; i++) {
        struct row *row = split_row(&self->split, i, index);
        calls[i].others = other_threads_of(total_for_row(self, i));
        const char *note = scope_note(row, total_for_row(self, i));
        if (note)
            row_add_note(self->arena, row, note);
        const size_t pass = (size_t)aggregation->row_specs.items[i].pass;
        if (report->passes > 1 && pass < self->source->passes->count && pass < report->runs.count)
            APPEND(self->arena, report->runs.items[pass].counts, *row);
    }
    const record_groups paths = group_records(self->arena, records, by_path);
    EACH (path, paths)
        add_path(self, path, calls);
}

static void split_by_region(struct splitter *self, const record_list *records,
                            struct report *report)
{
    const record_groups regions = group_records(self->arena, records, by_name);
    if (!split_init(&self->split, self->arena, self->source->aggregation, report, regions.count))
        return;
    for (size_t i = 0; i < regions.count; i++)
        add_region(self, i, &regions.items[i]);
    split_finish(&self->split, WHOLE_BEFORE_PARTS);
}

/* The rows by region become the totals of those by thread. */
static void split_by_thread(struct splitter *self, const record_list *records, row_list whole,
                            struct report *report)
{
    const row_list by_region = report->counts;
    const record_groups threads = group_records(self->arena, records, by_thread_scope);
    if (!split_init(&self->split, self->arena, self->source->aggregation, report, threads.count))
        return;
    for (size_t i = 0; i < threads.count; i++)
        set_part(self, i, thread_scope(threads.items[i].items[0]), &threads.items[i]);
    if (self->arena->failed)
        return;
    for (size_t i = 0; i < whole.count; i++)
        self->split.stays_whole[i] =
            split_row(&self->split, i, 0)->status.code == STATUS_UNSUPPORTED;
    report->counts = whole;
    split_finish(&self->split, WHOLE_IN_TOTALS);
    report->totals = by_region;
}

void region_rows_split(struct arena *arena, const struct region_source *source,
                       const record_list *records, struct report *report)
{
    struct splitter self = {.arena = arena,
                            .source = source,
                            .totals = NEW(arena, struct region_total, source->passes->count),
                            .snapshot =
                                NEW(arena, struct reading, plan_snapshot_size(source->plan)),
                            .rows = NEW(arena, struct row, source->aggregation->row_specs.count)};
    const row_list whole = report->counts;
    split_by_region(&self, records, report);
    if (source->by_thread)
        split_by_thread(&self, records, whole, report);
}
