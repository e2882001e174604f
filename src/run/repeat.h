/* Carrying out jobs: once or with repeats, and in turns when there are several to compare. */
#pragma once

#include "result/repeats.h"
#include "run/measurement.h"

/*
 * Makes a report for each job. Their requests differ in the command alone. Even when it fails, a
 * report that has runs is whole. interruption is left a signal that ended the series, or 0.
 */
bool repeat_run(struct job *jobs, report_list reports, const struct process_state *process_state,
                const struct observer *observer, int *interruption, struct error *error);
