/* One run of the target: open, launch, wait, read. */
#pragma once

#include "counter/rotation.h"
#include "result/report.h"
#include "run/input.h"
#include "run/job.h"
#include "run/target.h"

/* What the caller is told along the way. Each function may be NULL. */
struct observer {
    void *context;
    /* Once the counters are open, and before anything runs. */
    void (*opened)(void *context, const struct counters *counters);
    /* Before each run. */
    void (*progress)(void *context, int done, int total);
};

/* Set the first four and leave the rest zero. It may be opened, run and closed many times. */
struct execution {
    struct job *job;
    const struct surroundings *surroundings;
    const struct observer *observer;
    struct input *input;

    struct counters counters;
    struct rotation rotation;
    struct target target;
    struct reading
        *snapshot;    /* its pass's counters, with its own clocks in the place of pass 0's */
    struct run run;   /* without counts */
    int interruption; /* a signal that asked us to end, or 0 */
};

/* After this the snapshot shows which counters were refused. */
bool execution_open(struct execution *execution, int pass, struct error *error);
bool execution_run(struct execution *execution, struct error *error);
void execution_close(struct execution *execution);
