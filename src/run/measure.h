/* Carrying out a job: run each of its passes, and make the report. */
#pragma once

#include "run/execution.h"

/* If it fails after some passes have run, the report has their runs and counts. */
bool measure(struct job *job, const struct surroundings *surroundings,
             const struct observer *observer, struct report *report, struct error *error);
/* Adds the machine's identity, which takes time that a table has no need to spend. */
void measure_identify(const struct job *job, struct report *report);
/* For --strict: these fail on a requested count that is not exact. */
bool is_exact(const char *event, struct verdict verdict, struct error *error);
bool rows_are_exact(const row_list *rows, struct error *error);
