/* The collector of --per-function on real counters, which samples the instruction pointer. */
#include "base/environment.h"
#include "counter/sample_rings.h"
#include "run/collector.h"
#include "run/functions/address_space.h"
#include "run/functions/function_rows.h"
#include "sys/process.h"

struct sampler {
    struct collector collector;
    struct profile profile;

    /* These last for one pass. */
    struct arena scratch;
    struct sample_rings rings;
    struct code_objects objects;
    struct address_spaces spaces;
    uint64_t tasks;
    bool lost_mappings;
};

static struct code_object *find_object(void *objects, const struct mapping *mapping,
                                       uint64_t time_ns)
{
    return code_object_of_mapping(objects, mapping, time_ns);
}

/*
 * A file server's files must be looked at while they are still mapped. Waking for each mapping can
 * add a sixth to a script of short commands, so it is done only where such files are likely.
 */
static bool may_run_remote_files(struct arena *arena, const struct workload *workload)
{
    if (!workload->argv)
        return false;
    const char *program = environment_find_command(arena, &workload->variables, *workload->argv);
    return !file_has_our_clock(".") || (program && !file_has_our_clock(program));
}

static bool start_sampler(struct collector *collector, const struct workload *workload,
                          struct error *error)
{
    struct sampler *self = (struct sampler *)collector;
    const struct counting *counting = collector->counting;
    const struct plan *plan = counting->job->plan;
    if (!self->profile.arena && !profile_init(&self->profile, counting->job->machine.arena, plan))
        return fail_memory(error);
    self->objects = (struct code_objects){&self->scratch, .columns = self->profile.columns.count,
                                          .start_ns = sys_await_file_clock()};
    self->spaces = (struct address_spaces){.objects = &self->objects};
    self->tasks = plan->tasks;
    self->lost_mappings = false;
    const struct object_finder finder = {find_object, &self->objects,
                                         may_run_remote_files(&self->scratch, workload)};
    if (!sample_rings_open(&self->rings, &self->scratch, &counting->counters, finder, error))
        return false;
    collector->fd = self->rings.sideband.queue.ready;
    EACH (thread, counting->threads) {
        address_spaces_read(&self->spaces, thread->pid);
        sample_rings_guard(&self->rings, thread->tid);
    }
    if (!plan->request.attaches && workload->pid)
        sample_rings_guard(&self->rings, workload->pid);
    return arena_ok(&self->scratch, error);
}

static void note_sample(struct sampler *self, const struct sideband_record *record,
                        bool knows_mappings)
{
    const struct slot *slot = id_map_find(&self->rings.slots, record->sample.id);
    struct code_place where = {.place = record->sample.address};
    if (!slot)
        return;
    if (record->sample.mode != PERF_RECORD_MISC_USER)
        where.object = code_object_of_mode(&self->objects, record->sample.mode);
    else if (knows_mappings)
        where = address_spaces_find(&self->spaces, record);
    if (!where.object)
        return;
    const size_t column = self->profile.column_of[slot - self->collector.counting->counters.slots];
    const uint64_t count = slot->period == 1 ? record->sample.weight : slot->period;
    code_object_add(&self->objects, where.object, where.place, (pid_t)record->tid, column, count);
}

static void note_task(struct sampler *self, const struct sideband_record *record)
{
    address_spaces_note(&self->spaces, record);
    if (record->kind == RECORD_FORK) {
        self->tasks++;
        sample_rings_guard(&self->rings, (pid_t)record->parent.tid);
    } else if (record->kind == RECORD_EXIT) {
        sample_rings_unguard(&self->rings, (pid_t)record->tid);
    }
}

static void poll_sampler(struct collector *collector)
{
    struct sampler *self = (struct sampler *)collector;
    struct record_queue *queue = &self->rings.sideband.queue;
    const struct sideband_record *records = NULL;
    const size_t count = record_queue_take(queue, &records);
    for (size_t i = 0; i < count; i++) {
        if (records[i].kind == RECORD_CODE_SAMPLE)
            note_sample(self, &records[i], !queue->lost_tasks);
        else
            note_task(self, &records[i]);
    }
    /* A lost exec or dlopen() would put one object's names on another's code. */
    if (queue->lost_tasks)
        address_spaces_forget(&self->spaces);
    self->lost_mappings |= queue->lost_tasks;
    queue->lost_tasks = false;
}

/* A software event that is sampled one by one is throttled only along with its group. */
static void mark_throttled(const struct counting *counting)
{
    static const struct count_status throttled = {
        .code = STATUS_PARTIAL,
        .reason = "a lower bound: the kernel paused counters whose samples came too fast. Give "
                  "the events a longer period, as in cycles/period=10000000/, or raise "
                  "kernel.perf_event_max_sample_rate"};
    EACH (group, counting->job->plan->groups) {
        bool may_pause = plan_group_has_hardware(group);
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++)
            may_pause |= counting->counters.slots[slot].period > 1;
        for (size_t slot = group->first_slot;
             may_pause && plan_counts_tasks(group) && slot < plan_group_end(group); slot++)
            counting->snapshot[slot].status =
                status_weaker(counting->snapshot[slot].status, throttled);
    }
}

static bool finish_sampler(struct collector *collector, const struct workload *workload,
                           struct error *error)
{
    struct sampler *self = (struct sampler *)collector;
    const struct counting *counting = collector->counting;
    const struct record_queue *queue = &self->rings.sideband.queue;
    /*
     * Attached counters have stopped since the last poll, and their last samples are in the total.
     * Those of a command's surviving descendant still run, and its further samples are not.
     */
    if (counting->job->plan->request.attaches)
        poll_sampler(collector);
    if (queue->was_throttled)
        mark_throttled(counting);
    EACH (column, self->profile.columns) {
        if (!member_is_sampled(&counting->counters, column->group, column->member))
            continue;
        column->period =
            counting->counters.slots[plan_slot(column->group, 0, column->member)].period;
        column->tasks = self->tasks;
        column->lost_records = queue->lost_counts || self->lost_mappings;
    }
    if (!arena_ok(&self->scratch, error))
        return false;
    enum kernel_names *kernel_names = &collector->choices->kernel_names;
    if (*kernel_names == KERNEL_NAMES_UNDECIDED)
        *kernel_names = profile_has_busy_kernel(&self->profile, &self->objects)
                            ? KERNEL_NAMES_WANTED
                            : KERNEL_NAMES_UNWANTED;
    profile_add_objects(&self->profile, &self->objects, *kernel_names == KERNEL_NAMES_WANTED);
    return arena_ok(workload->arena, error);
}

static void close_sampler(struct collector *collector)
{
    struct sampler *self = (struct sampler *)collector;
    address_spaces_forget(&self->spaces);
    self->spaces = (struct address_spaces){0};
    sample_rings_close(&self->rings);
    arena_free(&self->scratch);
}

static void report_sampler(struct collector *collector, const struct reading *snapshot,
                           struct report *report)
{
    function_rows_split(&((struct sampler *)collector)->profile, collector->counting->job->plan,
                        collector->aggregation, snapshot, report);
}

const struct collector_ops function_collector = {
    .size = sizeof(struct sampler),
    .start = start_sampler,
    .poll = poll_sampler,
    .finish = finish_sampler,
    .close = close_sampler,
    .report = report_sampler,
};
