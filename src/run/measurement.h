/* Measures a job once: runs each of its passes, and makes the report. */
#pragma once

#include "run/execution.h"
#include "run/pass_work.h"

/* What to do just before and after each run of the command. False ends the measurement. */
struct run_hooks {
    void *context;
    bool (*before)(void *context, struct error *error);
    bool (*after)(void *context, struct error *error);
};

struct measurement {
    struct job *job;
    struct run_hooks hooks;
    struct execution execution;

    struct report *report; /* the latest, or NULL before the first */
    struct aggregation aggregation;
    struct intervals intervals;
    struct reading *combined;     /* a snapshot with each slot as its own pass left it */
    ARRAY(struct pass_work) work; /* for each run of the latest report */
    bool has_lost_attached_tasks;
};

bool measurement_init(struct measurement *measurement, struct job *job,
                      const struct run_request *how, struct run_context *context,
                      struct run_hooks hooks, struct error *error);

/* May be called again, for a repeat. Even when it fails, a report that has runs is whole. */
bool measurement_run(struct measurement *measurement, struct report *report, struct error *error);

/* For --strict: these fail on a requested count that is not exact. */
bool strict_check_status(const char *event, struct count_status status, struct error *error);
bool strict_check_rows(const row_list *rows, struct error *error);

/* Adds the warnings of a finished measurement: on the counts of the whole, and then on the runs. */
void warn_of_counts(const struct measurement *measurement);
void warn_of_runs(const struct measurement *measurement);
