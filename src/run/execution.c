#include "run/execution.h"

#include "plan/sampling.h"
#include "run/peak_rss.h"
#include "run/wait.h"
#include "sys/process.h"

bool execution_init(struct execution *execution, struct job *job, const struct run_request *how,
                    struct run_context *context, struct error *error)
{
    *execution = (struct execution){.how = how, .context = context};
    return attachment_find(&execution->attachment, job->machine.arena, &how->pids, &how->tids,
                           error) &&
           counting_init(&execution->counting, job, (struct attr_hook){0}, error);
}

/* Whether there is a command, and the counters follow it or the CPUs while it runs. */
static bool counts_command(const struct execution *self)
{
    return self->how->command && !self->attachment.is_open;
}

/*
 * Whether the counters must be opened on the command's own pid. The faster way is to open them on
 * ourselves, disabled, for the command to inherit and enable at its exec. That fails for a pinned
 * event, whose loss of its counter shows only in the task that it was opened on; for a level, which
 * is not inherited; and for counters that we enable later, which would count us too, or disable,
 * which each exec would undo. On older kernels, samples by function need a swap guard on the
 * command before it forks. For max_rss the command must not start in our memory.
 */
static bool needs_pid(const struct execution *self)
{
    const struct plan *plan = self->counting.job->plan;
    EACH (group, plan->groups)
        EACH (member, group->members)
            if (member->evsel->modifiers.pinned ||
                (member->evsel->is_level && plan_follows_tasks(group)))
                return true;
    if (plan->request.by_function && !kernel_keeps_tasks_apart())
        return true;
    return self->workload.measures_rss || !plan->request.inherit || plan_is_time_sliced(plan) ||
           self->how->delay_ms || self->how->control || self->how->interval_count;
}

static bool wants_max_rss(const struct job *job)
{
    EACH (event, job->events) {
        const evsel_list evsels = event_counted_evsels(event);
        if (FIND(evsel, evsels, evsel_is_max_rss(evsel)))
            return true;
    }
    return false;
}

static struct count_status rusage_status(const struct execution *self, enum tool_clock clock)
{
    const bool is_peak = clock == TOOL_MAX_RSS;
    if (self->run.paused_ns || (self->ticker.deadline && workload_is_awaited(&self->workload)))
        return status_new(
            STATUS_NOT_COUNTED,
            is_peak
                ? "the kernel tells it only for the whole of a command"
                : "the kernel tells it only for the whole of a command; task-clock counts a part");
    return is_peak && self->workload.measures_rss ? peak_rss_status(&self->workload)
                                                  : (struct count_status){0};
}

static void read_counts(struct execution *self, uint64_t now, bool is_last)
{
    struct counting *counting = &self->counting;
    counting_read(counting, now, is_last);
    attachment_mark_survivors(&self->attachment, counting);
    const uint64_t elapsed_ns = self->run.elapsed_ns = counting_elapsed_ns(counting, now);
    const uint64_t values[] = {[TOOL_USER] = self->run.user_ns,
                               [TOOL_SYSTEM] = self->run.system_ns,
                               [TOOL_MAX_RSS] = self->workload.max_rss};
    for (enum tool_clock clock = TOOL_USER; counts_command(self) && clock < TOOL_CLOCKS; clock++)
        counting->snapshot[plan_clock_slot(counting->job->plan, 0, clock)] =
            (struct reading){.value = values[clock],
                             .enabled_ns = elapsed_ns,
                             .running_ns = elapsed_ns,
                             .status = rusage_status(self, clock)};
    coverage_mark_late(counting, self->lateness);
}

static bool make_workload(struct execution *self, struct error *error)
{
    struct run_context *context = self->context;
    self->workload =
        workload_new(self->counting.job->machine.arena, context->process_state, self->how->command);
    if (!stdin_replay_begin(&context->input, error))
        return false;
    self->workload.input = stdin_replay_descriptor(&context->input);
    self->workload.variables = self->how->environment;
    self->workload.output = self->how->output ? self->how->output : -1;
    self->workload.measures_rss =
        !self->counting.job->where.attaches && wants_max_rss(self->counting.job);
    self->workload.waits_for_all = self->how->wait_all;
    return true;
}

bool execution_attach(struct execution *execution, struct error *error)
{
    struct job *job = execution->counting.job;
    struct workload *workload = &execution->workload;
    if (job->where.attaches_to_all && execution->how->command) {
        if (!make_workload(execution, error) || !workload_hold(workload, error))
            return false;
        execution->holds_command = true;
        attachment_name_command(&execution->attachment, job->machine.arena, workload->pid,
                                workload->argv[0]);
    }
    return attachment_open(&execution->attachment, &execution->counting, error);
}

void execution_detach(struct execution *execution)
{
    if (!execution->counting.watch.is_lasting)
        counting_close(&execution->counting);
    attachment_close(&execution->attachment);
    if (execution->holds_command)
        workload_close(&execution->workload);
}

bool execution_open(struct execution *execution, int pass, struct error *error)
{
    struct counting *counting = &execution->counting;
    struct collector *collector = execution->collector;
    struct workload *workload = &execution->workload;
    execution->run = (struct run){.pass = pass};
    execution->ticker = (struct ticker){0};
    execution->has_finished = false;
    execution->lateness = ON_TIME;

    if (!execution->holds_command && !make_workload(execution, error))
        return false;
    if (collector && collector->ops->open && !collector->ops->open(collector, workload, error))
        return false;
    if (counts_command(execution) && needs_pid(execution) && !workload_hold(workload, error))
        return false;
    if (!execution->attachment.is_open && !counting_open(counting, pass, workload->pid, error))
        return false;
    if (counts_command(execution))
        reap_check_open(&execution->reap_check, counting, workload);
    if (execution->how->strict || run_awaits_signal(execution->how))
        read_counts(execution, sys_now_ns(), false);
    return true;
}

static void start_ticker(struct execution *self, uint64_t now)
{
    self->ticker.origin = now;
    self->ticker.deadline = self->intervals ? now + self->how->interval_ms * NS_PER_MS : 0;
}

static bool has_all_intervals(const struct execution *self)
{
    return self->how->interval_count && self->ticker.ticks >= self->how->interval_count;
}

/* Tells whether the observer wants more intervals. */
static bool end_interval(struct execution *self, uint64_t now)
{
    const struct observer *observer = self->context->observer;
    if (!self->ticker.deadline) /* counting has ended during the delay */
        start_ticker(self, now);
    intervals_add(self->intervals, self->counting.snapshot, now - self->ticker.origin,
                  self->run.elapsed_ns - self->ticker.elapsed_ns);
    self->ticker.elapsed_ns = self->run.elapsed_ns;
    return observer->interval(observer->context, &self->intervals->interval);
}

/*
 * Reads the counters, and gives the time of the read. If we lost the CPU between taking the time
 * and reading, the interval's rates would be too high. So a read that was unusually slow is made
 * again.
 */
static uint64_t read_in_time(struct execution *self, uint64_t now, bool is_last)
{
    const uint64_t usual_ns = 4 * self->ticker.read_took_ns + NS_PER_MS / 4;
    for (int tries = 1;; tries++) {
        read_counts(self, now, is_last);
        self->ticker.read_took_ns = sys_now_ns() - now;
        if (self->ticker.read_took_ns <= usual_ns || !self->counting.is_enabled || tries == 3)
            return now;
        now = sys_now_ns();
    }
}

static void finish_counting(struct execution *self)
{
    self->has_finished = true;
    self->ticker.deadline = 0;
}

/* The last tick disables the counters before it reads, so that the total is the intervals' sum. */
static void tick(struct execution *self, uint64_t now)
{
    struct ticker *ticker = &self->ticker;
    const bool is_last = ticker->ticks + 1 == self->how->interval_count;
    if (is_last)
        counting_disable(&self->counting, SWITCH_ALL);
    now = read_in_time(self, now, is_last);

    const uint64_t period_ns = self->how->interval_ms * NS_PER_MS;
    const uint64_t missed = (now - ticker->deadline) / period_ns;
    ticker->ticks++;
    ticker->missed += missed;
    ticker->deadline += (missed + 1) * period_ns;
    if (!end_interval(self, now) || is_last)
        finish_counting(self);
}

/* Ends the counting when the attached tasks have exited before the command has. */
static void finish_early(struct execution *self)
{
    counting_disable(&self->counting, SWITCH_ALL);
    const uint64_t now = sys_now_ns();
    read_counts(self, now, true);
    if (self->intervals)
        end_interval(self, now);
    finish_counting(self);
}

/* Carries out the orders of --control, and tells whether any was to enable or disable. */
static bool follow_control(struct execution *self)
{
    struct control *control = &self->context->control;
    bool has_switched = false;
    control_receive(control);
    for (enum order order; (order = control_next(control)) != ORDER_NONE;) {
        if (order == ORDER_ENABLE && !self->has_finished)
            counting_enable(&self->counting, SWITCH_ALL);
        if (order == ORDER_DISABLE)
            counting_pause(&self->counting);
        has_switched |= order == ORDER_ENABLE || order == ORDER_DISABLE;
        control_acknowledge(control);
    }
    return has_switched;
}

static bool is_due(uint64_t deadline, uint64_t now)
{
    return deadline && deadline <= now;
}

static void note_lateness(struct execution *self, enum lateness lateness)
{
    self->lateness = MAX(self->lateness, lateness);
    self->run.is_mistimed = true;
}

/*
 * Without -D, --timeout runs from enabled_at, so that enabling many counters uses none of it. That
 * time is read before the command starts, as ctrstat may be stopped or kept off the CPU after that.
 */
static void wait_for_end(struct execution *self, uint64_t start, uint64_t enabled_at)
{
    const struct run_request *how = self->how;
    struct run_context *context = self->context;
    struct collector *collector = self->collector;
    struct waiter waiter = {.process_state = context->process_state,
                            .workload = how->command ? &self->workload : NULL};
    const uint64_t slice_ns =
        plan_is_time_sliced(self->counting.job->plan) ? how->slice_ms * NS_PER_MS : 0;
    uint64_t slice_end = slice_ns ? start + slice_ns : 0;
    uint64_t delay_end =
        how->delay_ms && how->delay_ms != UNTIL_ORDERED ? start + how->delay_ms * NS_PER_MS : 0;
    if (how->timeout_ms)
        waiter.timeout = (delay_end ? delay_end : enabled_at) + how->timeout_ms * NS_PER_MS;
    if (!delay_end)
        start_ticker(self, start);
    struct detach_watch *watch = &self->counting.watch;
    uint64_t listen_at = watch->is_launch ? sys_now_ns() + detach_watch_grace_ns(watch) : 0;

    while (!self->has_finished || waiter.workload) {
        const bool awaits_exits = self->attachment.is_open && !self->has_finished;
        enum { SIGNALS, INPUT, CONTROL, COLLECTOR, EXECS, EXITS };
        struct pollfd fds[] = {
            [INPUT] = stdin_replay_pollfd(&context->input),
            [CONTROL] = control_pollfd(&context->control),
            [COLLECTOR] = {.fd = collector ? collector->fd : -1, .events = POLLIN},
            [EXECS] = {.fd = detach_watch_fd(watch), .events = POLLIN},
            [EXITS] = {.fd = awaits_exits ? self->attachment.exits : -1, .events = POLLIN}};
        _Static_assert(LENGTH(fds) <= LEAST_DESCRIPTOR_LIMIT, "poll() would fail for ever");
        const uint64_t deadlines[] = {slice_end,
                                      delay_end,
                                      listen_at,
                                      self->ticker.deadline,
                                      self->reap_check.survey.deadline,
                                      context->input.deadline};
        uint64_t deadline = 0;
        for (size_t i = 0; i < LENGTH(deadlines); i++)
            deadline = earlier_deadline(deadline, deadlines[i]);
        const enum wake wake = waiter_wait(&waiter, deadline, fds, LENGTH(fds));
        if (collector && collector->ops->poll && (fds[COLLECTOR].revents || wake == WAKE_END))
            collector->ops->poll(collector);
        if (wake == WAKE_END) {
            if (!self->has_finished && waiter_ended_late(&waiter))
                note_lateness(self, self->attachment.is_open ? LATE_SWITCH : LATE_END);
            break;
        }
        if (fds[EXECS].revents)
            detach_watch_drain(watch);
        if (fds[EXITS].revents && attachment_has_ended(&self->attachment)) {
            attachment_find_survivors(&self->attachment, self->counting.job->machine.arena);
            if (waiter_was_stopped(&waiter))
                note_lateness(self, LATE_END);
            if (!waiter.workload)
                break;
            finish_early(self);
            delay_end = 0;
        }

        const bool is_ordered = fds[CONTROL].revents && follow_control(self);
        const uint64_t now = sys_now_ns();
        const bool must_switch =
            is_ordered || is_due(delay_end, now) || is_due(waiter.timeout, now);
        if (must_switch && !self->has_finished && waiter_was_stopped(&waiter))
            note_lateness(self, LATE_SWITCH);
        if (is_due(delay_end, now) || (delay_end && is_ordered)) {
            if (!is_ordered)
                counting_enable(&self->counting, SWITCH_ALL);
            start_ticker(self, now);
            delay_end = 0;
        }
        if (is_due(listen_at, now)) {
            detach_watch_listen(watch);
            listen_at = 0;
        }
        if (is_due(self->ticker.deadline, now))
            tick(self, now);
        if (is_due(slice_end, now)) {
            if (self->counting.is_enabled)
                multiplexer_next_slice(&self->counting.multiplexer);
            slice_end = sys_now_ns() + slice_ns;
        }
        if (fds[INPUT].revents || is_due(context->input.deadline, now))
            stdin_replay_pump(&context->input);
        if (is_due(self->reap_check.survey.deadline, now))
            reap_check_survey(&self->reap_check, &self->workload, now);
    }
    self->interruption = waiter.interruption;
}

/* Disables the counters, and completes the snapshot. */
static bool finish_run(struct execution *self, uint64_t start, struct error *error)
{
    struct counting *counting = &self->counting;
    struct run *run = &self->run;
    const bool has_paused = !counting->is_enabled || counting->most_ns || self->how->delay_ms;
    counting_disable(counting, SWITCH_NOT_ON_EXEC);
    const uint64_t end = sys_now_ns();
    control_discard(&self->context->control);
    if (has_paused && (self->how->command || !self->has_finished))
        run->paused_ns = end - start - counting->most_ns;
    run->user_ns = self->workload.user_ns;
    run->system_ns = self->workload.system_ns;
    run->interruption = self->how->command ? self->interruption : 0;
    run->exit_status = self->workload.exit_status;

    read_counts(self, end, true);
    if (counts_command(self))
        self->cpu_time_loss = reap_check_mark(&self->reap_check, counting, &self->workload);
    if (self->collector && !self->collector->ops->finish(self->collector, &self->workload, error))
        return false;
    if (counts_command(self))
        run->is_outlived = coverage_mark(counting, &self->workload, has_all_intervals(self));
    if (self->intervals && !self->has_finished)
        end_interval(self, end);
    if (self->intervals)
        intervals_settle(self->intervals, counting->snapshot);
    return stdin_replay_end(&self->context->input, error);
}

/* Opening the watch's rings is most of what a repeat adds to a short command, so a series keeps
 * them. */
static void watch_execs(struct execution *self)
{
    struct detach_watch *watch = &self->counting.watch;
    if (watch->is_open)
        return;
    detach_watch_open_launch(watch, self->workload.pid, counting_inheritance(&self->counting));
    if (self->context->is_plain_series && !self->workload.pid && !self->collector)
        detach_watch_make_lasting(watch);
}

bool execution_run(struct execution *execution, struct error *error)
{
    const struct observer *observer = execution->context->observer;
    struct collector *collector = execution->collector;
    if (observer->opened)
        observer->opened(observer->context, &execution->counting.counters);
    if (collector && collector->ops->start &&
        !collector->ops->start(collector, &execution->workload, error))
        return false;

    /* The watch comes last, as it can do with less memory and fewer descriptors than it wants. */
    if (counts_command(execution) &&
        (counting_follows_tasks(&execution->counting) || execution->reap_check.is_thorough))
        watch_execs(execution);

    const uint64_t start = sys_now_ns();
    if (!execution->how->delay_ms)
        counting_enable(&execution->counting, SWITCH_NOT_ON_EXEC);
    const uint64_t enabled_at = sys_now_ns();
    if (execution->how->command && !workload_start(&execution->workload, error))
        return false;
    if (counts_command(execution))
        execution->counting.root_process = execution->workload.pid;
    wait_for_end(execution, start, enabled_at);
    return finish_run(execution, start, error);
}

void execution_close(struct execution *execution)
{
    struct error ignored;
    if (execution->collector) {
        execution->collector->ops->close(execution->collector);
        execution->collector->fd = -1;
    }
    if (execution->counting.watch.is_lasting && !workload_survivor(&execution->workload) &&
        detach_watch_is_reusable(&execution->counting.watch))
        counters_close(&execution->counting.counters);
    else if (!execution->attachment.is_open)
        counting_close(&execution->counting);
    reap_check_close(&execution->reap_check);
    if (!execution->holds_command)
        workload_close(&execution->workload);
    stdin_replay_end(&execution->context->input, &ignored);
}

void execution_end(struct execution *execution)
{
    detach_watch_close(&execution->counting.watch);
}
