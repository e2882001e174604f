/* The collector of --regions: rows for the parts of a command that it marks with libctrstat. */
#include <sys/socket.h>

#include "run/collector.h"
#include "run/regions/call_paths.h"
#include "run/regions/markers.h"
#include "run/regions/region_rows.h"
#include "run/regions/task_watch.h"

static const struct count_status not_of_thread = {
    .code = STATUS_UNSUPPORTED,
    .reason = "a region is a part of one thread's work, and this is known only for a whole "
              "socket. --regions=process counts it while a region is open"};
static const struct count_status not_of_region = {
    .code = STATUS_UNSUPPORTED,
    .reason =
        "this is known only for the whole command. For a region's CPU time, count task-clock"};
static const struct count_status no_peak_of_region = {
    .code = STATUS_UNSUPPORTED,
    .reason = "this is known only for the whole command. For the memory that a region first "
              "touches, count page-faults"};
static const struct count_status not_entered = {
    .code = STATUS_NOT_COUNTED,
    .reason = "the region was not entered in this event's pass, or the pass was not run"};

struct regions {
    struct collector collector;
    struct shm_server server;
    struct count_status *absences; /* for each slot: its status where a region has no count */
    struct count_status *yielded;  /* for each slot: as yield_to_regions() set it */
    struct preload_watch preload_watch;
    file_stamp_list files_without_marks;
    struct task_watch task_watch;
    region_pass_list passes;
};

static void note_record(void *context, const struct sideband_record *record)
{
    struct regions *regions = context;
    task_watch_note(&regions->task_watch, record);
    if (regions->collector.how->markers)
        preload_watch_note(&regions->preload_watch, record);
}

static bool open_regions(struct collector *collector, struct workload *workload,
                         struct error *error)
{
    struct regions *regions = (struct regions *)collector;
    struct shm_server *server = &regions->server;
    if (!shm_server_open(server, error))
        return false;
    server->is_of_process = collector->how->regions == REGIONS_OF_PROCESS;
    collector->fd = server->listener;
    struct detach_watch *execs = &collector->counting->watch;
    execs->observer = (struct record_observer){note_record, regions};
    regions->task_watch = (struct task_watch){.execs = execs};
    regions->preload_watch = preload_watch_new(execs);
    if (!collector->how->markers)
        return true;
    workload->variables =
        markers_variables(workload->arena, &workload->variables, collector->how->markers_library);
    return arena_ok(workload->arena, error);
}

static void poll_regions(struct collector *collector)
{
    struct shm_server *server = &((struct regions *)collector)->server;
    shm_server_answer(server);
    collector->fd = server->listener;
}

/* Why a region would have no value in a slot. */
static struct count_status absence_of(const struct plan *plan, size_t slot)
{
    if (slot < plan->counter_slots)
        return not_entered;
    const size_t clock = (slot - plan->counter_slots) % TOOL_CLOCKS;
    if (clock == TOOL_ELAPSED)
        return not_entered;
    return clock == TOOL_MAX_RSS ? no_peak_of_region : not_of_region;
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
        regions->absences[slot] = absence_of(plan, slot);
    const bool is_of_process = regions->server.is_of_process;
    EACH (group, plan->groups)
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++)
            if (!regions_can_count(group, is_of_process))
                regions->absences[slot] =
                    regions_can_count(group, true) ? not_of_thread : not_of_region;
            else if (plan_pass_of(plan, group) == counters->set && counters->slots[slot].fd < 0)
                regions->absences[slot] = counters->slots[slot].status;
    return shm_server_fill(&regions->server, arena, counters, collector->aggregation, error) &&
           yield_to_regions(counters, &job->machine, workload->pid, is_of_process, regions->yielded,
                            error);
}

/* The regions' watchpoints are on the same addresses as the command's; see job/symbol_check.h. */
static const struct count_status *find_doubts(struct arena *arena, const struct counters *counters)
{
    struct count_status *doubts =
        NEW(arena, struct count_status, plan_snapshot_size(counters->plan));
    for (size_t slot = 0; doubts && slot < counters->plan->counter_slots; slot++)
        if (counters->slots[slot].status.cause == CAUSE_OTHER_ADDRESS)
            doubts[slot] = counters->slots[slot].status;
    return doubts;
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
    struct region_pass collected = shm_collect(arena, &regions->server, regions->passes.count);
    if (is_outlived)
        collected.status = status_weaker(collected.status, outlived);
    if (collector->how->markers)
        collected.status =
            status_weaker(collected.status, preload_watch_status(&regions->preload_watch, arena,
                                                                 &regions->files_without_marks));
    collected.status = status_weaker(collected.status, task_watch_status(&regions->task_watch));
    EACH (record, collected.records)
        (*record)->process_threads =
            task_watch_threads_of(&regions->task_watch, (*record)->shared->identity.pid);
    shm_server_close(&regions->server);
    collected.server = regions->server;
    collected.doubts = find_doubts(arena, &collector->counting->counters);
    APPEND(arena, regions->passes, collected);
    return arena_ok(arena, error);
}

static void close_regions(struct collector *collector)
{
    shm_server_close(&((struct regions *)collector)->server);
}

static void warn_of_overlap(struct arena *arena, const struct region_record *record,
                            bool is_of_process, struct report *report)
{
    report_warn(
        arena, report,
        arena_printf(arena,
                     "the region '%s' ended while one that began within it was open, so the "
                     "regions are listed with no tree and no self counts%s",
                     record_name(record),
                     is_of_process ? ". Each has all that the process did while it was open, "
                                     "including the work of threads in other regions"
                                   : ""));
}

static void report_regions(struct collector *collector, const struct reading *snapshot,
                           struct report *report)
{
    const struct regions *regions = (struct regions *)collector;
    const struct job *job = collector->counting->job;
    struct arena *arena = job->machine.arena;
    (void)snapshot;
    record_list records = {0};
    EACH (pass, regions->passes)
        EACH (record, pass->records)
            APPEND(arena, records, *record);
    if (!records.count)
        report_warn(arena, report, markers_explain_no_region(arena, collector->how));
    EACH (pass, regions->passes) {
        EACH (warning, pass->warnings)
            report_warn(arena, report, *warning);
        if (pass->status.reason)
            report_warn(arena, report, pass->status.reason);
    }
    struct region_record **overlapped = FIND(record, records, (*record)->shared->overlapped);
    if (overlapped)
        warn_of_overlap(arena, *overlapped, regions->server.is_of_process, report);
    if (!records.count || !call_paths_assign(arena, &regions->passes, &records, overlapped != NULL))
        return;
    const struct region_source source = {.plan = job->plan,
                                         .aggregation = collector->aggregation,
                                         .passes = &regions->passes,
                                         .absences = regions->absences,
                                         .by_thread = collector->how->regions_by_thread};
    region_rows_split(arena, &source, &records, report);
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
