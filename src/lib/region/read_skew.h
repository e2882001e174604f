/*
 * Keeps the skew of reads on a hybrid CPU from looking like multiplexing.
 *
 * Each kind of core has its own groups, which are started and read one after another while the
 * threads run. A count is whole if the kinds' times running add up to the time enabled, but in a
 * region the two marks' different skews upset that sum. In the times since the start, skew cannot
 * make up a wait. So each mark judges those and, if no counter has waited, replaces them with times
 * that add up exactly.
 *
 * Skew can still hide a wait that is no longer than a read, by which the mark itself is blurred. So
 * this is only for events that fit on the counters, and that only another program can make wait.
 */
#pragma once

#include "job/region_shm.h"
#include "lib/region/reading.h"

struct read_skew {
    const struct shm_config *config; /* NULL if the skew is left as it is */
    /* How far the order of starting may have put the first and the greatest time enabled ahead. */
    int64_t first_lead_ns, max_lead_ns;
};

static inline struct read_skew read_skew_new(const struct shm_config *config)
{
    return (struct read_skew){config, INT64_MAX, INT64_MAX};
}

/* Narrows the leads by two reads in a row, made when all the counters had just been started. */
void read_skew_learn(struct read_skew *skew, const struct region_reading *first,
                     const struct region_reading *second);
/*
 * The greatest time enabled can be far ahead because the reader was held up, or because the kernel
 * lost the other counters' waits at a thread's exit. This gives that time, for the caller to read
 * again and tell the two apart; or 0 if there is no such doubt.
 */
uint64_t read_skew_doubt(const struct read_skew *skew, const struct region_reading *readings);
/* Evens out the readings' times, unless a counter has waited. doubt_ns is of the read before. */
void read_skew_remove(const struct read_skew *skew, struct region_reading *readings,
                      uint64_t doubt_ns);
