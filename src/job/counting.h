/*
 * Counts a job: opens its counters, enables and multiplexes them, reads them, and marks the counts
 * that are known to have missed something. ctrstat and libctrstat both count through this.
 */
#pragma once

#include "counter/attach.h"
#include "counter/detach_watch.h"
#include "counter/multiplex.h"
#include "job/job.h"

struct counting {
    struct job *job;
    struct counters counters;
    struct multiplexer multiplexer;
    thread_list threads; /* after counting_attach(): the thread of each of the plan's tasks */
    uint64_t cpu_time_at_attach; /* of their processes; see counter/clone_barrier.h */
    /* After counting_open(): the caller sets it to a process whose tasks may pass the counters on.
     */
    pid_t root_process;
    bool has_other_program; /* for mem:SYMBOL: the attached process made an exec before this run */
    struct detach_watch watch; /* the caller opens it, and drains it when it is readable */

    struct reading *snapshot; /* the last read, with its tool clocks in the slots of pass 0 */
    struct reading *previous; /* the read before that */

    /* Enabling the counters one by one takes time, so the time spent counting has two bounds. */
    bool is_enabled;
    bool counts_cpus;                 /* some counter is of a CPU, and not of a task */
    uint64_t enabling_at, enabled_at; /* just before and after the counters were last enabled */
    uint64_t most_ns, least_ns;       /* the bounds for the periods that have ended */
    uint64_t least_ns_at_read;        /* the lower bound when the last read had finished */
};

/* The snapshot reads as zeros until the first counting_read(). The adapter may be zeroed. */
bool counting_init(struct counting *counting, struct job *job, struct attr_hook adapter,
                   struct error *error);

/* Opens a pass, disabled, on the plan's CPUs and on one task; 0 is the calling thread. */
bool counting_open(struct counting *counting, int pass, pid_t task, struct error *error);

/*
 * Opens the plan, disabled, on the threads of running processes. This replaces the job's plan, and
 * so the layout of a snapshot and the job's rows. If the watch is open, it gets the threads too.
 */
bool counting_attach(struct counting *counting, const thread_list *wanted, struct error *error);

/* Whether a counter that follows tasks is open, so that there is something to watch. */
bool counting_follows_tasks(const struct counting *counting);

static inline enum inheritance counting_inheritance(const struct counting *counting)
{
    return counting->job->plan->request.inherit ? INHERIT_ALL : INHERIT_NOTHING;
}

/* Whether running tasks can inherit the counters, which makes enabling and pausing them slow. */
bool counting_may_have_heirs(const struct counting *counting);

/* Each does nothing if the counters are in that state already. */
void counting_enable(struct counting *counting, enum switching which);
void counting_pause(struct counting *counting);
/* A quick pause, for just before the last read: a task that is being born may go on counting. */
void counting_disable(struct counting *counting, enum switching which);

/* The upper bound of how long the counters have been enabled, at that time. */
uint64_t counting_elapsed_ns(const struct counting *counting, uint64_t now);

/* Reads all counters into the snapshot. The last read also checks which CPUs are still online. */
void counting_read(struct counting *counting, uint64_t now, bool is_last);

/* Weakens the status of the snapshot's counts of an attached process or, for 0, of all tasks. */
void counting_mark_tasks(const struct counting *counting, pid_t pid, struct count_status status);

/* The counters may be opened again afterwards. A zeroed struct may be closed too. */
void counting_close(struct counting *counting);
