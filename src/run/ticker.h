/* The clock of -I. Deadlines are counted from one origin, so a late tick delays no later one. */
#pragma once

#include <stdint.h>

/* Set period_ns, and leave the rest zero. */
struct ticker {
    uint64_t period_ns; /* 0 for no ticks */

    uint64_t origin;
    uint64_t deadline; /* 0 while it is not running */
    uint64_t ticks, missed;
};

static inline void ticker_start(struct ticker *ticker, uint64_t now)
{
    ticker->origin = now;
    ticker->deadline = ticker->period_ns ? now + ticker->period_ns : 0;
}

/* For a time at or after the deadline. */
static inline void ticker_advance(struct ticker *ticker, uint64_t now)
{
    const uint64_t missed = (now - ticker->deadline) / ticker->period_ns;
    ticker->ticks++;
    ticker->missed += missed;
    ticker->deadline += (missed + 1) * ticker->period_ns;
}
