/* The names of just-in-time compiled code, which a runtime writes to /tmp/perf-PID.map. */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "symbol/symbol_table.h"

/*
 * Reads the map of a process, given its user and the time that it started. The table is
 * empty if there is no such file, or if it is another user's or an earlier process's. The map does
 * not say when code was replaced, so addresses that it gives two names get none.
 */
symbol_table jit_map_read(struct arena *arena, const char *path, uid_t user, time_t started);
