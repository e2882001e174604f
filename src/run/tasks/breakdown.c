#include "run/tasks/breakdown.h"

#include <stdlib.h>
#include <string.h>

#include "run/losses.h"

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
        "this "
        "kernel "
        "does not record a task's count at its exit. What no sample stands for is not attributed"};
static const struct count_status undersampled = {
    .code = STATUS_PARTIAL,
    .reason = "a lower bound: this kernel does not record a task's count at its exit, and gave "
              "fewer samples "
              "than the total calls for. What no sample stands for is not attributed"};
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
    const struct aggregation *aggregation;
    const struct reading *total;
    struct arena *arena;
    enum scope_key key; /* the finest that was asked for */
    ARRAY(struct task_group) owners;
    struct reading *snapshot;   /* of one account, with each column in its first slot */
    struct task_count *rests;   /* for each column: the total, less the accounts so far */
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

/* Samples carry no times, so a share gets its part of the total's if the counter was shared. */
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

/* On a hybrid CPU a task may have all its samples on one kind of core, and its row adds the kinds.
 */
static bool has_samples(const struct breakdown *self, const struct task_group *owner, size_t column)
{
    const struct task_table *tasks = self->tasks;
    const struct request *request = self->job->request;
    const bool adds_kinds = task_table_member(tasks, column)->encoding.on_one_core_type &&
                            (!request->no_merge || request->hybrid_merge);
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

static struct task_count take_account(const struct breakdown *self, const struct task_group *owner,
                                      size_t column)
{
    const struct task_table *tasks = self->tasks;
    const int pass = plan_pass_of(&self->job->plan, tasks->columns.items[column].group);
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
            own.status = status_new(STATUS_PARTIAL, losses_escape(self->arena, task->name));
        if (self->job->plan.request.by_samples &&
            (task->loss == LOSS_LOST || task->loss == LOSS_RUNNING))
            own.status = status_new(
                STATUS_PARTIAL, task->loss == LOSS_LOST ? loss_reasons[LOSS_LOST] : still_running);
        has_any = true;
        task_counts_add(&own.counts, task->counts[column].counts);
    }
    if (self->job->plan.request.by_samples)
        judge_samples(self, owner, column, &own);
    task_counts_subtract(&rest->counts, own.counts);
    if (!has_any && own.status.code == STATUS_PARTIAL)
        own.status.code = STATUS_NOT_COUNTED;
    if (self->key != SCOPE_TID && tasks->has_lost_tasks)
        own.status = status_weaker(own.status, status_new(STATUS_PARTIAL, loss_reasons[LOSS_LOST]));
    return own;
}

static void put(const struct breakdown *self, size_t column, struct task_count holding)
{
    const struct task_column *own = &self->tasks->columns.items[column];
    self->snapshot[plan_slot(own->group, 0, own->member)] =
        (struct reading){.value = holding.counts.value,
                         .enabled_ns = holding.counts.enabled_ns,
                         .running_ns = holding.counts.running_ns,
                         .status = holding.status};
}

static void label(const struct breakdown *self, const struct task_group *owner, struct row *row)
{
    const struct task *task = owner->tasks[0];
    const struct task *above = task == task->leader ? task->parent : task->leader;
    scope_set_text(&row->scope, SCOPE_COMM,
                   self->key == SCOPE_TID ? task->name : process_name(task));
    row->ancestry = (struct ancestry){.serial = task->serial};
    if (self->key == SCOPE_COMM) {
        for (size_t i = 0; i < owner->count; i++)
            row->ancestry.processes +=
                owner->tasks[i] == owner->tasks[i]->leader && owner->tasks[i]->pass == task->pass;
        return;
    }
    row->ancestry.parent = above ? above->serial : 0;
    row->ancestry.ppid = task->ppid;
    scope_set_number(&row->scope, SCOPE_PID, task->pid);
    if (self->key == SCOPE_TID)
        scope_set_number(&row->scope, SCOPE_TID, task->tid);
}

/* Uncore events and the command's CPU times are known only for the whole. */
static bool can_split(const struct breakdown *self, const struct row_spec *row_spec,
                      const struct row *total)
{
    const struct plan *plan = &self->job->plan;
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
    const struct plan *plan = &self->job->plan;
    for (size_t i = 0; plan->request.by_samples && i < row_spec->sum_count; i++)
        EACH (slot, row_spec->sums[i].slots)
            if (*slot < plan->counter_slots && plan_counts_tasks(plan_group_of(plan, *slot)) &&
                !member_period(task_table_member(self->tasks, self->tasks->column_of[*slot])))
                return true;
    return false;
}

/* The rows of one event: first the accounts', and then one for the rest if there is any. */
struct block {
    bool is_split;
    size_t first;
};

static void fill_accounts(struct breakdown *self, const struct block *blocks, struct row *made,
                          struct shadow_metric *ratios, struct report *report)
{
    const struct aggregation *aggregation = self->aggregation;
    EACH (owner, self->owners) {
        const size_t index = (size_t)(owner - self->owners.items);
        for (size_t column = 0; column < self->tasks->columns.count; column++)
            if (self->tasks->is_followed[column])
                put(self, column, take_account(self, owner, column));
        aggregate_rows(aggregation, NULL, self->snapshot, made);
        for (size_t i = 0; i < aggregation->row_specs.count; i++) {
            label(self, owner, &made[i]);
            if (blocks[i].is_split)
                report->counts.items[blocks[i].first + index] = made[i];
        }
        const size_t count =
            aggregate_metrics(aggregation, made, report->runs.items[0].elapsed_ns, ratios);
        for (struct shadow_metric *ratio = ratios; ratio < ratios + count; ratio++) {
            const struct block *block = &blocks[ratio->row];
            ratio->row = block->first + index;
            if (block->is_split)
                APPEND(self->arena, report->metrics, *ratio);
        }
    }
}

/* Completes the row that follows the accounts' rows, and tells whether it is needed. */
static bool settle_rest(const struct breakdown *self, const struct row *total, struct row *rest)
{
    scope_set_text(&rest->scope, SCOPE_COMM, ROW_REST_NAME);
    rest->ancestry.serial = (uint32_t)self->tasks->tasks.count + 1;
    if (total->running_ns < total->enabled_ns && row_adds_up(total)) {
        rest->value = total->value;
        for (const struct row *row = rest - self->owners.count; row < rest; row++)
            rest->value -= status_has_value(row->status.code) ? row->value : 0;
        if (rest->status.code != STATUS_PARTIAL && !self->job->plan.request.by_samples)
            rest->status = rest->value != 0 ? status_new(STATUS_SCALED, estimates_differ)
                                            : (struct count_status){0};
    }
    return rest->status.code != STATUS_COUNTED;
}

/* Fills in the rows for the rest, and closes up the places of those that are not needed. */
static void fill_rests(struct breakdown *self, const struct block *blocks, struct row *made,
                       size_t *moved_to, struct report *report)
{
    for (size_t column = 0; column < self->tasks->columns.count; column++) {
        struct task_count rest = self->rests[column];
        if (!rest.status.reason && rest.counts.value)
            rest.status =
                status_new(STATUS_PARTIAL,
                           loss_reasons[self->tasks->has_lost_counts || self->tasks->has_lost_tasks
                                            ? LOSS_LOST
                                            : LOSS_RUNNING]);
        if (self->job->plan.request.by_samples)
            apportion_time(self, column, &rest.counts);
        if (self->tasks->is_followed[column])
            put(self, column, rest.status.reason ? rest : (struct task_count){0});
    }
    aggregate_rows(self->aggregation, NULL, self->snapshot, made);
    struct row *rows = report->counts.items;
    size_t count = 0;
    for (size_t i = 0; i < report->totals.count; i++) {
        const struct row *total = &report->totals.items[i];
        size_t end = blocks[i].first + (blocks[i].is_split ? self->owners.count : 0);
        rows[end] = blocks[i].is_split ? made[i] : *total;
        /* With nothing left over, a ratio has no value, which is no reason for a row. */
        const bool is_void = !status_has_value(made[i].status.code) && !made[i].enabled_ns;
        end += !blocks[i].is_split || (!is_void && settle_rest(self, total, &rows[end]));
        for (size_t from = blocks[i].first; from < end; from++) {
            moved_to[from] = count;
            rows[count++] = rows[from];
        }
    }
    report->counts.count = count;
    EACH (metric, report->metrics)
        metric->row = moved_to[metric->row];
}

/* Each task can leave less than a period on each CPU that no sample stands for, and no more. */
static bool lacks_samples(const struct breakdown *self, size_t column)
{
    const struct task_column *counter = &self->tasks->columns.items[column];
    const uint64_t most_left =
        counter->group->targets.count *
        period_at_most(member_period(task_table_member(self->tasks, column)));
    uint64_t explained = 0;
    EACH (task, self->tasks->tasks)
        if ((*task)->pass == plan_pass_of(&self->job->plan, counter->group))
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
    const struct plan *plan = &self->job->plan;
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

void breakdown_apply(const struct job *job, const struct task_table *tasks,
                     const struct aggregation *aggregation, const struct reading *snapshot,
                     struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct arena *arena = job->machine.arena;
    struct breakdown self = {.job = job,
                             .tasks = tasks,
                             .aggregation = aggregation,
                             .total = snapshot,
                             .arena = arena,
                             .key = scope_finest_task(job->splits)};
    prepare(&self, &scratch);
    struct block *blocks = NEW(&scratch, struct block, aggregation->row_specs.count);
    size_t room = 0;
    for (size_t i = 0; blocks && i < aggregation->row_specs.count; i++) {
        blocks[i] = (struct block){
            can_split(&self, &aggregation->row_specs.items[i], &report->counts.items[i]), room};
        if (is_unsampled(&self, &aggregation->row_specs.items[i]))
            row_add_note(arena, &report->counts.items[i], total_alone);
        room += 1 + (blocks[i].is_split ? self.owners.count : 0);
    }
    struct row *made = NEW(&scratch, struct row, aggregation->row_specs.count);
    struct shadow_metric *ratios = NEW(&scratch, struct shadow_metric, aggregation->ratios.count);
    size_t *moved_to = NEW(&scratch, size_t, room);
    struct row *rows = NEW(arena, struct row, room);
    arena->failed |= scratch.failed;
    if (!blocks || !made || !ratios || !moved_to || !rows || arena->failed)
        return;

    report->totals = report->counts;
    report->total_metrics = report->metrics;
    report->counts = (row_list){rows, room, room};
    report->metrics = (shadow_metric_list){0};
    fill_accounts(&self, blocks, made, ratios, report);
    fill_rests(&self, blocks, made, moved_to, report);
    if (tasks->has_lost_tasks)
        APPEND(arena, report->warnings, wrong_names);
}
