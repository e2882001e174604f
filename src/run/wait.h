/* Waits for the end of a measurement, and passes signals on to the workload meanwhile. */
#pragma once

#include <poll.h>

#include "run/workload.h"

/* Times are on sys_now_ns()'s clock, and 0 is never. */
struct waiter {
    const struct process_state *process_state;
    struct workload *workload; /* NULL for none */
    uint64_t timeout;          /* when to end, which a workload is then told by SIGTERM */

    bool has_waited;
    bool has_resumed; /* the last wait ended when we were continued after a stop */
    int interruption; /* a signal that asked us to end, or 0 */
};

enum wake { WAKE_END, WAKE_TIME, WAKE_READY };

/*
 * Waits for the end, the alarm, or one of the descriptors. The end is the workload's exit or, with
 * no workload, a signal or the timeout. fds[0] is for the waiter's own use.
 */
enum wake waiter_wait(struct waiter *waiter, uint64_t alarm, struct pollfd *fds, size_t count);
/* Whether we were stopped during the last wait or since, and so act late on what is due. */
bool waiter_was_stopped(const struct waiter *waiter);
/* After WAKE_END: whether we were stopped when the workload ended, and so learnt of it late. */
bool waiter_ended_late(const struct waiter *waiter);
/* Between runs: a signal that asks us to end and has come since the last wait, or 0. */
int pending_interruption(const struct process_state *process_state);
uint64_t earlier_deadline(uint64_t a, uint64_t b);
