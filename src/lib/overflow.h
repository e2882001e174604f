/* A callback for every so many events: what was asked for, and which calls are due. */
#pragma once

#include "lib/evlist.h"

#include <time.h>

struct overflow {
    ctr_callback callback; /* NULL for none */
    void *data;
    size_t index;
    uint64_t period;
    enum ctr_trigger trigger;
    uint64_t periods; /* of the count, that have been called for */
};

/* Checks that the set's overflow can be had from a kit that is yet to be opened, and tells it. */
int overflow_fit(const ctr_set *set, struct evlist *evlist);

/* Makes the calls that are due at that count, and returns whether there were any. */
bool overflow_call(ctr_set *set, uint64_t count, const void *address, void *context);

/* How many events there are from that count to the next call. */
static inline uint64_t overflow_distance(const struct overflow *overflow, uint64_t count)
{
    return overflow->period - count % overflow->period;
}

struct overflow_signal {
    timer_t timer;   /* while a set with a timer runs */
    uint64_t period; /* what the kernel's counter has at present */
};

/* These do nothing for a set with no callback. Start and stop before the counters do. */
int overflow_signal_start(ctr_set *set);
void overflow_signal_stop(ctr_set *set);
/* Makes the calls whose interrupts were still on their way, or whose signal is blocked. */
void overflow_signal_catch_up(ctr_set *set);

/* For a set with a callback: sets the counts to zero, and the next call a whole period away. */
void overflow_signal_reset(ctr_set *set);
