#include "job/counting.h"

#include <string.h>

#include "counter/clone_barrier.h"
#include "event/program_symbols.h"
#include "job/symbol_check.h"
#include "sys/process.h"

static bool allocate_snapshots(struct counting *self, struct error *error)
{
    struct arena *arena = self->job->machine.arena;
    const size_t size = plan_snapshot_size(self->job->plan);
    self->snapshot = NEW(arena, struct reading, size);
    self->previous = NEW(arena, struct reading, size);
    return arena_ok(arena, error);
}

bool counting_init(struct counting *counting, struct job *job, struct attr_hook adapter,
                   struct error *error)
{
    *counting = (struct counting){.job = job, .counters.adapter = adapter};
    return allocate_snapshots(counting, error);
}

/* Starts from zero, for counters that have just been opened. */
static bool begin(struct counting *self, struct error *error)
{
    memset(self->snapshot, 0, plan_snapshot_size(self->job->plan) * sizeof *self->snapshot);
    const struct counted_program *program = self->job->machine.program;
    self->watch.keeps_programs = program && program->is_loaded;
    self->watch.queue.keeps_paths |= self->watch.keeps_programs;
    self->has_other_program = self->watch.keeps_programs && program_was_replaced(program);
    self->is_enabled = false;
    self->root_process = 0;
    self->counts_cpus = FIND(group, self->job->plan->groups, !plan_follows_tasks(group)) != NULL;
    self->most_ns = self->least_ns = self->least_ns_at_read = 0;
    return multiplexer_begin(&self->multiplexer, self->job->machine.arena, &self->counters, error);
}

bool counting_open(struct counting *counting, int pass, pid_t task, struct error *error)
{
    struct job *job = counting->job;
    return counters_open(&counting->counters, &job->machine, job->plan, pass, &task, error) &&
           begin(counting, error);
}

bool counting_attach(struct counting *counting, const thread_list *wanted, struct error *error)
{
    struct job *job = counting->job;
    struct counting attached = *counting;
    attached.multiplexer = (struct multiplexer){0};
    attached.cpu_time_at_attach = attached_cpu_time(wanted);
    const struct plan *replaced = job->plan;
    struct detach_watch *watch = counting->watch.is_open ? &counting->watch : NULL;
    const bool is_open = attach_counters(&attached.counters, &job->machine, job->plan, wanted,
                                         watch, &attached.threads, error);
    if (watch)
        detach_watch_finish_opening(watch);
    attached.watch = counting->watch;
    if (is_open)
        job->plan = attached.counters.plan;
    if (!is_open || !allocate_snapshots(&attached, error)) {
        counters_close(&attached.counters);
        job->plan = replaced;
        return false;
    }
    *counting = attached;
    return begin(counting, error);
}

bool counting_follows_tasks(const struct counting *counting)
{
    EACH (group, counting->job->plan->groups)
        for (size_t slot = group->first_slot;
             plan_follows_tasks(group) && slot < plan_group_end(group); slot++)
            if (counting->counters.slots[slot].fd >= 0)
                return true;
    return false;
}

static uint64_t least_elapsed_ns(const struct counting *self, uint64_t now)
{
    return self->least_ns + (self->is_enabled ? now - self->enabled_at : 0);
}

uint64_t counting_elapsed_ns(const struct counting *counting, uint64_t now)
{
    return counting->most_ns + (counting->is_enabled ? now - counting->enabling_at : 0);
}

/*
 * The time, taken while the counters run. Only counters of CPUs need that, to show a CPU that went
 * offline. Where a thread counts itself, reading the clock would add to its own counts.
 */
static uint64_t time_while_enabled(const struct counting *self)
{
    return self->counts_cpus ? sys_now_ns() : self->enabling_at;
}

bool counting_may_have_heirs(const struct counting *counting)
{
    return (counting->root_process || counting->threads.count) &&
           counting_inheritance(counting) == INHERIT_ALL && counting_follows_tasks(counting);
}

/* Follows a switch. Attached tasks that have been idle since the attach have made no clones. */
static void switch_clones(struct counting *self, enum switching which, bool on)
{
    if (counting_may_have_heirs(self) &&
        (self->root_process || attached_cpu_time(&self->threads) != self->cpu_time_at_attach))
        switch_past_clones(&self->counters, which, on, &self->threads, self->root_process);
}

void counting_enable(struct counting *counting, enum switching which)
{
    if (counting->is_enabled)
        return;
    counting->enabling_at = sys_now_ns();
    counters_switch(&counting->counters, which, true);
    switch_clones(counting, which, true);
    counting->enabled_at = time_while_enabled(counting);
    counting->is_enabled = true;
}

void counting_disable(struct counting *counting, enum switching which)
{
    if (!counting->is_enabled)
        return;
    counting->least_ns = least_elapsed_ns(counting, time_while_enabled(counting));
    counters_switch(&counting->counters, which, false);
    counting->most_ns = counting_elapsed_ns(counting, sys_now_ns());
    counting->is_enabled = false;
    /* An exec from now on loses nothing, unless the counters are enabled again. */
    detach_watch_judge(&counting->watch, counting->job->machine.arena);
}

void counting_pause(struct counting *counting)
{
    if (!counting->is_enabled)
        return;
    counting_disable(counting, SWITCH_ALL);
    switch_clones(counting, SWITCH_ALL, false);
}

/*
 * Marks each CPU's counter that was enabled for less than span_ns since the previous read, in this
 * snapshot and all later ones. The kernel stops a CPU's counters when the CPU goes offline, and
 * does not start them again. An uncore driver hands its counters to another CPU of the die, if
 * there is one, and they miss the time between.
 */
static void mark_offline_cpus(const struct counting *self, uint64_t span_ns, bool asks_sysfs)
{
    const struct counters *counters = &self->counters;
    struct machine *machine = &self->job->machine;
    /* The counters' clock and ours run at slightly different rates. */
    const uint64_t slack_ns = span_ns / 200 + NS_PER_MS / 2;
    const struct cpuset *online = NULL;
    EACH (group, counters->plan->groups) {
        if (!group->targets.count || plan_follows_tasks(group) ||
            (!plan_is_time_sliced(counters->plan) && !counters_are_on(counters, group)))
            continue;
        if (asks_sysfs && !online)
            online = machine_online_now(machine);
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++) {
            const struct counter_target target = plan_target_of(group, slot);
            struct reading *reading = &self->snapshot[slot];
            const uint64_t enabled_ns = reading->enabled_ns - self->previous[slot].enabled_ns;
            const bool has_stopped = !target.cgroup && enabled_ns + slack_ns < span_ns;
            const bool is_offline = online && !cpuset_has(online, target.cpu);
            if (reading->status.code < STATUS_PARTIAL && (has_stopped || is_offline))
                counters->slots[slot].status = reading->status = status_new(
                    STATUS_PARTIAL,
                    arena_printf(machine->arena,
                                 "a lower bound: CPU %d went offline during the run", target.cpu));
        }
    }
}

void counting_mark_tasks(const struct counting *counting, pid_t pid, struct count_status status)
{
    EACH (group, counting->job->plan->groups) {
        for (size_t slot = group->first_slot;
             plan_follows_tasks(group) && slot < plan_group_end(group); slot++) {
            struct reading *reading = &counting->snapshot[slot];
            if (!pid || counting->threads.items[plan_target_of(group, slot).task].pid == pid)
                reading->status = status_weaker(reading->status, status);
        }
    }
}

static void mark_detached_tasks(struct counting *self)
{
    if (self->is_enabled)
        detach_watch_judge(&self->watch, self->job->machine.arena);
    if (self->watch.loss.reason)
        counting_mark_tasks(self, 0, self->watch.loss);
    pid_t marked = -1;
    EACH (thread, self->watch.threads)
        if ((*thread)->loss.reason && (*thread)->id.pid != marked) {
            marked = (*thread)->id.pid;
            counting_mark_tasks(self, marked, (*thread)->loss);
        }
}

void counting_read(struct counting *counting, uint64_t now, bool is_last)
{
    static const struct count_status no_command = {
        .code = STATUS_UNSUPPORTED,
        .reason = "it is the CPU time of a launched command; name one, or count task-clock"};
    static const struct count_status no_peak = {
        .code = STATUS_UNSUPPORTED,
        .reason = "it is the peak of a launched command. For a running process, see VmHWM in "
                  "/proc/PID/status"};
    const struct plan *plan = counting->job->plan;
    struct reading *snapshot = counting->snapshot;
    const uint64_t span_ns = least_elapsed_ns(counting, now) - counting->least_ns_at_read;
    const uint64_t elapsed_ns = counting_elapsed_ns(counting, now);

    memcpy(counting->previous, snapshot, plan->counter_slots * sizeof *snapshot);
    multiplexer_read(&counting->multiplexer, snapshot);
    counting->least_ns_at_read = least_elapsed_ns(counting, sys_now_ns());
    mark_offline_cpus(counting, span_ns, is_last);
    mark_detached_tasks(counting);
    if (counting->watch.keeps_programs)
        symbol_check_mark(counting);

    snapshot[plan_clock_slot(plan, 0, TOOL_ELAPSED)] =
        (struct reading){.value = elapsed_ns, .enabled_ns = elapsed_ns, .running_ns = elapsed_ns};
    snapshot[plan_clock_slot(plan, 0, TOOL_USER)] = (struct reading){.status = no_command};
    snapshot[plan_clock_slot(plan, 0, TOOL_SYSTEM)] = (struct reading){.status = no_command};
    snapshot[plan_clock_slot(plan, 0, TOOL_MAX_RSS)] = (struct reading){.status = no_peak};
}

void counting_close(struct counting *counting)
{
    detach_watch_close(&counting->watch);
    counters_close(&counting->counters);
}
