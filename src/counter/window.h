/* When the counters count, and for how long they have: all of a run, or as -D and --control say. */
#pragma once

#include "counter/counters.h"

/* Set counters, and leave the rest zero. */
struct window {
    const struct counters *counters;

    bool is_open;
    uint64_t opening, opened; /* the times just before and after the counters were last started */
    uint64_t most_ns;         /* of earlier spells: from the first start to the last stop */
    uint64_t least_ns;        /* and from the last start to the first stop */
};

void window_open(struct window *window, enum switching which);
void window_close(struct window *window, enum switching which);
/* How long counting has been on at most, and how long every CPU's counters have run at least. */
uint64_t window_most_ns(const struct window *window, uint64_t now);
uint64_t window_least_ns(const struct window *window, uint64_t now);
