/* -I: cuts a run into intervals, in constant memory, so that they add up to the run's total. */
#pragma once

#include "result/aggregate.h"

struct intervals {
    const struct aggregation *aggregation;
    size_t slots;
    struct reading *before;
    struct estimates *estimates; /* for each slot */
    struct interval interval;    /* the latest */
};

void intervals_init(struct intervals *intervals, struct arena *arena,
                    const struct aggregation *aggregation, size_t slots);
/* Makes the interval that ends with snapshot at time_ns. Counting was on for elapsed_ns of it. */
void intervals_add(struct intervals *intervals, const struct reading *snapshot, uint64_t time_ns,
                   uint64_t elapsed_ns);
/* Makes each scaled count of the last snapshot the sum of its intervals' estimates. */
void intervals_settle(const struct intervals *intervals, struct reading *snapshot);
