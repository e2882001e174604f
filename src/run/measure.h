/* Carrying out a job: open, launch, wait, read, and make the report. */
#pragma once

#include "counter/counters.h"
#include "result/report.h"
#include "run/job.h"
#include "run/surroundings.h"

struct observer {
    void *context;
    /* Called once the counters are open and before anything runs; may be NULL. */
    void (*opened)(void *context, const struct counters *counters);
};

bool measure(struct job *job, const struct surroundings *surroundings,
             const struct observer *observer, struct report *report, struct error *error);
/* Adds the machine's identity, which takes time that a table has no need to spend. */
void measure_identify(const struct job *job, struct report *report);
/* For --strict: these fail on a requested count that is not exact. */
bool is_exact(const char *event, struct verdict verdict, struct error *error);
bool rows_are_exact(const row_list *rows, struct error *error);
