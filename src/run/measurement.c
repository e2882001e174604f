#include "run/measurement.h"

#include <string.h>

#include "base/text.h"
#include "job/rows.h"
#include "run/mpi_env.h"
#include "run/wait.h"

bool strict_check_status(const char *event, struct count_status status, struct error *error)
{
    return status.code == STATUS_COUNTED || status.code == STATUS_SIMULATED ||
           fail(error, ERROR_SYSTEM, "--strict: '%s' is %s: %s", event, status_name(status.code),
                status.reason);
}

bool strict_check_rows(const row_list *rows, struct error *error)
{
    EACH (row, *rows)
        if (!row->stands_in_for && row->status.cause != CAUSE_YIELDED_TO_REGIONS &&
            !strict_check_status(row->event, row->status, error))
            return false;
    return true;
}

static void copy_slots(const struct measurement *self, size_t to, size_t from, size_t count)
{
    memcpy(self->combined + to, self->execution.counting.snapshot + from,
           count * sizeof *self->combined);
}

static void keep_pass(const struct measurement *self, int pass)
{
    const struct plan *plan = self->job->plan;
    if (self->combined == self->execution.counting.snapshot)
        return;
    EACH (group, plan->groups)
        if (plan_pass_of(plan, group) == pass)
            copy_slots(self, group->first_slot, group->first_slot,
                       plan_group_end(group) - group->first_slot);
    copy_slots(self, plan_clock_slot(plan, pass, 0), plan_clock_slot(plan, 0, 0), TOOL_CLOCKS);
}

/* Also notes on each row whether its counters had to leave out virtual machines. */
static bool open_pass(struct measurement *self, int pass, struct error *error)
{
    if (!execution_open(&self->execution, pass, error))
        return false;
    const struct counters *counters = &self->execution.counting.counters;
    EACH (row_spec, self->aggregation.row_specs)
        for (size_t i = 0; i < row_spec->sum_count; i++)
            EACH (slot, row_spec->sums[i].slots)
                if (*slot < counters->plan->counter_slots && counters->slots[*slot].lacks_guests)
                    row_add_note(self->job->machine.arena, &row_spec->row,
                                 "leaves out the time in virtual machines, as with :H: this PMU "
                                 "will not count otherwise");
    return true;
}

/* For --strict: an event that is multiplexed in user space can only be estimated. */
static bool check_no_time_slices(const struct job *job, struct error *error)
{
    static const struct count_status rotated = {
        .code = STATUS_SCALED,
        .reason = "the events don't fit at once, so it would be multiplexed. "
                  "'--multiplex passes' gives exact figures"};
    const struct plan *plan = job->plan;
    for (size_t i = 0; plan_is_time_sliced(plan) && i < job->events.count; i++)
        EACH (placement, plan->events[i].placements)
            if (plan->groups.items[placement->group].set != EVERY_SET)
                return strict_check_status(job->events.items[i].name, rotated, error);
    return true;
}

/* For --strict: opens every pass for a moment, so that a refusal is known before any launch. */
static bool try_passes(struct measurement *self, struct error *error)
{
    for (int pass = 0; pass < plan_passes(self->job->plan); pass++) {
        const bool opened = open_pass(self, pass, error);
        execution_close(&self->execution);
        if (!opened)
            return false;
        keep_pass(self, pass);
    }
    const row_list *rows = &self->report->counts;
    aggregate_rows(&self->aggregation, NULL, self->combined, rows->items);
    EACH (row, *rows) {
        /* A formula may well divide by zero before anything is counted, and a level is unread. */
        const bool is_settled =
            row->status.code != STATUS_NOT_COUNTED ||
            (!row->is_level && !self->aggregation.row_specs.items[row - rows->items].formula);
        if (is_settled && !strict_check_rows(&(row_list){row, 1, 1}, error))
            return false;
    }
    return check_no_time_slices(self->job, error);
}

/* Nobody should wait for a Ctrl-C, only to learn that the kernel had refused every event. */
static bool is_worth_waiting(struct measurement *self, struct error *error)
{
    const row_list *rows = &self->report->counts;
    if (!run_awaits_signal(self->execution.how) || !rows->count)
        return true;
    aggregate_rows(&self->aggregation, NULL, self->combined, rows->items);
    const struct row *best = rows->items;
    EACH (row, *rows)
        if (row->status.code < best->status.code)
            best = row;
    return best->status.code < STATUS_DENIED ||
           fail(error, ERROR_SYSTEM, "no event can be counted, so there is nothing to wait for") ||
           with_hint(error, "'%s' is %s: %s", best->event, status_name(best->status.code),
                     best->status.reason);
}

static void note_reference(const struct measurement *self, struct run *run)
{
    const struct plan *plan = self->job->plan;
    if (plan_passes(plan) == 1 || plan->reference == NOWHERE)
        return;
    const struct group *group = &plan->groups.items[plan->reference];
    run->has_reference = plan_opens_in(plan, group, run->pass);
    for (size_t target = 0; target < group->targets.count; target++) {
        const struct reading *reading =
            &self->execution.counting.snapshot[plan_slot(group, target, 0)];
        run->has_reference &= status_has_value(reading->status.code) &&
                              (plan->request.by_task || reading->running_ns >= reading->enabled_ns);
        run->reference += reading->value;
    }
}

/* A command that always fails in the same way, as diff may, can still be counted in passes. */
static bool may_go_on(struct measurement *self)
{
    struct report *report = self->report;
    const struct exit_status first = report->runs.items[0].exit_status;
    const struct exit_status last = self->execution.run.exit_status;
    const bool stops = !exit_statuses_match(first, last) || (last.signal && !last.timed_out);
    if (stops && !self->execution.how->ignores_failure)
        return false;
    report->interruption = self->execution.interruption;
    if (!report->interruption)
        report->interruption = pending_interruption(self->execution.context->process_state);
    return !report->interruption;
}

static void note_work(struct measurement *self, const struct run *run)
{
    const struct plan *plan = self->job->plan;
    const struct workload *workload = &self->execution.workload;
    struct pass_work work = {.page_faults = workload->page_faults};
    /* On whole CPUs the reference also counts what other programs do. */
    if (run->has_reference && !plan->request.cpus &&
        text_equal_nocase(plan->request.reference->name, "instructions"))
        work.instructions = (uint64_t)run->reference;
    /* Each access that a watchpoint sees costs a trap, so the passes' times differ with their
     * counts. */
    if (!plan_has_watchpoints(plan))
        work.cpu_ns = workload->user_ns + workload->system_ns;
    APPEND(self->job->machine.arena, self->work, work);
}

static bool run_pass(struct measurement *self, int pass, struct error *error)
{
    if (!self->hooks.before(self->hooks.context, error))
        return false;
    const bool has_run = open_pass(self, pass, error) && is_worth_waiting(self, error) &&
                         execution_run(&self->execution, error);
    execution_close(&self->execution);
    if (!has_run)
        return false;
    struct run *run = APPEND(self->job->machine.arena, self->report->runs, self->execution.run);
    if (!run)
        return fail_memory(error);
    keep_pass(self, pass);
    note_reference(self, run);
    note_work(self, run);
    return self->hooks.after(self->hooks.context, error);
}

static bool run_passes(struct measurement *self, struct error *error)
{
    static const struct count_status not_run = {
        .code = STATUS_NOT_COUNTED,
        .reason = "its pass was not run: the passes stop at a signal, or when the "
                  "command ends differently than it did the first time"};
    const struct plan *plan = self->job->plan;
    const int passes = plan_passes(plan);
    for (size_t slot = 0; passes > 1 && slot < plan_snapshot_size(plan); slot++)
        self->combined[slot] = (struct reading){.status = not_run};
    for (int pass = 0; pass < passes && (pass == 0 || may_go_on(self)); pass++)
        if (!run_pass(self, pass, error))
            return false;
    return true;
}

/* What is known before the run, and so can head a stream of intervals. */
static void begin_report(const struct measurement *self, struct report *report)
{
    const struct job *job = self->job;
    const struct run_request *how = self->execution.how;
    struct arena *arena = job->machine.arena;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *report = (struct report){.started = now.tv_sec,
                              .labels = how->labels,
                              .rank_info = mpi_env_read().rank_info,
                              .passes = plan_passes(job->plan),
                              .sweep = job->sweep.family,
                              .interval_ns = how->interval_ms * NS_PER_MS};
    mpi_env_identify_run(arena, now, how->replaced_at, &report->rank_info);
    report->command = how->recorded_command;
    report->environment = how->recorded_environment;
    EACH (parameter, how->parameters)
        APPEND(arena, report->parameters, parameter->key);
    report->delay_ns = how->delay_ms == UNTIL_ORDERED ? 0 : how->delay_ms * NS_PER_MS;
    report->time_limit_ns =
        earlier_deadline(how->timeout_ms, how->interval_count * how->interval_ms) * NS_PER_MS;
    report->is_controlled = how->control != NULL;
    attachment_describe(&self->execution.attachment, arena, report);
    struct error ignored;
    const struct cpuset *cpus = job->where.attaches_to_all
                                    ? machine_online(&self->job->machine, &ignored)
                                    : job->plan->request.cpus;
    if (cpus)
        report->cpus = cpuset_text(cpus, arena);
    report->has_all_cpus = report->cpus && !job->where.cpu_list;
    report->counts_regions = how->regions != REGIONS_OFF;
    report->has_descendants = job->where.attaches_children;
    report->lacks_children = !job->where.system_wide && job->where.no_inherit;
    EACH (cgroup, job->plan->request.cgroups)
        APPEND(arena, report->cgroups, cgroup->name);
    if (report->passes > 1 && job->plan->reference != NOWHERE)
        report->reference = job->plan->request.reference->name;
    EACH (warning, job->warnings)
        report_warn(arena, report, *warning);
}

static bool needs_pass(const struct plan *plan, const struct row_spec *row_spec, int pass)
{
    for (size_t i = 0; pass < row_spec->pass && i < row_spec->sum_count; i++)
        EACH (slot, row_spec->sums[i].slots)
            if (*slot < plan->counter_slots &&
                plan_pass_of(plan, plan_group_of(plan, *slot)) == pass)
                return true;
    return pass == row_spec->pass;
}

/* Gives a partial status if a later pass did other work than the first, and else none. */
static struct count_status compare_with_first_pass(const struct measurement *self, size_t pass)
{
    struct arena *arena = self->job->machine.arena;
    const struct run *runs = self->report->runs.items;
    if (!runs[pass].interruption &&
        exit_statuses_match(runs[0].exit_status, runs[pass].exit_status))
        return pass_work_compare(arena, self->work.items, &self->work.items[pass], (int)pass);
    return status_new(
        STATUS_PARTIAL,
        arena_printf(arena, "pass %zu %s, so it may have done other work than pass 1", pass + 1,
                     runs[pass].interruption ? "was interrupted" : "ended differently"));
}

/*
 * Weakens the rows that need a pass whose work was unlike the first's. That goes into a copy of the
 * row specs, so that it also reaches the rows of a collector's parts, and no later repeat.
 */
static struct aggregation mark_unlike_passes(const struct measurement *self)
{
    struct arena *arena = self->job->machine.arena;
    struct aggregation marked = self->aggregation;
    for (size_t pass = 1; pass < self->work.count; pass++) {
        const struct count_status status = compare_with_first_pass(self, pass);
        if (!status.reason)
            continue;
        const struct aggregation before = marked;
        marked = (struct aggregation){0};
        EACH (row_spec, before.row_specs) {
            struct row_spec *copy = APPEND(arena, marked.row_specs, *row_spec);
            if (copy && needs_pass(self->job->plan, copy, (int)pass))
                copy->row.status = status_weaker(copy->row.status, status);
        }
    }
    return arena->failed ? self->aggregation : marked;
}

/* Marks the rows that need a pass which ended before -D or --control had let it count. */
static void mark_idle_passes(const struct measurement *self)
{
    const row_list *rows = &self->report->counts;
    EACH (run, self->report->runs)
        for (size_t i = 0; !run->elapsed_ns && i < rows->count; i++)
            if (needs_pass(self->job->plan, &self->aggregation.row_specs.items[i], run->pass))
                aggregate_mark_off(&(row_list){&rows->items[i], 1, 1});
}

static bool make_report(struct measurement *self, struct error *error)
{
    const struct job *job = self->job;
    struct report *report = self->report;
    struct arena *arena = job->machine.arena;
    const struct aggregation marked = mark_unlike_passes(self);
    aggregate_rows(&marked, NULL, self->combined, report->counts.items);
    mark_idle_passes(self);
    for (size_t i = 0; report->passes > 1 && i < report->counts.count; i++) {
        const size_t pass = (size_t)self->aggregation.row_specs.items[i].pass;
        if (pass < report->runs.count)
            APPEND(arena, report->runs.items[pass].counts, report->counts.items[i]);
    }
    const struct run *first = report->runs.items;
    aggregate_shadows(&self->aggregation, first->is_mistimed ? 0 : first->elapsed_ns,
                      report->counts.items);

    warn_of_counts(self);
    const struct execution *execution = &self->execution;
    if (execution->collector) {
        execution->collector->aggregation = &marked;
        execution->collector->ops->report(execution->collector, self->combined, report);
        execution->collector->aggregation = &self->aggregation;
    }
    if (execution->attachment.scopes.count && !report->interval_ns &&
        !attachment_add_totals(&execution->attachment, &execution->counting, report, error))
        return false;
    /* Functions run to thousands of rows, which a saved report should not have for every run. */
    if (report->passes == 1)
        report->runs.items[0].counts =
            report_has_functions(report) ? report->totals : report->counts;
    warn_of_runs(self);
    return arena_ok(arena, error);
}

/* Attaches, if that is asked for, and specifies the rows, which depend on the threads found. */
static bool specify_rows(struct measurement *self, struct error *error)
{
    struct job *job = self->job;
    struct execution *execution = &self->execution;
    struct attachment *attachment = &execution->attachment;
    struct arena *arena = job->machine.arena;
    if (job->where.attaches && !execution_attach(execution, error))
        return false;
    if (!rows_specify(job, attachment->scopes.items, true, &self->aggregation, error))
        return false;
    const size_t slots = plan_snapshot_size(job->plan);
    self->combined = plan_passes(job->plan) > 1 ? NEW(arena, struct reading, slots)
                                                : execution->counting.snapshot;
    if (execution->how->interval_ms) {
        intervals_init(&self->intervals, arena, &self->aggregation, slots);
        execution->intervals = &self->intervals;
    }
    return true;
}

/* Gives NULL if the job needs no collector, or without memory. */
static struct collector *new_collector(struct measurement *self)
{
    const struct collector_ops *ops = NULL;
    if (self->job->what.simulates)
        ops = &valgrind_collector;
    else if (self->execution.how->regions != REGIONS_OFF)
        ops = &region_collector;
    else if (self->job->plan->request.by_function)
        ops = &function_collector;
    else if (self->job->plan->request.by_task)
        ops = &task_collector;
    struct collector *collector = ops ? arena_alloc(self->job->machine.arena, 1, ops->size) : NULL;
    if (collector)
        *collector = (struct collector){ops,
                                        self->execution.how,
                                        &self->execution.counting,
                                        &self->aggregation,
                                        -1,
                                        &self->execution.context->choices};
    return collector;
}

bool measurement_init(struct measurement *measurement, struct job *job,
                      const struct run_request *how, struct run_context *context,
                      struct run_hooks hooks, struct error *error)
{
    *measurement = (struct measurement){.job = job, .hooks = hooks};
    return execution_init(&measurement->execution, job, how, context, error);
}

static bool count(struct measurement *self, bool is_first, struct error *error)
{
    struct arena *arena = self->job->machine.arena;
    if ((is_first || self->job->where.attaches) && !specify_rows(self, error))
        return false;
    self->report->counts = aggregate_new_rows(arena, &self->aggregation);
    self->execution.collector = new_collector(self);
    if (!arena_ok(arena, error))
        return false;
    if (is_first && self->execution.how->strict && !try_passes(self, error))
        return false;
    return run_passes(self, error);
}

bool measurement_run(struct measurement *measurement, struct report *report, struct error *error)
{
    struct attachment *attachment = &measurement->execution.attachment;
    const bool is_first = !measurement->report;
    measurement->report = report;
    measurement->work.count = 0;
    begin_report(measurement, report);
    const bool counted = count(measurement, is_first, error);
    measurement->has_lost_attached_tasks = attachment->is_open && !attachment->living;
    execution_detach(&measurement->execution);
    return report->runs.count && make_report(measurement, error) && counted;
}
