#include "run/execution.h"

#include <string.h>

#include "counter/offline.h"
#include "run/escapes.h"
#include "run/losses.h"
#include "run/wait.h"
#include "sys/process.h"

static struct workload *workload_of(struct execution *self)
{
    return self->workload.argv ? &self->workload : NULL;
}

/* If so the counters are open already, and a command only sets the duration. */
static bool is_attached(const struct execution *self)
{
    return self->job->attachment.is_open;
}

/*
 * Inherited counters can be opened on ourselves, stopped, and start in the target at its exec. A
 * pinned one can't: its failure to find a counter shows only in the task it was opened on. Nor can
 * one that we start later, which would count us too, or stop, which each exec would start again.
 * A level is not inherited at all.
 */
static bool needs_pid(const struct job *job)
{
    EACH (group, job->plan.groups)
        EACH (member, group->members)
            if (member->evsel->modifiers.pinned ||
                (member->evsel->is_level && plan_follows_tasks(group)))
                return true;
    const struct request *request = job->request;
    return request->no_inherit || plan_is_time_sliced(&job->plan) || request->delay_ms ||
           request->control || request->interval_count;
}

static struct count_status cpu_time_status(struct execution *self)
{
    if (is_attached(self))
        return status_new(
            STATUS_UNSUPPORTED,
            "it is the CPU time of a launched command; for attached tasks, count task-clock");
    if (!workload_of(self))
        return status_new(STATUS_UNSUPPORTED, "it is the CPU time of a launched command; name one");
    if (self->run.paused_ns || (self->ticker.deadline && workload_is_awaited(&self->workload)))
        return status_new(
            STATUS_NOT_COUNTED,
            "the kernel tells it only for the whole of a command; task-clock counts a part");
    return (struct count_status){0};
}

static void take_snapshot(struct execution *self)
{
    const uint64_t times[TOOL_CLOCKS] = {
        [TOOL_ELAPSED] = self->run.elapsed_ns,
        [TOOL_USER] = self->run.user_ns,
        [TOOL_SYSTEM] = self->run.system_ns,
    };
    multiplexer_read(&self->multiplexer, self->snapshot);
    for (enum tool_clock clock = 0; clock < TOOL_CLOCKS; clock++)
        self->snapshot[plan_clock_slot(&self->job->plan, 0, clock)] = (struct reading){
            .value = times[clock],
            .enabled_ns = times[TOOL_ELAPSED],
            .running_ns = times[TOOL_ELAPSED],
            .status = clock == TOOL_ELAPSED ? (struct count_status){0} : cpu_time_status(self)};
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
    execution->window = (struct window){.counters = &execution->counters};
    execution->ticker = (struct ticker){.period_ns = job->request->interval_ms * NS_PER_MS};
    execution->ticked_ns = execution->read_ns = 0;
    execution->has_finished = false;
    if (!stdin_replay_begin(execution->input, error) ||
        (job->request->regions && !regions_open(&execution->regions, job, error)))
        return false;
    execution->workload = (struct workload){.arena = arena,
                                            .process_state = execution->process_state,
                                            .argv = job->request->command,
                                            .input = stdin_replay_descriptor(execution->input),
                                            .waits_for_all = job->request->wait_all};
    if (job->request->simulates &&
        !simulation_open(&execution->simulation, &execution->workload, error))
        return false;
    if (workload_of(execution) && !is_attached(execution) && needs_pid(job) &&
        !workload_hold(&execution->workload, error))
        return false;
    if ((!is_attached(execution) && !counters_open(&execution->counters, &job->machine, &job->plan,
                                                   pass, &execution->workload.pid, error)) ||
        !multiplexer_begin(&execution->multiplexer, arena, &execution->counters, error))
        return false;
    if (job->plan.request.by_task &&
        !task_table_open(&execution->tasks, arena, &execution->counters, execution->workload.pid,
                         error))
        return false;
    if (job->request->strict || request_awaits_signal(job->request))
        take_snapshot(execution);
    return true;
}

static bool has_all_intervals(const struct execution *self)
{
    const uint64_t wanted = self->job->request->interval_count;
    return wanted && self->ticker.ticks >= wanted;
}

static void read_counts(struct execution *self, uint64_t now, bool is_last)
{
    const uint64_t span_ns = window_least_ns(&self->window, now) - self->read_ns;
    self->run.elapsed_ns = window_most_ns(&self->window, now);
    take_snapshot(self);
    self->read_ns = window_least_ns(&self->window, sys_now_ns());
    offline_mark(&self->counters, &self->job->machine, span_ns,
                 self->intervals ? self->intervals->before : NULL, self->snapshot, is_last);
    if (is_last && is_attached(self) && !has_all_intervals(self))
        losses_mark_attached(&self->counters, &self->job->attachment, self->job->machine.arena,
                             self->snapshot);
}

static bool end_interval(struct execution *self, uint64_t now)
{
    intervals_add(self->intervals, self->snapshot, now - self->ticker.origin,
                  self->run.elapsed_ns - self->ticked_ns);
    self->ticked_ns = self->run.elapsed_ns;
    return self->observer->interval(self->observer->context, &self->intervals->interval);
}

/*
 * Gives the time of the read. If we lost the CPU in between, the counts would be of a later moment
 * and the interval's rates too high, so a read that took far longer than the last is made again.
 */
static uint64_t read_in_time(struct execution *self, uint64_t now, bool is_last)
{
    const uint64_t usual_ns = 4 * self->read_took_ns + NS_PER_MS / 4;
    for (int tries = 1;; tries++) {
        read_counts(self, now, is_last);
        self->read_took_ns = sys_now_ns() - now;
        if (self->read_took_ns <= usual_ns || !self->window.is_open || tries == 3)
            return now;
        now = sys_now_ns();
    }
}

/* The last tick stops the counters first, so that the total is the intervals' sum. */
static void tick(struct execution *self, uint64_t now)
{
    const bool is_last = self->ticker.ticks + 1 == self->job->request->interval_count;
    if (is_last)
        window_close(&self->window, SWITCH_ALL);
    now = read_in_time(self, now, is_last);
    escapes_mark(self);
    ticker_advance(&self->ticker, now);
    self->has_finished = !end_interval(self, now) || is_last;
    if (self->has_finished)
        self->ticker.deadline = 0;
}

/* For when what was attached to has ended before the command has. */
static void finish_early(struct execution *self)
{
    window_close(&self->window, SWITCH_ALL);
    const uint64_t now = sys_now_ns();
    read_counts(self, now, true);
    if (self->intervals && !self->ticker.deadline)
        ticker_start(&self->ticker, now);
    if (self->intervals)
        end_interval(self, now);
    self->has_finished = true;
    self->ticker.deadline = 0;
}

/* Tells whether it has started or stopped the counting. */
static bool obey(struct execution *self)
{
    bool has_switched = false;
    control_receive(self->control);
    for (enum order order; (order = control_next(self->control)) != ORDER_NONE;) {
        if (order == ORDER_ENABLE && !self->has_finished)
            window_open(&self->window, SWITCH_ALL);
        if (order == ORDER_DISABLE)
            window_close(&self->window, SWITCH_ALL);
        has_switched |= order == ORDER_ENABLE || order == ORDER_DISABLE;
        control_acknowledge(self->control);
    }
    return has_switched;
}

static bool is_due(uint64_t deadline, uint64_t now)
{
    return deadline && deadline <= now;
}

static void wait_for_end(struct execution *self, uint64_t start)
{
    const struct request *request = self->job->request;
    const uint64_t slice_ns =
        plan_is_time_sliced(&self->job->plan) ? request->slice_ms * NS_PER_MS : 0;
    struct attachment *attachment = &self->job->attachment;
    struct waiter waiter = {.process_state = self->process_state, .workload = workload_of(self)};
    uint64_t turn = slice_ns ? start + slice_ns : 0;
    uint64_t delay = request->delay_ms && request->delay_ms != UNTIL_ORDERED
                         ? start + request->delay_ms * NS_PER_MS
                         : 0;
    if (request->timeout_ms)
        waiter.timeout = (delay ? delay : sys_now_ns()) + request->timeout_ms * NS_PER_MS;
    if (!delay)
        ticker_start(&self->ticker, start);
    while (!self->has_finished || waiter.workload) {
        enum { SIGNALS, INPUT, CONTROL, CENSUS, SIMULATION, ENDINGS };
        struct pollfd fds[] = {
            [INPUT] = stdin_replay_pollfd(self->input),
            [CONTROL] = control_pollfd(self->control),
            [CENSUS] = task_table_pollfd(&self->tasks),
            [SIMULATION] = simulation_pollfd(&self->simulation),
            [ENDINGS] = {.fd = is_attached(self) && !self->has_finished ? attachment->endings : -1,
                         .events = POLLIN}};
        const uint64_t alarm =
            earlier_deadline(earlier_deadline(turn, delay), self->ticker.deadline);
        const enum wake wake = waiter_wait(&waiter, alarm, fds, LENGTH(fds));
        if (fds[CENSUS].revents || wake == WAKE_END)
            task_table_update(&self->tasks);
        if (wake == WAKE_END)
            break;
        if (fds[SIMULATION].revents)
            tmpdir_update(&self->simulation.tmpdir);
        if (fds[INPUT].revents)
            stdin_replay_pump(self->input);
        if (fds[ENDINGS].revents && attachment_has_ended(attachment)) {
            if (!waiter.workload)
                break;
            finish_early(self);
            delay = 0;
        }
        const bool is_ordered = fds[CONTROL].revents && obey(self);
        const uint64_t now = sys_now_ns();
        if (is_due(delay, now) || (delay && is_ordered)) {
            if (!is_ordered)
                window_open(&self->window, SWITCH_ALL);
            ticker_start(&self->ticker, now);
            delay = 0;
        }
        if (is_due(self->ticker.deadline, now))
            tick(self, now);
        if (is_due(turn, now)) {
            if (self->window.is_open)
                multiplexer_next_slice(&self->multiplexer);
            turn = sys_now_ns() + slice_ns;
        }
    }
    self->interruption = waiter.interruption;
}

bool execution_run(struct execution *execution, struct error *error)
{
    struct workload *workload = workload_of(execution);
    struct run *run = &execution->run;
    if (execution->observer->opened)
        execution->observer->opened(execution->observer->context, &execution->counters);
    const bool has_regions = execution->job->request->regions;
    if (has_regions && !regions_begin(&execution->regions, execution->job, &execution->counters,
                                      execution->workload.pid, error))
        return false;
    const uint64_t start = sys_now_ns();
    if (!execution->job->request->delay_ms)
        window_open(&execution->window, SWITCH_CPUS);
    if (workload && !workload_start(workload, error))
        return false;
    wait_for_end(execution, start);
    const bool has_paused = !execution->window.is_open || execution->window.most_ns ||
                            execution->job->request->delay_ms;
    window_close(&execution->window, SWITCH_CPUS);
    const uint64_t end = sys_now_ns();
    control_discard(execution->control);
    run->paused_ns = has_paused && (workload || !execution->has_finished)
                         ? end - start - execution->window.most_ns
                         : 0;

    if (workload) {
        run->user_ns = workload->user_ns;
        run->system_ns = workload->system_ns;
        run->exit_status = workload->exit_status;
    }
    read_counts(execution, end, true);
    task_table_settle(&execution->tasks, execution->snapshot);
    if (workload && !is_attached(execution))
        losses_mark(&execution->counters, workload,
                    (struct coverage){run->paused_ns, has_all_intervals(execution)},
                    execution->snapshot);
    if (has_regions)
        regions_end(&execution->regions, execution->job, &execution->workload, execution->snapshot);
    if (execution->job->request->simulates &&
        !simulation_read(&execution->simulation, execution->job, &execution->workload,
                         execution->snapshot, error))
        return false;
    if (execution->intervals && !execution->has_finished) {
        if (!execution->ticker.deadline) /* it ended during the delay */
            ticker_start(&execution->ticker, end);
        end_interval(execution, end);
    }
    if (execution->intervals)
        intervals_settle(execution->intervals, execution->snapshot);
    return stdin_replay_end(execution->input, error);
}

void execution_close(struct execution *execution)
{
    struct error ignored;
    regions_close(&execution->regions);
    task_table_close(&execution->tasks);
    if (!is_attached(execution))
        counters_close(&execution->counters);
    workload_close(&execution->workload);
    if (execution->job->request->simulates)
        simulation_close(&execution->simulation);
    stdin_replay_end(execution->input, &ignored);
}

void execution_forget_plan(struct execution *execution)
{
    execution->counters = (struct counters){0};
    execution->multiplexer = (struct multiplexer){0};
    execution->snapshot = NULL;
}
