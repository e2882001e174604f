#include "result/intervals.h"

#include <string.h>

/* One slot's sums over the intervals in which its counter ran at all. */
struct estimates {
    value_t total;
    uint64_t enabled_ns;
};

void intervals_init(struct intervals *intervals, struct arena *arena,
                    const struct aggregation *aggregation, size_t slots)
{
    *intervals = (struct intervals){.aggregation = aggregation,
                                    .slots = slots,
                                    .before = NEW(arena, struct reading, slots),
                                    .estimates = NEW(arena, struct estimates, slots),
                                    .interval.counts = aggregate_new_rows(arena, aggregation)};
}

void intervals_add(struct intervals *intervals, const struct reading *snapshot, uint64_t time_ns,
                   uint64_t elapsed_ns)
{
    struct interval *interval = &intervals->interval;
    interval->time_ns = time_ns;
    interval->elapsed_ns = elapsed_ns;
    aggregate_period(intervals->aggregation, intervals->before, snapshot, elapsed_ns,
                     &interval->counts);

    for (size_t slot = 0; slot < intervals->slots; slot++) {
        const struct reading *before = &intervals->before[slot];
        if (snapshot[slot].running_ns > before->running_ns) {
            intervals->estimates[slot].total +=
                aggregate_estimate(intervals->before, snapshot, slot);
            intervals->estimates[slot].enabled_ns += snapshot[slot].enabled_ns - before->enabled_ns;
        }
    }
    memcpy(intervals->before, snapshot, intervals->slots * sizeof *snapshot);
}

void intervals_settle(const struct intervals *intervals, struct reading *snapshot)
{
    for (size_t slot = 0; slot < intervals->slots; slot++) {
        struct reading *reading = &snapshot[slot];
        const struct estimates *estimates = &intervals->estimates[slot];
        if (reading->running_ns >= reading->enabled_ns || !estimates->enabled_ns)
            continue;
        /*
         * Intervals in which the counter never ran are assumed to be like the others. The count is
         * later scaled by work / work_seen, so these two make it come out as the total.
         */
        const value_t total =
            estimates->total * ((value_t)reading->enabled_ns / estimates->enabled_ns);
        reading->work = total < UINT64_MAX ? (uint64_t)total : 0;
        reading->work_seen = reading->value;
    }
}
