/* The tasks of a launched tree, each with its name, its parent and what it counted. */
#pragma once

#include <poll.h>

#include "counter/sideband.h"

/* Why a task has no count, or only a part of one. */
enum task_loss { LOSS_NONE, LOSS_RUNNING, LOSS_LOST, LOSS_SILENT, LOSS_ESCAPED, LOSS_KINDS };

struct task {
    uint32_t serial; /* from 1 in order of birth: unlike a pid, never used twice */
    uint32_t pid, tid, ppid;
    struct task *leader;      /* its process's first thread, which may be itself */
    struct task *parent;      /* of a leader: the leader of the process that forked it, or NULL */
    struct task *exec_thread; /* of a leader: the thread that took its place by an exec, or NULL */
    char name[COMM_SIZE];
    int pass;
    bool has_ended;
    bool is_loading; /* it has begun an exec */
    enum task_loss loss;
    struct swap_guard swap_guard;
    struct {
        uint32_t records; /* each target of the counter gives one */
        struct task_counts counts;
    } counts[]; /* for each column */
};

/* A column is one member of one of the plan's groups, over all its targets. */
struct task_column {
    const struct group *group;
    size_t member;
};

/* The table starts zeroed, and keeps the tasks of every pass. */
struct task_table {
    struct arena *arena;
    const struct counters *counters;
    struct sideband sideband;
    ARRAY(struct task *) tasks;
    size_t first; /* the index of this pass's first task */
    uint32_t own_pid;
    bool root_is_owner;    /* the counters were opened on the first task, which leaves no counts */
    struct task ***by_tid; /* in pages: the latest task to have each id */
    ARRAY(struct task_column) columns;
    size_t *column_of;   /* for each counter slot */
    bool *is_followed;   /* for each column, in its own pass */
    bool has_lost_tasks; /* so names and parents may be wrong, and tasks missing */
    bool has_lost_counts;
};

static inline bool task_table_knows(const struct task_table *tasks, const struct task *task,
                                    size_t column)
{
    return tasks->counters->plan->request.by_samples ||
           task->counts[column].records == tasks->columns.items[column].group->targets.count;
}

static inline const struct group_member *task_table_member(const struct task_table *tasks,
                                                           size_t column)
{
    const struct task_column *own = &tasks->columns.items[column];
    return &own->group->members.items[own->member];
}

/* Whether two columns count one event, as on a hybrid CPU those for its kinds of core do. */
bool task_table_shares_event(const struct task_table *tasks, size_t column, size_t other);
/* The sum over all the columns of that column's event. *targets gets how many targets they have. */
struct task_counts task_table_event_total(const struct task_table *tasks, size_t column,
                                          const struct reading *snapshot, size_t *targets);
/* The sum of the column's slots in a snapshot. */
struct task_counts task_table_total(const struct task_table *tasks, size_t column,
                                    const struct reading *snapshot);
/* For counters that were just opened on root or, if that is 0, on ourselves. */
bool task_table_open(struct task_table *tasks, struct arena *arena, const struct counters *counters,
                     pid_t root, struct error *error);
/*
 * Takes in new records. Call it before the last read of the counters, so that the total includes
 * every task's counts.
 */
void task_table_update(struct task_table *tasks);
/* Decides what each task has lost, and marks the readings in snapshot that this casts doubt on. */
void task_table_settle(struct task_table *tasks, struct reading *snapshot);
/* Forgets the tasks of a pass that was not settled. */
void task_table_close(struct task_table *tasks);
