/* Reads perf's sideband records of a workload's tasks: forks, names, exits and final counts. */
#pragma once

#include "counter/counters.h"
#include "counter/record_queue.h"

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
    struct record_queue queue;
    struct swap_guard swap_guard;        /* on the task that the counters were opened on */
    const struct group_member *hardware; /* for hardware swap guards, or NULL */
    bool guards_parents; /* each task needs a swap guard once it forks, for fair samples */
};

/*
 * Follows the counters that this pass reports. They were opened on task, with 0 for the caller.
 * Only the task's descendants leave counts, and not the task itself.
 */
bool sideband_open(struct sideband *sideband, struct arena *arena, const struct counters *counters,
                   pid_t task, struct error *error);
/* Maps the queue's rings at that size or less, and listens to them. */
bool sideband_map(struct sideband *sideband, size_t ring_bytes, struct error *error);
/* Says that the tasks can't be followed, for that errno. Returns false. */
bool sideband_fail(int cause, struct error *error);
/* The event for a hardware swap guard, or NULL if none is needed. */
const struct group_member *swap_guard_hardware(const struct counters *counters);
/* Opens a swap guard on the task. Gives 0 or -errno. The guard must be closed either way. */
int swap_guard_open(const struct sideband *sideband, pid_t task, struct swap_guard *swap_guard);
void swap_guard_close(struct swap_guard *swap_guard);
/* Whether the sideband records the counts of that member of the group. */
bool sideband_follows(const struct counters *counters, const struct group *group, size_t member);
/* Whether the kernel records a task's counts at its exit, as Linux 6.1 fails to. */
bool sideband_gets_counts(void);
void sideband_close(struct sideband *sideband);
