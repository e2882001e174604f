/*
 * Keeps the kernel's hooks for a plan's software events in place through a series of runs. The
 * kernel patches its own code, and interrupts every CPU, when the first event of a kind is opened
 * and when the last is closed. One disabled event of each kind spares every run both.
 */
#pragma once

#include "plan/plan.h"

struct software_hooks {
    int fds[PERF_COUNT_SW_MAX]; /* by the event's config; negative for none */
};

/* It never fails, as a hook that is not held only costs time. */
struct software_hooks software_hooks_hold(const struct plan *plan);
void software_hooks_release(struct software_hooks *hooks);
