/* One run of a measurement: open the counters, launch the command, wait for the end, and read. */
#pragma once

#include "result/intervals.h"
#include "run/attachment.h"
#include "run/collector.h"
#include "run/control.h"
#include "run/coverage.h"
#include "run/reap_check.h"
#include "run/run_request.h"
#include "run/stdin_replay.h"

/* Counted in runs of a command, which include warm-ups and passes. */
struct progress {
    uint64_t done, total; /* total is 0 when there is no end */
    uint64_t left_ns;     /* 0 when it is not known */
};

/* Tells the caller how the measurement goes. Each function may be NULL. */
struct observer {
    void *context;
    /* Called once the counters are open, and before anything runs. */
    void (*opened)(void *context, const struct counters *counters);
    /* Called before each run. */
    void (*progress)(void *context, const struct progress *progress);
    /* Called at each tick of -I. It returns false to end the counting. */
    bool (*interval)(void *context, const struct interval *interval);
};

/* What all the runs of one ctrstat share, whichever command they are of. */
struct run_context {
    const struct process_state *process_state;
    const struct observer *observer;
    struct stdin_replay input;
    struct control control;
    struct collector_choices choices;
    bool is_plain_series; /* one command is repeated in one pass, and we start nothing else */
};

/* The clock of -I. Deadlines are counted from one origin, so a late tick delays no later one. */
struct ticker {
    uint64_t origin;
    uint64_t deadline; /* 0 while the ticker is not running */
    uint64_t ticks, missed;
    uint64_t elapsed_ns;   /* how long counting had been on at the last tick */
    uint64_t read_took_ns; /* how long the last read took */
};

/* It may be opened, run and closed many times. */
struct execution {
    const struct run_request *how;
    struct run_context *context;
    struct counting counting;
    struct attachment attachment; /* if it is open, a command only sets the duration */
    struct collector *collector;  /* NULL for none */
    struct intervals *intervals;  /* NULL without -I */

    struct workload workload;
    struct reap_check reap_check;
    const char *cpu_time_loss; /* why the run's user and system times are too low, or NULL */
    struct ticker ticker;
    enum lateness lateness;
    bool holds_command; /* the workload was made before the attach, to be attached to */
    bool has_finished;  /* counting has ended, though the command may run on */
    struct run run;     /* the outcome, without counts */
    int interruption;   /* a signal that asked us to end, or 0 */
};

bool execution_init(struct execution *execution, struct job *job, const struct run_request *how,
                    struct run_context *context, struct error *error);

/* With --strict, or if only a signal would end the run, the snapshot then shows any refusals. */
bool execution_open(struct execution *execution, int pass, struct error *error);
bool execution_run(struct execution *execution, struct error *error);
void execution_close(struct execution *execution);

/* Attaches to running tasks. With -a the command is one of them, so it is created first and held.
 */
bool execution_attach(struct execution *execution, struct error *error);
/* Closes what lasts through all the passes of a measurement. */
void execution_detach(struct execution *execution);
/* Closes what lasts through all the repeats. */
void execution_end(struct execution *execution);
