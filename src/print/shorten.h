/* Shortens a function's name to fit a column, and keeps the part that tells most about it. */
#pragma once

#include "base/arena.h"

/*
 * Returns the name, escaped for a terminal, in at most width columns, which must be 8 or more.
 * Template arguments go first, then parameters, then outer namespaces; "..." marks each gap.
 */
const char *function_name_fit(struct arena *arena, const char *name, int width);
