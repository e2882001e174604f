/* The collector of --per-command, --per-process and --per-thread for a launched command. */
#include <stdlib.h>
#include <string.h>

#include "plan/sampling.h"
#include "result/split.h"
#include "run/collector.h"
#include "run/tasks/task_table.h"

static const char *const loss_reasons[LOSS_KINDS] = {
    [LOSS_RUNNING] =
        "the kernel tells a task's count only at its exit, and some were still running "
        "when the command ended. " WAIT_ALL_ADVICE,
    [LOSS_LOST] =
        "the kernel dropped records of tasks, as they came faster than ctrstat could read "
        "them. Raise 'ulimit -l' or kernel.perf_event_mlock_kb if they are low",
    [LOSS_SILENT] = "the kernel wrote no count at the exit of some tasks",
};
static const char wrong_names[] =
    "the kernel dropped records of tasks, so some names and parents may be missing or wrong";
static const char estimates_differ[] =
    "the estimate of the total, less those of the tasks: each is scaled by its own time on a "
    "counter, and a short task may get none. The raw counts add up";

static const struct count_status sampled = {
    .code = STATUS_SCALED,
    .reason =
        "an estimate from samples, one in about a million events or a quarter of a millisecond: "
        "this kernel does not record a task's count at its exit. What no sample stands for is not "
        "attributed"};
static const struct count_status undersampled = {
    .code = STATUS_PARTIAL,
    .reason =
        "a lower bound: this kernel does not record a task's count at its exit, and gave "
        "fewer samples than the total calls for. What no sample stands for is not attributed"};
static const struct count_status lost_samples = {
    .code = STATUS_NOT_COUNTED,
    .reason =
        "it has no sample: this kernel does not record a task's count at its exit, and gave fewer "
        "samples than the total calls for. It is in what is not attributed"};
static const struct count_status unsampled = {
    .code = STATUS_NOT_COUNTED,
    .reason = "too little for a sample, and this kernel does not record a task's count "
              "at its exit. It is in what is not attributed"};
static const char total_alone[] =
    "not split by task: this kernel does not record a task's count at its exit, and this event "
    "cannot be sampled";
static const char still_running[] =
    "a lower bound: it was still running when the command ended. " WAIT_ALL_ADVICE;

/* The tasks that one row stands for. */
struct task_group {
    const struct task *const *tasks;
    size_t count;
};

struct task_count {
    struct task_counts counts;
    struct count_status status;
};

/* What the samples of one column are measured against. */
struct sampling {
    struct task_counts total;
    value_t enabled_per_running; /* of its event, over all its CPUs and kinds of core */
    bool lacks_samples;
};

struct breakdown {
    const struct job *job;
    const struct task_table *tasks;
    const struct reading *total;
    struct arena *arena;
    enum scope_key key; /* the finest task key that was asked for */
    ARRAY(struct task_group) owners;
    struct reading *snapshot;   /* of one task group, with each column in its first slot */
    struct task_count *rests;   /* for each column: the total, less the task groups so far */
    struct sampling *samplings; /* for each column, where the tasks' counts come from samples */
};

static const char *process_name(const struct task *task)
{
    return (task->leader->exec_thread ? task->leader->exec_thread : task->leader)->name;
}

static int compare_owners(const struct task *a, const struct task *b, enum scope_key key)
{
    if (key == SCOPE_COMM)
        return strcmp(process_name(a), process_name(b));
    if (key == SCOPE_PID) {
        a = a->leader;
        b = b->leader;
    }
    return ORDER(a->serial, b->serial);
}

static int by_owner(const void *a, const void *b, void *key)
{
    const struct task *first = *(const struct task *const *)a;
    const struct task *second = *(const struct task *const *)b;
    const int order = compare_owners(first, second, *(const enum scope_key *)key);
    return order ? order : compare_owners(first, second, SCOPE_TID);
}

static int by_birth(const void *a, const void *b)
{
    return compare_owners(*((const struct task_group *)a)->tasks,
                          *((const struct task_group *)b)->tasks, SCOPE_TID);
}

static void group_tasks(struct breakdown *self, struct arena *scratch)
{
    const size_t count = self->tasks->tasks.count;
    const struct task **sorted = NEW(scratch, const struct task *, count);
    if (!sorted || !count)
        return;
    memcpy(sorted, self->tasks->tasks.items, count * sizeof(struct task *));
    qsort_r(sorted, count, sizeof(struct task *), by_owner, &self->key);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_owners(sorted[first], sorted[end], self->key) == 0)
            end++;
        APPEND(scratch, self->owners, (struct task_group){sorted + first, end - first});
    }
    SORT(self->owners, by_birth);
}

/* Samples carry no times, so a task gets its share of the times of the total. */
static void apportion_time(const struct breakdown *self, size_t column, struct task_counts *counts)
{
    const struct sampling *sampling = &self->samplings[column];
    if (!plan_group_has_hardware(self->tasks->columns.items[column].group))
        return;
    const value_t part = sampling->total.value ? (value_t)counts->value / sampling->total.value : 0;
    const value_t running_ns = part * sampling->total.running_ns;
    counts->running_ns = (uint64_t)running_ns;
    counts->enabled_ns = (uint64_t)(running_ns * sampling->enabled_per_running);
}

/* On a hybrid CPU, a task's row may add up all kinds of core while its samples are on one. */
static bool has_samples(const struct breakdown *self, const struct task_group *owner, size_t column)
{
    const struct task_table *tasks = self->tasks;
    const bool adds_kinds = task_table_member(tasks, column)->encoding.on_one_core_type &&
                            (!self->job->where.no_merge || self->job->where.hybrid_merge);
    const size_t end = adds_kinds ? tasks->columns.count : column + 1;
    for (size_t other = adds_kinds ? 0 : column; other < end; other++)
        for (size_t i = 0; i < owner->count && task_table_shares_event(tasks, column, other); i++)
            if (owner->tasks[i]->counts[other].counts.value)
                return true;
    return false;
}

static void judge_samples(const struct breakdown *self, const struct task_group *owner,
                          size_t column, struct task_count *own)
{
    const struct sampling *sampling = &self->samplings[column];
    apportion_time(self, column, &own->counts);
    if (member_period(task_table_member(self->tasks, column)) == 1 || !sampling->total.value)
        return;
    const struct count_status some = sampling->lacks_samples ? undersampled : sampled;
    const struct count_status none = sampling->lacks_samples ? lost_samples : unsampled;
    own->status = status_weaker(own->status, has_samples(self, owner, column) ? some : none);
    self->rests[column].status = sampled;
}

static struct task_count count_of_group(const struct breakdown *self,
                                        const struct task_group *owner, size_t column)
{
    const struct task_table *tasks = self->tasks;
    const int pass = plan_pass_of(self->job->plan, tasks->columns.items[column].group);
    struct task_count own = {0};
    struct task_count *rest = &self->rests[column];
    bool has_any = false;
    for (size_t i = 0; i < owner->count; i++) {
        const struct task *task = owner->tasks[i];
        if (task->pass != pass)
            continue;
        if (!task_table_knows(tasks, task, column)) {
            own.status = status_new(STATUS_PARTIAL, loss_reasons[task->loss]);
            rest->status = status_weaker(rest->status, own.status);
            continue;
        }
        if (task->loss == LOSS_ESCAPED && !own.status.reason)
            own.status = exec_detach_status(self->arena, task->name);
        if (self->job->plan->request.by_samples &&
            (task->loss == LOSS_LOST || task->loss == LOSS_RUNNING))
            own.status = status_new(
                STATUS_PARTIAL, task->loss == LOSS_LOST ? loss_reasons[LOSS_LOST] : still_running);
        has_any = true;
        task_counts_add(&own.counts, task->counts[column].counts);
    }
    if (self->job->plan->request.by_samples)
        judge_samples(self, owner, column, &own);
    task_counts_subtract(&rest->counts, own.counts);
    if (!has_any && own.status.code == STATUS_PARTIAL)
        own.status.code = STATUS_NOT_COUNTED;
    if (self->key != SCOPE_TID && tasks->has_lost_tasks)
        own.status = status_weaker(own.status, status_new(STATUS_PARTIAL, loss_reasons[LOSS_LOST]));
    return own;
}

static void put_count(const struct breakdown *self, size_t column, struct task_count holding)
{
    const struct task_column *own = &self->tasks->columns.items[column];
    const size_t slot = plan_slot(own->group, 0, own->member);
    /* A task's record does not tell whether it was the one that lost its counter or its symbol. */
    const struct count_status whole = self->total[slot].status;
    if (whole.cause == CAUSE_EVICTED || whole.cause == CAUSE_OTHER_ADDRESS)
        holding.status = status_weaker(holding.status, whole);
    self->snapshot[slot] = (struct reading){.value = holding.counts.value,
                                            .enabled_ns = holding.counts.enabled_ns,
                                            .running_ns = holding.counts.running_ns,
                                            .status = holding.status};
}

static void name_part(const struct breakdown *self, const struct task_group *owner,
                      struct part *part)
{
    const struct task *task = owner->tasks[0];
    const struct task *above = task == task->leader ? task->parent : task->leader;
    scope_set_text(&part->scope, SCOPE_COMM,
                   self->key == SCOPE_TID ? task->name : process_name(task));
    part->ancestry = (struct ancestry){.serial = task->serial};
    if (self->key == SCOPE_COMM) {
        for (size_t i = 0; i < owner->count; i++)
            part->ancestry.processes +=
                owner->tasks[i] == owner->tasks[i]->leader && owner->tasks[i]->pass == task->pass;
        return;
    }
    part->ancestry.parent = above ? above->serial : 0;
    part->ancestry.ppid = task->ppid;
    scope_set_number(&part->scope, SCOPE_PID, task->pid);
    if (self->key == SCOPE_TID)
        scope_set_number(&part->scope, SCOPE_TID, task->tid);
}

/* Uncore events and the command's CPU times are known only for the whole. */
static bool can_split(const struct breakdown *self, const struct row_spec *row_spec,
                      const struct row *total)
{
    const struct plan *plan = self->job->plan;
    bool has_own = false;
    if (!status_has_value(total->status.code))
        return false;
    for (size_t i = 0; i < row_spec->sum_count; i++)
        EACH (slot, row_spec->sums[i].slots) {
            const bool is_own = *slot < plan->counter_slots &&
                                self->tasks->is_followed[self->tasks->column_of[*slot]];
            if (!is_own && *slot != plan_clock_slot(plan, row_spec->pass, TOOL_ELAPSED))
                return false;
            has_own |= is_own;
        }
    return has_own;
}

/* Whether the row has a count of the command's tasks that samples can't split. */
static bool is_unsampled(const struct breakdown *self, const struct row_spec *row_spec)
{
    const struct plan *plan = self->job->plan;
    for (size_t i = 0; plan->request.by_samples && i < row_spec->sum_count; i++)
        EACH (slot, row_spec->sums[i].slots)
            if (*slot < plan->counter_slots && plan_counts_tasks(plan_group_of(plan, *slot)) &&
                !member_period(task_table_member(self->tasks, self->tasks->column_of[*slot])))
                return true;
    return false;
}

static void add_owners(const struct breakdown *self, const struct split *split)
{
    EACH (owner, self->owners) {
        struct part part = {.snapshot = self->snapshot,
                            .elapsed_ns = split->report->runs.items[0].elapsed_ns};
        for (size_t column = 0; column < self->tasks->columns.count; column++)
            if (self->tasks->is_followed[column])
                put_count(self, column, count_of_group(self, owner, column));
        name_part(self, owner, &part);
        split_set_part(split, (size_t)(owner - self->owners.items), &part);
    }
}

/* Completes one row of the unattributed rest, and tells whether the report needs it. */
static bool settle_rest(const struct breakdown *self, const struct split *split, size_t index)
{
    const struct row *total = &split->report->counts.items[index];
    struct row *rest = split_row(split, index, self->owners.count);
    rest->shadow = (struct shadow_metric){0};
    /* With nothing left over, a ratio has no value, which is no reason for a row. */
    if (!status_has_value(rest->status.code) && !rest->enabled_ns)
        return false;
    if (total->running_ns < total->enabled_ns && row_adds_up(total)) {
        rest->value = total->value;
        for (const struct row *row = split_row(split, index, 0); row < rest; row++)
            rest->value -= status_has_value(row->status.code) ? row->value : 0;
        if (rest->status.code != STATUS_PARTIAL && !self->job->plan->request.by_samples)
            rest->status = rest->value != 0 ? status_new(STATUS_SCALED, estimates_differ)
                                            : (struct count_status){0};
    }
    return rest->status.code != STATUS_COUNTED;
}

/* Adds the last part, which has what no task can be given. */
static void add_rest(const struct breakdown *self, const struct split *split)
{
    const struct task_table *tasks = self->tasks;
    const bool has_lost = tasks->has_lost_counts || tasks->has_lost_tasks;
    for (size_t column = 0; column < tasks->columns.count; column++) {
        struct task_count rest = self->rests[column];
        if (!rest.status.reason && rest.counts.value)
            rest.status =
                status_new(STATUS_PARTIAL, loss_reasons[has_lost ? LOSS_LOST : LOSS_RUNNING]);
        if (self->job->plan->request.by_samples)
            apportion_time(self, column, &rest.counts);
        if (tasks->is_followed[column])
            put_count(self, column, rest.status.reason ? rest : (struct task_count){0});
    }
    struct part part = {.ancestry.serial = (uint32_t)tasks->tasks.count + 1,
                        .snapshot = self->snapshot};
    scope_set_text(&part.scope, SCOPE_COMM, ROW_UNATTRIBUTED_NAME);
    split_set_part(split, self->owners.count, &part);
    for (size_t i = 0; i < split->report->counts.count; i++)
        if (!split->stays_whole[i] && !settle_rest(self, split, i))
            *split_row(split, i, self->owners.count) = (struct row){0};
}

/* Each task can leave less than a period on each CPU that no sample stands for, and no more. */
static bool lacks_samples(const struct breakdown *self, size_t column)
{
    const struct task_column *counter = &self->tasks->columns.items[column];
    const uint64_t most_left =
        counter->group->targets.count *
        period_upper_bound(member_period(task_table_member(self->tasks, column)));
    uint64_t explained = 0;
    EACH (task, self->tasks->tasks)
        if ((*task)->pass == plan_pass_of(self->job->plan, counter->group))
            explained += (*task)->counts[column].counts.value + most_left;
    return explained < task_table_total(self->tasks, column, self->total).value;
}

static struct sampling sampling_of(const struct breakdown *self, size_t column)
{
    size_t targets = 0;
    const struct task_counts event =
        task_table_event_total(self->tasks, column, self->total, &targets);
    return (struct sampling){
        .total = task_table_total(self->tasks, column, self->total),
        .enabled_per_running = event.running_ns ? (value_t)event.enabled_ns / event.running_ns : 0,
        .lacks_samples = lacks_samples(self, column)};
}

static void prepare(struct breakdown *self, struct arena *scratch)
{
    const struct plan *plan = self->job->plan;
    const size_t size = plan_snapshot_size(plan);
    self->snapshot = NEW(scratch, struct reading, size);
    self->rests = NEW(scratch, struct task_count, self->tasks->columns.count);
    self->samplings = NEW(scratch, struct sampling, self->tasks->columns.count);
    group_tasks(self, scratch);
    if (scratch->failed)
        return;
    for (size_t slot = plan->counter_slots; slot < size; slot++)
        self->snapshot[slot] = self->total[slot];
    for (size_t column = 0; column < self->tasks->columns.count; column++) {
        self->rests[column].counts = task_table_total(self->tasks, column, self->total);
        if (plan->request.by_samples)
            self->samplings[column] = sampling_of(self, column);
    }
}

struct task_collector {
    struct collector collector;
    struct task_table tasks;
};

static struct task_table *table_of(struct collector *collector)
{
    return &((struct task_collector *)collector)->tasks;
}

static bool start_tasks(struct collector *collector, const struct workload *workload,
                        struct error *error)
{
    struct task_table *tasks = table_of(collector);
    if (!task_table_open(tasks, workload->arena, &collector->counting->counters, workload->pid,
                         error))
        return false;
    collector->fd = tasks->sideband.queue.ready;
    return true;
}

static void poll_tasks(struct collector *collector)
{
    task_table_update(table_of(collector));
}

static bool finish_tasks(struct collector *collector, const struct workload *workload,
                         struct error *error)
{
    task_table_settle(table_of(collector), collector->counting->snapshot);
    return arena_ok(workload->arena, error);
}

static void close_tasks(struct collector *collector)
{
    task_table_close(table_of(collector));
}

static void report_tasks(struct collector *collector, const struct reading *snapshot,
                         struct report *report)
{
    SCOPED_ARENA scratch = {0};
    const struct job *job = collector->counting->job;
    struct arena *arena = job->machine.arena;
    struct breakdown self = {.job = job,
                             .tasks = table_of(collector),
                             .total = snapshot,
                             .arena = arena,
                             .key = scope_finest_task(job->where.splits)};
    prepare(&self, &scratch);
    arena->failed |= scratch.failed;
    struct split split;
    if (!split_init(&split, arena, collector->aggregation, report, self.owners.count + 1))
        return;
    for (size_t i = 0; i < report->counts.count; i++) {
        const struct row_spec *row_spec = &collector->aggregation->row_specs.items[i];
        split.stays_whole[i] = !can_split(&self, row_spec, &report->counts.items[i]);
        if (is_unsampled(&self, row_spec))
            row_add_note(arena, &report->counts.items[i], total_alone);
    }
    add_owners(&self, &split);
    add_rest(&self, &split);
    split_finish(&split, WHOLE_IN_TOTALS);
    if (self.tasks->has_lost_tasks)
        APPEND(arena, report->warnings, wrong_names);
}

const struct collector_ops task_collector = {
    .size = sizeof(struct task_collector),
    .start = start_tasks,
    .poll = poll_tasks,
    .finish = finish_tasks,
    .close = close_tasks,
    .report = report_tasks,
};
