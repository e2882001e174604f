/* Statistics over the runs of a report: their times, and their counts of the reference event. */
#pragma once

#include "result/report.h"

struct reference_spread {
    value_t least, most;
    value_t percent; /* most - least, as a percentage of the mean */
};

/* False unless at least two runs counted the reference event, and their total is above 0. */
bool run_stats_reference(const struct report *report, struct reference_spread *spread);
/* Gives a run with the mean of the runs' times, and the exit status of the last run. */
struct run run_stats_mean(const struct report *report);
struct stats run_stats_elapsed(struct arena *arena, const struct report *report);
/* The mean elapsed time, to make rates with; 0 when it is a simulator's and not the command's. */
uint64_t run_stats_rate_time(const struct report *report);
