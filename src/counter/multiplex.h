/* Sets of counters that take turns, where the kernel can't or shouldn't rotate them. */
#pragma once

#include "counter/counters.h"

struct multiplexer {
    struct counters *counters;
    struct reading *raw;    /* as last read from the kernel */
    struct reading *seen;   /* raw, as it was when last added to banked */
    struct reading *banked; /* what each rotated slot has counted in its turns */
};

/* For counters that were just opened, and a rotation that is zeroed or was used for them before. */
bool multiplexer_begin(struct multiplexer *multiplexer, struct arena *arena,
                       struct counters *counters, struct error *error);
/* Gives the counters to the next set. */
void multiplexer_next_slice(struct multiplexer *multiplexer);
/* Reads every counter, rotated or not, as if each had been enabled all along. */
void multiplexer_read(struct multiplexer *multiplexer, struct reading *snapshot);
