/* Waiting for the end of a measurement, while passing signals on to the target. */
#pragma once

#include "run/target.h"

/*
 * Returns when the target has ended or, with no target (NULL), at a signal or the deadline.
 * The deadline is on sys_now_ns()'s clock, and 0 is none; there a target is told to end.
 */
void await_end(const struct surroundings *surroundings, struct target *target, uint64_t deadline);
