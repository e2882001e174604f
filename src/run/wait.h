/* Waiting for the end of a measurement, while passing signals on to the target. */
#pragma once

#include <poll.h>

#include "run/workload.h"

/* Times are on sys_now_ns()'s clock, and 0 is never. */
struct waiter {
    const struct process_state *process_state;
    struct workload *workload; /* NULL for none */
    uint64_t timeout;          /* when to end; a target is then told to */

    bool has_waited;
    int interruption; /* a signal that asked us to end, or 0 */
};

enum wake { WAKE_END, WAKE_TIME, WAKE_READY };

/*
 * Waits until the end (the target's or, with none, a signal or the timeout), the alarm, or one of
 * the descriptors. The first of fds is for the waiter's own use.
 */
enum wake waiter_wait(struct waiter *waiter, uint64_t alarm, struct pollfd *fds, size_t count);
/* Between runs: a signal that asks us to end and has come since the last wait, or 0. */
int pending_interruption(const struct process_state *process_state);
uint64_t earlier_deadline(uint64_t a, uint64_t b);
