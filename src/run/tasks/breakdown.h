/* Turning the counts of a whole tree into rows for each command, process or thread. */
#pragma once

#include "job/job.h"
#include "result/aggregate.h"
#include "run/tasks/task_table.h"

/*
 * The report's counts, made by tally from snapshot, become its totals. Their place is taken by rows
 * that add up to them, the last of which holds what no task can be given.
 */
void breakdown_apply(const struct job *job, const struct task_table *tasks,
                     const struct aggregation *aggregation, const struct reading *snapshot,
                     struct report *report);
