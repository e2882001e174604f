/*
 * Repairs the time enabled of inherited hardware counters.
 *
 * At a child's exit the kernel adds its counters' times to the parent's as they stood at their last
 * start or stop, so a counter that was waiting loses that wait and may seem to have run throughout.
 * Linux does this from 5.13, except between "perf/core: Fix child_total_time_enabled accounting bug
 * at task exit" and "perf/core: Fix missing read event generation on task exit".
 *
 * A software event never waits, so its time is complete. Such a timekeeper is started after the
 * groups that it serves, and stopped and read before them. It can then be ahead of them only by
 * time that they lost.
 *
 * A pinned group never waits either. A task's copy that finds no counter goes into an error state,
 * in which its count and both its times stand still, and the tasks that it forks inherit a stopped
 * copy. Only the timekeeper shows that. What those tasks did is unknown, so it is not estimated.
 */
#pragma once

#include "plan/plan.h"

/*
 * Puts the lost time back into a snapshot that has just been read in that pass or slice, and marks
 * the pinned groups that lost their counters.
 */
void enabled_time_restore(const struct plan *plan, int set, struct reading *snapshot);
