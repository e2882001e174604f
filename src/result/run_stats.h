/* How alike the runs of a report were. */
#pragma once

#include "result/report.h"

struct spread {
    amount least, most;
    amount percent; /* their difference, of the mean */
};

/* False when no run has a count of the reference event. */
bool spread_of_reference(const struct report *report, struct spread *spread);
/* The mean of the runs' times, and the last one's ending. */
struct run spread_mean_run(const struct report *report);
struct stats spread_of_elapsed(struct arena *arena, const struct report *report);
/* The mean elapsed time, to make rates with; 0 when it is a simulator's and not the command's. */
uint64_t spread_rate_time(const struct report *report);
