/*
 * For -I: noticing at once that an exec has taken the counters away. They stand still from then on,
 * which must not pass for idle intervals.
 */
#pragma once

#include "run/execution.h"

/* Marks the counters concerned as partial, in the snapshot and in all later ones. */
void escapes_mark(struct execution *execution);
