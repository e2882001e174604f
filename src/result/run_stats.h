/* How alike the runs of a report were. */
#pragma once

#include "result/report.h"

struct reference_spread {
    value_t least, most;
    value_t percent; /* their difference, of the mean */
};

/* False when no run has a count of the reference event. */
bool run_stats_reference(const struct report *report, struct reference_spread *spread);
/* The mean of the runs' times, and the last one's ending. */
struct run run_stats_mean(const struct report *report);
struct stats run_stats_elapsed(struct arena *arena, const struct report *report);
/* The mean elapsed time, to make rates with; 0 when it is a simulator's and not the command's. */
uint64_t run_stats_rate_time(const struct report *report);
