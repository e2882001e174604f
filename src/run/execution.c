#include "run/execution.h"

#include <string.h>

#include "run/await.h"
#include "run/losses.h"
#include "sys/process.h"

static struct target *target_of(struct execution *self)
{
    return self->target.argv ? &self->target : NULL;
}

/*
 * Inherited counters can be opened on ourselves, stopped, and start in the target at its exec. A
 * pinned one can't: its failure to find a counter shows only in the task it was opened on. Nor can
 * one that we start later, which would count us too.
 */
static bool needs_pid(const struct job *job)
{
    EACH (group, job->plan.groups)
        EACH (member, group->members)
            if (member->term->modifiers.pinned)
                return true;
    return job->request->no_inherit || plan_rotates(&job->plan);
}

static void read_clocks(struct execution *self)
{
    const uint64_t times[TOOL_CLOCKS] = {
        [TOOL_ELAPSED] = self->run.elapsed_ns,
        [TOOL_USER] = self->run.user_ns,
        [TOOL_SYSTEM] = self->run.system_ns,
    };
    for (enum tool_clock clock = 0; clock < TOOL_CLOCKS; clock++) {
        struct reading *reading = &self->snapshot[plan_clock_slot(&self->job->plan, 0, clock)];
        *reading = (struct reading){.value = times[clock],
                                    .enabled_ns = times[TOOL_ELAPSED],
                                    .running_ns = times[TOOL_ELAPSED]};
        if (clock != TOOL_ELAPSED && !target_of(self))
            reading->verdict = (struct verdict){
                STATUS_UNSUPPORTED, "it is the CPU time of a launched command; name one"};
    }
}

static void take_snapshot(struct execution *self)
{
    rotation_read(&self->rotation, self->snapshot);
    read_clocks(self);
}

bool execution_open(struct execution *execution, int pass, struct error *error)
{
    struct job *job = execution->job;
    struct arena *arena = job->machine.arena;
    const size_t size = plan_snapshot_size(&job->plan);
    if (!execution->snapshot && !(execution->snapshot = NEW(arena, struct reading, size)))
        return fail_memory(error);
    memset(execution->snapshot, 0, size * sizeof *execution->snapshot);
    execution->run = (struct run){.pass = pass};
    if (!input_begin(execution->input, error))
        return false;
    execution->target = (struct target){.arena = arena,
                                        .surroundings = execution->surroundings,
                                        .argv = job->request->command,
                                        .input = input_descriptor(execution->input)};
    if (target_of(execution) && needs_pid(job) && !target_hold(&execution->target, error))
        return false;
    if (!counters_open(&execution->counters, &job->machine, &job->plan, pass,
                       &execution->target.pid, error) ||
        !rotation_begin(&execution->rotation, arena, &execution->counters, error))
        return false;
    if (job->request->strict)
        take_snapshot(execution);
    return true;
}

static void wait_for_end(struct execution *self)
{
    const struct request *request = self->job->request;
    const uint64_t slice_ns = plan_rotates(&self->job->plan) ? request->slice_ms * NS_PER_MS : 0;
    const uint64_t start = sys_now_ns();
    struct waiter waiter = {.surroundings = self->surroundings,
                            .target = target_of(self),
                            .timeout =
                                request->timeout_ms ? start + request->timeout_ms * NS_PER_MS : 0};
    uint64_t turn = slice_ns ? start + slice_ns : 0;
    for (;;) {
        struct pollfd fds[] = {{0}, input_awaits(self->input)};
        const enum wake wake = await_next(&waiter, turn, fds, LENGTH(fds));
        if (wake == WAKE_END)
            break;
        if (fds[1].revents)
            input_pump(self->input);
        if (wake == WAKE_TIME) {
            rotation_turn(&self->rotation);
            turn = sys_now_ns() + slice_ns;
        }
    }
    self->interruption = waiter.interruption;
}

bool execution_run(struct execution *execution, struct error *error)
{
    struct target *target = target_of(execution);
    if (execution->observer->opened)
        execution->observer->opened(execution->observer->context, &execution->counters);
    const uint64_t start = sys_now_ns();
    counters_switch_cpus(&execution->counters, true);
    const uint64_t all_started = sys_now_ns();
    if (target && !target_start(target, error))
        return false;
    wait_for_end(execution);
    const uint64_t all_running_ns = sys_now_ns() - all_started;
    counters_switch_cpus(&execution->counters, false);
    execution->run.elapsed_ns = sys_now_ns() - start;

    if (target) {
        execution->run.user_ns = target->user_ns;
        execution->run.system_ns = target->system_ns;
        execution->run.ending = target->ending;
    }
    take_snapshot(execution);
    if (target)
        losses_mark(&execution->counters, target, execution->snapshot);
    losses_mark_offline(&execution->counters, &execution->job->machine, all_running_ns,
                        execution->snapshot);
    return input_end(execution->input, error);
}

void execution_close(struct execution *execution)
{
    struct error ignored;
    counters_close(&execution->counters);
    target_close(&execution->target);
    input_end(execution->input, &ignored);
}
