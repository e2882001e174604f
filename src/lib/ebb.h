/*
 * Counts a set with POWER's event-based branches (EBB). The kernel lends the thread the whole PMU
 * and counts nothing itself, so the counts are kept here.
 */
#pragma once

#include "lib/evlist.h"

enum { EBB_COUNTERS = 6 };

/* All zero for a set that has counted nothing. The arrays go by slot. */
struct ebb {
    uint64_t totals[EBB_COUNTERS];
    uint32_t loaded[EBB_COUNTERS]; /* what the counter was last set to */
    uint64_t taken, spurious;
    bool has_stalled; /* an overflow froze the counters, and no branch came */
};

/* Checks the options of a set with CTR_EBB, and the machine. These return 0 or -errno. */
int ebb_check(const struct ctr_options *options);
/* Assigns a counter to each event of an evlist that is not yet open, and asks for branches. */
int ebb_configure(struct evlist *evlist);

int ebb_start(ctr_set *set);
int ebb_stop(ctr_set *set);
int ebb_reset(ctr_set *set);
/* Returns how many values the set has. */
int ebb_read(ctr_set *set, struct ctr_value *values);
/* For a running set that is being destroyed, by any thread. */
void ebb_cancel(ctr_set *set);
