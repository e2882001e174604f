/* Reads perf's sideband records of a workload's tasks: forks, names, exits and final counts. */
#pragma once

#include <sys/param.h>

#include "counter/counters.h"
#include "counter/exec_detach.h"

enum sideband_kind {
    RECORD_FORK,
    RECORD_EXEC,
    RECORD_COMM,
    RECORD_MMAP,   /* of code, which follows each exec that leaves the counters attached */
    RECORD_SAMPLE, /* a part of a count */
    RECORD_EXIT,
    RECORD_READ,
};

/* One task's counts on one counter. */
struct task_counts {
    uint64_t value, enabled_ns, running_ns;
};

static inline void task_counts_add(struct task_counts *sum, struct task_counts part)
{
    *sum = (struct task_counts){sum->value + part.value, sum->enabled_ns + part.enabled_ns,
                                sum->running_ns + part.running_ns};
}

static inline void task_counts_subtract(struct task_counts *sum, struct task_counts part)
{
    /* A total's time may come from its timekeeper, which is started a little later. */
    *sum = (struct task_counts){sum->value - part.value,
                                sum->enabled_ns - MIN(sum->enabled_ns, part.enabled_ns),
                                sum->running_ns - part.running_ns};
}

struct sideband_record {
    uint64_t time_ns;
    enum sideband_kind kind;
    uint32_t pid, tid;
    union {
        struct {
            uint32_t pid, tid;
        } parent;
        char name[COMM_SIZE];
        struct {
            size_t slot; /* on the group's first target; each target gives a record */
            struct task_counts counts;
        } count;
    };
};

/*
 * When the kernel switches between a task and one that it forked, it swaps their counters, which is
 * faster than reloading them. The child then leaves no counts at its exit, or takes along its
 * parent's progress towards the next sample. A swap guard prevents that: it is an event on the
 * parent that is not inherited. Zeroed, it is closed.
 */
struct swap_guard {
    bool is_open;
    int software, hardware; /* before Linux 6.2, the two kinds of event are swapped separately */
};

/* Zeroed, it is closed. */
struct sideband {
    struct arena *arena;
    ARRAY(struct ring) rings;
    size_t ring_bytes;
    struct swap_guard swap_guard;        /* on the task that the counters were opened on */
    const struct group_member *hardware; /* for hardware swap guards, or NULL */
    bool guards_parents; /* each task needs a swap guard once it forks, for fair samples */
    ARRAY(struct sideband_record) records;
    size_t taken;       /* how many records the last sideband_take() returned */
    int ready;          /* an epoll descriptor, readable when there are records to take */
    bool lost_counts;   /* a ring was full, so counts or samples may be missing */
    bool lost_tasks;    /* a ring was full, so other kinds of record may be missing */
    bool was_throttled; /* the kernel stopped a counter for a while, as its samples came too fast */
};

/*
 * Follows the counters that this pass reports. They were opened on task, with 0 for the caller.
 * Only the task's descendants leave counts, and not the task itself.
 */
bool sideband_open(struct sideband *sideband, struct arena *arena, const struct counters *counters,
                   pid_t task, struct error *error);
/* Opens a swap guard on the task. Gives 0 or -errno. The guard must be closed either way. */
int swap_guard_open(const struct sideband *sideband, pid_t task, struct swap_guard *swap_guard);
void swap_guard_close(struct swap_guard *swap_guard);
/* Whether the sideband records the counts of that member of the group. */
bool sideband_follows(const struct counters *counters, const struct group *group, size_t member);
/* Gives the records since the last call, in causal order. They are valid until the next call. */
size_t sideband_take(struct sideband *sideband, const struct sideband_record **records);
/* Whether the kernel records a task's counts at its exit, as Linux 6.1 fails to. */
bool sideband_gets_counts(void);
/* Whether the kernel can be told not to swap counters between a task and the one it forked. */
bool sideband_keeps_tasks_apart(void);
void sideband_close(struct sideband *sideband);
