/* Marks the counts of a run whose counting is known not to have covered just the command's work. */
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

/* What ctrstat did late because it was stopped, from the least harm to the most. */
enum lateness {
    ON_TIME,
    LATE_END,    /* it learnt that the counted tasks had exited; their own counts are exact */
    LATE_SWITCH, /* it turned the counters on or off */
};

/* Marks the counts of the snapshot that depend on when that was done. */
void coverage_mark_late(const struct counting *counting, enum lateness lateness);
