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
