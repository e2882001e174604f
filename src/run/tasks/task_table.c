#include "run/tasks/task_table.h"

#include "counter/detach_watch.h"
#include "plan/sampling.h"

#include <string.h>
#include <unistd.h>

enum { TID_PAGE = 1 << 10, TID_PAGES = 1 << 12 }; /* the kernel's ids end at 2^22 */

static struct task **place_of(struct task_table *tasks, uint32_t tid)
{
    struct task ***page = &tasks->by_tid[tid / TID_PAGE % TID_PAGES];
    if (!*page)
        *page = NEW(tasks->arena, struct task *, TID_PAGE);
    return *page ? &(*page)[tid % TID_PAGE] : NULL;
}

static struct task *find(struct task_table *tasks, uint32_t pid, uint32_t tid)
{
    struct task **place = place_of(tasks, tid);
    struct task *task = place ? *place : NULL;
    return task && task->pid == pid && task->serial > tasks->first ? task : NULL;
}

static struct task *add(struct task_table *tasks, uint32_t pid, uint32_t tid)
{
    const struct task *first = pid == tid ? NULL : find(tasks, pid, pid);
    struct task **place = place_of(tasks, tid);
    struct task *task =
        arena_alloc(tasks->arena, 1, sizeof *task + tasks->columns.count * sizeof *task->counts);
    if (!place || !task || !APPEND(tasks->arena, tasks->tasks, task))
        return NULL;
    *task = (struct task){.serial = (uint32_t)tasks->tasks.count,
                          .pid = pid,
                          .tid = tid,
                          .ppid = first ? first->ppid : 0,
                          .leader = first ? first->leader : task,
                          .name = "?",
                          .pass = tasks->counters->set};
    return *place = task;
}

static void note_fork(struct task_table *tasks, const struct sideband_record *record)
{
    struct task *creator = find(tasks, record->parent.pid, record->parent.tid);
    /* This fails only for a task that has ended since, or that can no longer be counted. */
    if (creator && tasks->sideband.guards_parents && !creator->swap_guard.is_open &&
        !creator->has_ended)
        swap_guard_open(&tasks->sideband, (pid_t)creator->tid, &creator->swap_guard);
    struct task *task = add(tasks, record->pid, record->tid);
    if (task && creator)
        memcpy(task->name, creator->name, COMM_SIZE);
    if (task && record->pid == record->tid) {
        task->ppid = record->parent.pid;
        task->parent = creator ? creator->leader : NULL;
    }
}

/* A thread that execs outlives the rest of its process, and takes over the first thread's id. */
static struct task *find_exec_thread(struct task_table *tasks, const struct task *ended)
{
    for (size_t i = tasks->tasks.count; i > ended->leader->serial; i--) {
        struct task *task = tasks->tasks.items[i - 1];
        if (task->leader == ended->leader && !task->has_ended)
            return *place_of(tasks, task->pid) = task->leader->exec_thread = task;
    }
    return NULL;
}

/*
 * The task that a record is about. A task whose fork record was lost is never taken for an earlier
 * one with its id.
 */
static struct task *task_of_record(struct task_table *tasks, const struct sideband_record *record)
{
    struct task *task = find(tasks, record->pid, record->tid);
    if (task && record->kind == RECORD_READ)
        task = task_table_knows(tasks, task, tasks->column_of[record->count.slot]) ? NULL : task;
    else if (task && task->has_ended && record->kind != RECORD_SAMPLE)
        task = record->kind == RECORD_EXEC && !tasks->has_lost_tasks ? find_exec_thread(tasks, task)
                                                                     : NULL;
    tasks->has_lost_tasks |= !task;
    return task ? task : add(tasks, record->pid, record->tid);
}

static void note(struct task_table *tasks, const struct sideband_record *record)
{
    if (record->pid == tasks->own_pid)
        return;
    if (record->kind == RECORD_FORK) {
        note_fork(tasks, record);
        return;
    }
    struct task *task = task_of_record(tasks, record);
    if (!task)
        return;
    if (record->kind == RECORD_EXEC || record->kind == RECORD_COMM)
        memcpy(task->name, record->name, COMM_SIZE);
    if (record->kind == RECORD_EXEC || record->kind == RECORD_MMAP)
        task->is_loading = record->kind == RECORD_EXEC;
    if (record->kind == RECORD_EXIT) {
        task->has_ended = true;
        swap_guard_close(&task->swap_guard);
    }
    if (record->kind == RECORD_READ || record->kind == RECORD_SAMPLE) {
        const size_t column = tasks->column_of[record->count.slot];
        task->counts[column].records++;
        task_counts_add(&task->counts[column].counts, record->count.counts);
    }
}

static void prepare(struct task_table *tasks, struct arena *arena, const struct counters *counters)
{
    const struct plan *plan = counters->plan;
    *tasks = (struct task_table){.arena = arena,
                                 .counters = counters,
                                 .own_pid = (uint32_t)getpid(),
                                 .by_tid = NEW(arena, struct task **, TID_PAGES),
                                 .column_of = NEW(arena, size_t, plan->counter_slots)};
    EACH (group, plan->groups)
        for (size_t member = 0; member < group->members.count; member++) {
            for (size_t target = 0; tasks->column_of && target < group->targets.count; target++)
                tasks->column_of[plan_slot(group, target, member)] = tasks->columns.count;
            APPEND(arena, tasks->columns, (struct task_column){group, member});
        }
    tasks->is_followed = NEW(arena, bool, tasks->columns.count);
}

static bool follows_now(const struct task_table *tasks, size_t column)
{
    const struct task_column *own = &tasks->columns.items[column];
    return sideband_follows(tasks->counters, own->group, own->member);
}

bool task_table_open(struct task_table *tasks, struct arena *arena, const struct counters *counters,
                     pid_t root, struct error *error)
{
    if (!tasks->arena)
        prepare(tasks, arena, counters);
    if (!arena_ok(arena, error) || !sideband_open(&tasks->sideband, arena, counters, root, error))
        return false;
    tasks->root_is_owner = root != 0;
    for (size_t column = 0; column < tasks->columns.count; column++)
        tasks->is_followed[column] |= follows_now(tasks, column);
    if (root)
        note_fork(tasks, &(struct sideband_record){.pid = (uint32_t)root,
                                                   .tid = (uint32_t)root,
                                                   .parent = {tasks->own_pid, tasks->own_pid}});
    return arena_ok(tasks->arena, error);
}

void task_table_update(struct task_table *tasks)
{
    const struct sideband_record *records = NULL;
    const size_t count = record_queue_take(&tasks->sideband.queue, &records);
    tasks->has_lost_tasks |= tasks->sideband.queue.lost_tasks;
    tasks->has_lost_counts |= tasks->sideband.queue.lost_counts;
    for (size_t i = 0; i < count; i++)
        note(tasks, &records[i]);
}

struct task_counts task_table_total(const struct task_table *tasks, size_t column,
                                    const struct reading *snapshot)
{
    const struct task_column *own = &tasks->columns.items[column];
    struct task_counts total = {0};
    for (size_t target = 0; target < own->group->targets.count; target++) {
        const struct reading *reading = &snapshot[plan_slot(own->group, target, own->member)];
        task_counts_add(
            &total, (struct task_counts){reading->value, reading->enabled_ns, reading->running_ns});
    }
    return total;
}

bool task_table_shares_event(const struct task_table *tasks, size_t column, size_t other)
{
    const struct group_member *own = task_table_member(tasks, column);
    return column == other ||
           (own->encoding.on_one_core_type && own->evsel == task_table_member(tasks, other)->evsel);
}

struct task_counts task_table_event_total(const struct task_table *tasks, size_t column,
                                          const struct reading *snapshot, size_t *targets)
{
    struct task_counts total = {0};
    *targets = 0;
    for (size_t other = 0; other < tasks->columns.count; other++) {
        if (task_table_shares_event(tasks, column, other)) {
            task_counts_add(&total, task_table_total(tasks, other, snapshot));
            *targets += tasks->columns.items[other].group->targets.count;
        }
    }
    return total;
}

static void mark(const struct task_table *tasks, size_t column, struct count_status status,
                 struct reading *snapshot)
{
    const struct task_column *own = &tasks->columns.items[column];
    struct reading *reading = &snapshot[plan_slot(own->group, 0, own->member)];
    reading->status = status_weaker(reading->status, status);
}

/* The first task's count is what the other tasks leave of the total, if all of theirs are known. */
static void deduce_root(const struct task_table *tasks, size_t column,
                        const struct reading *snapshot)
{
    struct task_counts rest = task_table_total(tasks, column, snapshot);
    if (tasks->has_lost_counts || tasks->counters->plan->request.by_samples)
        return;
    for (size_t i = tasks->first + 1; i < tasks->tasks.count; i++) {
        if (!task_table_knows(tasks, tasks->tasks.items[i], column))
            return;
        task_counts_subtract(&rest, tasks->tasks.items[i]->counts[column].counts);
    }
    struct task *root = tasks->tasks.items[tasks->first];
    root->counts[column].records = (uint32_t)tasks->columns.items[column].group->targets.count;
    root->counts[column].counts = rest;
}

static enum task_loss loss_of(const struct task_table *tasks, const struct task *task,
                              const index_list *columns)
{
    bool is_whole = true;
    EACH (column, *columns)
        is_whole &= task_table_knows(tasks, task, *column);
    if (tasks->counters->plan->request.by_samples && tasks->has_lost_counts)
        return LOSS_LOST;
    if (tasks->counters->plan->request.by_samples && !task->has_ended && !tasks->has_lost_tasks)
        return LOSS_RUNNING;
    if (is_whole)
        return task->is_loading && !tasks->has_lost_tasks ? LOSS_ESCAPED : LOSS_NONE;
    if (tasks->has_lost_counts)
        return LOSS_LOST;
    return task->has_ended ? LOSS_SILENT : LOSS_RUNNING;
}

/*
 * At a switch between a task and one that it forked, an older kernel swaps their counters, and then
 * swaps the counts back by position. Multiplexing changes the positions between forks.
 */
static void mark_swapped_counts(const struct task_table *tasks, const index_list *columns,
                                struct reading *snapshot)
{
    static const struct count_status mixed = {
        .code = STATUS_NOT_COUNTED,
        .reason = "the events were multiplexed, and before Linux 6.12 the kernel then mixes up "
                  "their counts by task. Name fewer events, or use --per-command with '--multiplex "
                  "passes'"};
    const size_t forkless = tasks->root_is_owner ? 2 : 1;
    if (kernel_keeps_tasks_apart() || tasks->counters->plan->request.by_samples ||
        tasks->tasks.count - tasks->first <= forkless)
        return;
    bool took_turns = false;
    EACH (column, *columns) {
        const struct group *group = tasks->columns.items[*column].group;
        size_t targets = 0;
        const struct task_counts total = task_table_event_total(tasks, *column, snapshot, &targets);
        const bool is_on_every_cpu =
            (int)targets == cpuset_count(tasks->counters->plan->request.by_task);
        took_turns |= plan_group_has_hardware(group) && targets && is_on_every_cpu &&
                      total.running_ns + NS_PER_MS < total.enabled_ns / targets;
    }
    EACH (column, *columns)
        if (took_turns && plan_group_has_hardware(tasks->columns.items[*column].group))
            mark(tasks, *column, mixed, snapshot);
}

void task_table_settle(struct task_table *tasks, struct reading *snapshot)
{
    static const struct count_status throttled = {
        .code = STATUS_PARTIAL,
        .reason = "a lower bound: the kernel paused counters whose samples came too fast. "
                  "Raise kernel.perf_event_max_sample_rate"};
    if (!tasks->sideband.queue.rings.count || tasks->tasks.count == tasks->first)
        return;
    index_list columns = {0};
    for (size_t column = 0; column < tasks->columns.count; column++)
        if (follows_now(tasks, column))
            APPEND(tasks->arena, columns, column);
    EACH (column, columns)
        if (tasks->root_is_owner)
            deduce_root(tasks, *column, snapshot);
    const struct task *escaped = NULL;
    struct task *root = tasks->tasks.items[tasks->first];
    for (size_t i = tasks->first; i < tasks->tasks.count; i++) {
        struct task *task = tasks->tasks.items[i];
        task->loss = loss_of(tasks, task, &columns);
        escaped = !escaped && task->loss == LOSS_ESCAPED ? task : escaped;
        /* A first task whose count can't be deduced gets the loss of the task that prevents it. */
        if (tasks->root_is_owner && root->loss == LOSS_SILENT && task->loss == LOSS_RUNNING)
            root->loss = LOSS_RUNNING;
    }
    EACH (column, columns) {
        if (escaped)
            mark(tasks, *column, exec_detach_status(tasks->arena, escaped->name), snapshot);
        if (tasks->sideband.queue.was_throttled)
            mark(tasks, *column, throttled, snapshot);
    }
    mark_swapped_counts(tasks, &columns, snapshot);
    tasks->first = tasks->tasks.count;
}

void task_table_close(struct task_table *tasks)
{
    if (tasks->sideband.guards_parents)
        EACH (task, tasks->tasks)
            swap_guard_close(&(*task)->swap_guard);
    sideband_close(&tasks->sideband);
    tasks->tasks.count = tasks->first;
}
