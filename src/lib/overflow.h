/* Calls a set's callback every so many events, from a counter's interrupt or from a timer. */
#pragma once

#include <time.h>

#include "lib/evlist.h"

struct overflow {
    ctr_callback callback; /* NULL for none */
    void *data;
    size_t index;
    uint64_t period;
    enum ctr_trigger trigger;
    uint64_t periods;       /* how many periods the callback has been called for */
    timer_t timer;          /* exists while a set with a timer trigger runs */
    uint64_t kernel_period; /* the period that the kernel's counter has at present */
};

/* Checks that the set's value can overflow, and sets up sampling in an evlist that is not open. */
int overflow_configure(const ctr_set *set, struct evlist *evlist);

/* Makes the calls that are due at that count, and returns whether there were any. */
bool overflow_call(ctr_set *set, uint64_t count, const void *address, void *context);

/* How many events there are from that count to the next call. */
static inline uint64_t overflow_distance(const struct overflow *overflow, uint64_t count)
{
    return overflow->period - count % overflow->period;
}

/* These do nothing for a set with no callback. Call them before the counters start or stop. */
int overflow_signal_start(ctr_set *set);
void overflow_signal_stop(ctr_set *set);
/* Makes the calls whose interrupts were still on their way, or whose signal is blocked. */
void overflow_signal_catch_up(ctr_set *set);

/* For a set with a callback: sets the counts to zero, and the next call a whole period away. */
void overflow_signal_reset(ctr_set *set);
