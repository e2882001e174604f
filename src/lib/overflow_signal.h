/* Overflow by way of a signal, from a counter's interrupt or from a timer of the thread. */
#pragma once

#include <time.h>

#include "ctrstat.h"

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
