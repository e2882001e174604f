/* Finds the work of a launched command that its counters are known to have missed. */
#pragma once

#include "job/counting.h"
#include "run/workload.h"

/*
 * Marks the counts of a command that has ended as partial if a descendant outlived it, and tells
 * whether one did. ended_early says that --interval-count had ended the counting before, on
 * purpose.
 */
bool coverage_mark(const struct counting *counting, const struct workload *workload,
                   bool ended_early);
