/* ctrstat --regions: the rows for the parts of a command that it marks with libctrstat. */
#pragma once

#include "job/job.h"
#include "run/regions/shm_collect.h"
#include "run/workload.h"

/* What is kept of one run. */
struct region_pass {
    struct shm_server server; /* closed */
    struct region_totals collected;
};

/* Zeroed before the first pass. */
struct regions {
    struct shm_server server;
    struct aggregation aggregation;
    struct count_status *refusals; /* for each slot: why no thread was asked to count it */
    struct count_status *yielded;  /* and why the whole command's counter is a dummy */
    ARRAY(struct region_pass) passes;
};

/* In this order for each pass: before any fork, once the counters are open, and after the run. */
bool regions_open(struct regions *regions, const struct job *job, struct error *error);
bool regions_begin(struct regions *regions, struct job *job, struct counters *counters, pid_t task,
                   struct error *error);
void regions_end(struct regions *regions, const struct job *job, const struct workload *workload,
                 struct reading *snapshot);
void regions_close(struct regions *regions);

/* Follows each of the report's rows with those of its regions, and starts afresh. */
void regions_report(struct regions *regions, const struct job *job, struct report *report);
