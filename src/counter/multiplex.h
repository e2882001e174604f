/* User-space multiplexing: gives each set of a plan the counters for a time slice in turn. */
#pragma once

#include "counter/counters.h"

struct multiplexer {
    struct counters *counters;
    struct reading *raw;       /* as last read from the kernel */
    struct reading *previous;  /* raw, as it was when last added to totals */
    struct reading *totals;    /* what each time-sliced slot has counted in its slices */
    uint64_t slices;           /* how many have ended */
    uint64_t quickest_read_ns; /* on a hybrid CPU; 0 before the first */
};

/* Call after counters_open(). The multiplexer is zeroed, or was used for these counters before. */
bool multiplexer_begin(struct multiplexer *multiplexer, struct arena *arena,
                       struct counters *counters, struct error *error);
void multiplexer_next_slice(struct multiplexer *multiplexer);
/* Reads every counter. A time-sliced one gets the time enabled of all slices together. */
void multiplexer_read(struct multiplexer *multiplexer, struct reading *snapshot);
