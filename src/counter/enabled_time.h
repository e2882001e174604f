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
 */
#pragma once

#include "plan/plan.h"

/* Puts the lost time back into a snapshot that has just been read in that pass or slice. */
void enabled_time_restore(const struct plan *plan, int set, struct reading *snapshot);
