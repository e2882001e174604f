/* Work that the counters are known to have missed. */
#pragma once

#include "counter/counters.h"
#include "run/attachment.h"
#include "run/target.h"

/* The reason for a count that ends at the exec of that program. */
const char *losses_escape(struct arena *arena, const char *program);
/* Marks as partial each reading in snapshot that follows the ended target and missed some. */
void losses_mark(const struct counters *counters, const struct target *target, bool has_paused,
                 struct reading *snapshot);
/* Likewise those of each attached process that lost its counters at an exec. */
void losses_mark_attached(const struct counters *counters, const struct attachment *attachment,
                          struct arena *arena, struct reading *snapshot);
/*
 * Likewise those of CPUs that went offline, given that all were to count for at least span_ns since
 * before, which is NULL for the start. They stay partial in later snapshots.
 */
void losses_mark_offline(const struct counters *counters, struct machine *machine, uint64_t span_ns,
                         const struct reading *before, struct reading *snapshot, bool is_last);
