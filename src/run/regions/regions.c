/* The collector of --regions: rows for the parts of a command that it marks with libctrstat. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/text.h"
#include "result/split.h"
#include "run/collector.h"
#include "run/regions/regions.h"

static const struct count_status not_of_thread = {
    .code = STATUS_UNSUPPORTED,
    .reason = "a region is a part of one thread's work, and this is known only for a whole "
              "socket or command. For CPU time, count task-clock"};
static const struct count_status not_entered = {
    .code = STATUS_NOT_COUNTED,
    .reason = "the region was not entered in this event's pass, or the pass was not run"};
static const char none_entered[] = "--regions: the command entered no region. It must call "
                                   "ctr_region_begin(), and a container must "
                                   "pass on the variable " REGIONS_VARIABLE;

struct region_pass {
    struct shm_server server; /* closed, and kept for the layout of its records */
    struct region_totals collected;
};

struct regions {
    struct collector collector;
    struct shm_server server;
    struct count_status *absences; /* for each slot: its status where a region has no count */
    struct count_status *yielded;  /* for each slot: as yield_to_regions() set it */
    ARRAY(struct region_pass) passes;
};

static bool open_regions(struct collector *collector, struct workload *workload,
                         struct error *error)
{
    struct shm_server *server = &((struct regions *)collector)->server;
    (void)workload;
    if (!shm_server_open(server, error))
        return false;
    collector->fd = server->listener;
    return true;
}

static void poll_regions(struct collector *collector)
{
    struct shm_server *server = &((struct regions *)collector)->server;
    shm_server_answer(server);
    collector->fd = server->listener;
}

static bool start_regions(struct collector *collector, const struct workload *workload,
                          struct error *error)
{
    struct regions *regions = (struct regions *)collector;
    struct counters *counters = &collector->counting->counters;
    struct job *job = collector->counting->job;
    struct arena *arena = job->machine.arena;
    const struct plan *plan = job->plan;
    const size_t slots = plan_snapshot_size(plan);
    if (!regions->absences)
        regions->absences = NEW(arena, struct count_status, slots);
    regions->yielded = NEW(arena, struct count_status, slots);
    if (!regions->absences || !regions->yielded)
        return fail_memory(error);

    for (size_t slot = 0; counters->set == 0 && slot < slots; slot++)
        regions->absences[slot] =
            slot < plan->counter_slots || (slot - plan->counter_slots) % TOOL_CLOCKS == TOOL_ELAPSED
                ? not_entered
                : not_of_thread;
    EACH (group, plan->groups)
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++)
            if (!plan_counts_tasks(group))
                regions->absences[slot] = not_of_thread;
            else if (plan_pass_of(plan, group) == counters->set && counters->slots[slot].fd < 0)
                regions->absences[slot] = counters->slots[slot].status;
    return shm_server_fill(&regions->server, arena, counters, collector->aggregation, error) &&
           yield_to_regions(counters, &job->machine, workload->pid, regions->yielded, error);
}

static bool finish_regions(struct collector *collector, const struct workload *workload,
                           struct error *error)
{
    static const struct count_status outlived = {
        .code = STATUS_PARTIAL,
        .reason = "calls may be missing: a descendant was still running "
                  "when the command ended. " WAIT_ALL_ADVICE};
    struct regions *regions = (struct regions *)collector;
    const struct job *job = collector->counting->job;
    struct arena *arena = job->machine.arena;
    for (size_t slot = 0; slot < job->plan->counter_slots; slot++)
        if (regions->yielded[slot].reason)
            collector->counting->snapshot[slot] =
                (struct reading){.status = regions->yielded[slot]};
    const bool is_outlived = workload_survivor(workload);
    /* A process that gave up waiting has left its connection in the queue. */
    for (int left = SOMAXCONN; left > 0 && shm_server_answer(&regions->server); left--)
        ;
    struct region_totals collected = shm_collect(arena, &regions->server);
    if (is_outlived)
        collected.status = status_weaker(collected.status, outlived);
    shm_server_close(&regions->server);
    APPEND(arena, regions->passes, (struct region_pass){regions->server, collected});
    return arena_ok(arena, error);
}

static void close_regions(struct collector *collector)
{
    shm_server_close(&((struct regions *)collector)->server);
}

/* The names of the regions that any pass entered, in order. */
static string_list names_of(struct arena *arena, const struct regions *regions)
{
    string_list names = {0};
    EACH (pass, regions->passes)
        EACH (total, pass->collected.totals)
            APPEND(arena, names, total->name);
    SORT(names, list_natural_order);
    string_list distinct = {0};
    EACH (name, names)
        if (name == names.items || strcmp(*name, name[-1]) != 0)
            APPEND(arena, distinct, *name);
    return distinct;
}

_Static_assert(offsetof(struct region_total, name) == 0,
               "totals are searched as if they were names");

static const struct region_total *find_total(const struct region_pass *pass, const char *name)
{
    const struct region_totals *collected = &pass->collected;
    return collected->totals.count
               ? bsearch(&name, collected->totals.items, collected->totals.count,
                         sizeof *collected->totals.items, list_natural_order)
               : NULL;
}

static struct count_status status_of_calls(struct arena *arena, const struct region_total *total)
{
    const enum status status = total->calls ? STATUS_PARTIAL : STATUS_NOT_COUNTED;
    if (total->open)
        return status_new(status,
                          arena_printf(arena,
                                       "the region '%s' was left open in %" PRIu64
                                       " thread%s, and only finished calls are counted",
                                       total->name, total->open, total->open == 1 ? "" : "s"));
    if (total->was_refused)
        return status_new(status, "calls that were nested too deep are not counted");
    return total->calls ? (struct count_status){0}
                        : status_new(status, "no call of the region was finished");
}

static const char *explain_errno(int cause)
{
    if (cause == EMFILE)
        return "each thread needs a descriptor for each event. Raise 'ulimit -n'";
    if (cause == ENOSPC || cause == EBUSY)
        return "the hardware's were all in use";
    if (cause == EACCES || cause == EPERM)
        return "it has less privilege than ctrstat. Try --all-user";
    return cause == EBADF ? "the program closed its descriptor" : strerror(cause);
}

static struct count_status status_of_counter(struct arena *arena, const struct region_total *total,
                                             size_t counter)
{
    if (!(total->missing >> counter & 1))
        return (struct count_status){0};
    const char *why = explain_errno(total->cause);
    if (total->present >> counter & 1)
        return status_new(
            STATUS_PARTIAL,
            arena_printf(arena,
                         "a lower bound: some threads could not open or read their own counter: %s",
                         why));
    return status_new(
        total->cause == EACCES || total->cause == EPERM ? STATUS_DENIED : STATUS_NOT_COUNTED,
        arena_printf(arena, "the thread could not open or read its own counter: %s", why));
}

static void fill_snapshot(struct arena *arena, const struct region_pass *pass,
                          const struct region_total *total, struct reading *snapshot)
{
    const struct count_status status =
        status_weaker(status_of_calls(arena, total), pass->collected.status);
    for (size_t i = 0; i < pass->server.counter_count; i++) {
        const struct shm_column *column = &total->columns[i];
        snapshot[pass->server.slots[i]] =
            (struct reading){.value = column->value,
                             .enabled_ns = column->enabled_ns,
                             .running_ns = column->enabled_ns - column->waited_ns,
                             .status = status_weaker(status, status_of_counter(arena, total, i))};
    }
}

static struct calls calls_of(const struct region_total *total, struct per_call_source source)
{
    struct calls calls = {.finished = total->calls, .open = total->open};
    if (source.column == NOWHERE)
        return calls;
    const struct running_stats each = total->columns[source.column].per_call;
    const double scale = source.scale;
    calls.each = (struct running_stats){each.count, each.mean * scale, each.squares * scale * scale,
                                        each.min * scale, each.max * scale};
    return calls;
}

/* Adds the per-call statistics to a region's rows, and each row to the run of its pass. */
static void complete_rows(const struct regions *regions, const struct split *split, size_t part,
                          const char *name)
{
    struct arena *arena = regions->collector.counting->job->machine.arena;
    struct report *report = split->report;
    const size_t count = split->aggregation->row_specs.count;
    struct calls *calls = NEW(arena, struct calls, count);
    for (size_t i = 0; calls && i < count; i++) {
        const size_t pass = (size_t)split->aggregation->row_specs.items[i].pass;
        struct row *row = split_row(split, i, part);
        row->calls = &calls[i];
        if (pass >= regions->passes.count || pass >= report->runs.count)
            continue;
        const struct region_total *total = find_total(&regions->passes.items[pass], name);
        if (total)
            calls[i] = calls_of(total, regions->passes.items[pass].server.sources[i]);
        if (report->passes > 1)
            APPEND(arena, report->runs.items[pass].counts, *row);
    }
}

static void split_by_region(const struct regions *regions, const string_list *names,
                            struct report *report)
{
    const struct job *job = regions->collector.counting->job;
    struct arena *arena = job->machine.arena;
    const size_t slots = plan_snapshot_size(job->plan);
    struct reading *snapshot = NEW(arena, struct reading, slots);
    struct split split;
    if (!split_init(&split, arena, regions->collector.aggregation, report, names->count))
        return;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        for (size_t slot = 0; slot < slots; slot++)
            snapshot[slot] = (struct reading){.status = regions->absences[slot]};
        EACH (pass, regions->passes) {
            const struct region_total *total = find_total(pass, name);
            if (total)
                fill_snapshot(arena, pass, total, snapshot);
        }
        struct part part = {.snapshot = snapshot};
        scope_set_text(&part.scope, SCOPE_REGION, name);
        split_set_part(&split, i, &part);
        complete_rows(regions, &split, i, name);
    }
    split_finish(&split, WHOLE_BEFORE_PARTS);
}

static void report_regions(struct collector *collector, const struct reading *snapshot,
                           struct report *report)
{
    const struct regions *regions = (struct regions *)collector;
    struct arena *arena = collector->counting->job->machine.arena;
    (void)snapshot;
    const string_list names = names_of(arena, regions);
    if (names.count)
        split_by_region(regions, &names, report);
    else
        report_warn(arena, report, none_entered);
    EACH (pass, regions->passes) {
        EACH (warning, pass->collected.warnings)
            report_warn(arena, report, *warning);
        if (pass->collected.status.reason)
            report_warn(arena, report, pass->collected.status.reason);
        const size_t most = report->warnings.count + 10; /* each row also has its own reason */
        EACH (total, pass->collected.totals)
            if (total->open && report->warnings.count < most)
                report_warn(arena, report, status_of_calls(arena, total).reason);
    }
}

const struct collector_ops region_collector = {
    .size = sizeof(struct regions),
    .open = open_regions,
    .start = start_regions,
    .poll = poll_regions,
    .finish = finish_regions,
    .close = close_regions,
    .report = report_regions,
};
