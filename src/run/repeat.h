/* Runs a measurement once or with repeats, and interleaves the runs of compared commands. */
#pragma once

#include "result/repeats.h"
#include "run/execution.h"

/*
 * Makes a report for each of the run requests, which differ only in the command, its
 * environment and its parameters. Even when it
 * fails, a report that has runs is whole. *interruption is the signal that ended the series, or 0.
 */
bool repeat_run(struct job *job, const struct run_request *requests, report_list reports,
                const struct process_state *process_state, const struct observer *observer,
                int *interruption, struct error *error);
