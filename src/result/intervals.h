/* Cutting a run into intervals, in constant memory, so that they add up to its total. */
#pragma once

#include "result/aggregate.h"

struct series {
    const struct tally *tally;
    size_t slots;
    struct reading *before;
    struct estimates *estimates; /* for each slot */
    struct interval interval;    /* the latest */
};

void series_open(struct series *series, struct arena *arena, const struct tally *tally,
                 size_t slots);
/* Makes the interval that ends at time_ns with snapshot, and in which counting was on that long. */
void series_add(struct series *series, const struct reading *snapshot, uint64_t time_ns,
                uint64_t elapsed_ns);
/* Makes each scaled count of the last snapshot the sum of its intervals' estimates. */
void series_settle(const struct series *series, struct reading *snapshot);
