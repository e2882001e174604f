#include "result/intervals.h"

#include <string.h>

/* The intervals in which a counter ran at all. */
struct estimates {
    amount total;
    uint64_t enabled_ns;
};

void series_open(struct series *series, struct arena *arena, const struct tally *tally,
                 size_t slots)
{
    *series = (struct series){
        .tally = tally,
        .slots = slots,
        .before = NEW(arena, struct reading, slots),
        .estimates = NEW(arena, struct estimates, slots),
        .interval = {.counts = {.items = NEW(arena, struct row, tally->recipes.count),
                                .count = tally->recipes.count},
                     .metrics.items = NEW(arena, struct metric, tally->ratios.count)}};
}

void series_add(struct series *series, const struct reading *snapshot, uint64_t time_ns,
                uint64_t elapsed_ns)
{
    struct interval *interval = &series->interval;
    interval->time_ns = time_ns;
    interval->elapsed_ns = elapsed_ns;
    tally_rows(series->tally, series->before, snapshot, interval->counts.items);
    if (!elapsed_ns)
        tally_mark_off(&interval->counts);
    interval->metrics.count =
        tally_metrics(series->tally, interval->counts.items, elapsed_ns, interval->metrics.items);

    for (size_t slot = 0; slot < series->slots; slot++) {
        const struct reading *before = &series->before[slot];
        if (snapshot[slot].running_ns > before->running_ns) {
            series->estimates[slot].total += tally_estimate(series->before, snapshot, slot);
            series->estimates[slot].enabled_ns += snapshot[slot].enabled_ns - before->enabled_ns;
        }
    }
    memcpy(series->before, snapshot, series->slots * sizeof *snapshot);
}

void series_settle(const struct series *series, struct reading *snapshot)
{
    for (size_t slot = 0; slot < series->slots; slot++) {
        struct reading *reading = &snapshot[slot];
        const struct estimates *estimates = &series->estimates[slot];
        if (reading->running_ns >= reading->enabled_ns || !estimates->enabled_ns)
            continue;
        /* An interval in which it never ran has no value, and is taken to be like the others. */
        const amount total =
            estimates->total * ((amount)reading->enabled_ns / estimates->enabled_ns);
        reading->work = total < UINT64_MAX ? (uint64_t)total : 0;
        reading->work_seen = reading->value;
    }
}
