/* One run of the target: open, launch, wait, read. */
#pragma once

#include "counter/multiplex.h"
#include "counter/window.h"
#include "job/job.h"
#include "result/intervals.h"
#include "run/control.h"
#include "run/regions/regions.h"
#include "run/stdin_replay.h"
#include "run/tasks/task_table.h"
#include "run/ticker.h"
#include "run/valgrind/simulation.h"
#include "run/workload.h"

/* Counted in runs of a command, so with warm-ups and passes. */
struct progress {
    uint64_t done, total; /* total is 0 when there is no end */
    uint64_t left_ns;     /* 0 when it is not known */
};

/* What the caller is told along the way. Each function may be NULL. */
struct observer {
    void *context;
    /* Once the counters are open, and before anything runs. */
    void (*opened)(void *context, const struct counters *counters);
    /* Before each run. */
    void (*progress)(void *context, const struct progress *progress);
    /* At each tick of -I. False when it wants no more. */
    bool (*interval)(void *context, const struct interval *interval);
};

/* Set the first five and leave the rest zero. It may be opened, run and closed many times. */
struct execution {
    struct job *job;
    const struct process_state *process_state;
    const struct observer *observer;
    struct stdin_replay *input;
    struct control *control;

    struct intervals *intervals; /* NULL without -I */
    struct counters counters;
    struct multiplexer multiplexer;
    struct workload workload;
    struct task_table tasks; /* for a breakdown */
    struct regions regions;
    struct simulation simulation;
    struct window window;
    struct ticker ticker;
    uint64_t ticked_ns; /* how long counting had been on at the last tick: at most, */
    uint64_t read_ns;   /* and at least, once its read was over */
    uint64_t read_took_ns;
    size_t escapes;    /* that the ticks have seen */
    bool has_finished; /* counting, though the target may run on */
    struct reading
        *snapshot;    /* its pass's counters, with its own clocks in the place of pass 0's */
    struct run run;   /* without counts */
    int interruption; /* a signal that asked us to end, or 0 */
};

/* After this the snapshot shows which counters were refused. */
bool execution_open(struct execution *execution, int pass, struct error *error);
bool execution_run(struct execution *execution, struct error *error);
void execution_close(struct execution *execution);
/* For when its job's plan is about to get other sites. */
void execution_forget_plan(struct execution *execution);
