/* Noticing that a CPU went offline under its counters. */
#pragma once

#include "counter/counters.h"

/*
 * Marks as partial, in snapshot and all later ones, each CPU's reading that falls short of span_ns
 * since before, which is NULL for the start. The last look also asks sysfs.
 */
void offline_mark(const struct counters *counters, struct machine *machine, uint64_t span_ns,
                  const struct reading *before, struct reading *snapshot, bool is_last);
