/* Carrying out a job: run each of its passes, and make the report. */
#pragma once

#include "run/execution.h"

/* What to do just before and after each run of the command. False ends the measurement. */
struct around {
    void *context;
    bool (*before)(void *context, struct error *error);
    bool (*after)(void *context, struct error *error);
};

/* Set around and the start of execution, and leave the rest zero. */
struct measurement {
    struct around around;
    struct execution execution;

    struct job *job;
    struct report *report; /* the latest */
    struct aggregation aggregation;
    struct intervals intervals;
    struct reading *combined;     /* each slot as its own pass left it */
    bool has_lost_attached_tasks; /* the tasks that it was attached to have ended */
};

/* May be called again, for a repeat. Even when it fails, a report that has runs is whole. */
bool measure(struct measurement *measurement, struct report *report, struct error *error);
/* Adds the machine's identity, which takes time that a table has no need to spend. */
void measure_identify(const struct job *job, struct report *report);
/* For --strict: these fail on a requested count that is not exact. */
bool is_exact(const char *event, struct count_status status, struct error *error);
bool rows_are_exact(const row_list *rows, struct error *error);
