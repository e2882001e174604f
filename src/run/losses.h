/* Work that the counters are known to have missed. */
#pragma once

#include "counter/counters.h"
#include "job/attachment.h"
#include "run/workload.h"

/* How much of a run the counters were meant to see. */
struct coverage {
    uint64_t paused_ns;
    bool ended_early; /* by --interval-count, so what the command did later is no loss */
};

/* The reason for a count that ends at the exec of that program. */
const char *losses_escape(struct arena *arena, const char *program);
/* Marks as partial each reading in snapshot that follows the ended target and missed some. */
void losses_mark(const struct counters *counters, const struct workload *workload,
                 struct coverage coverage, struct reading *snapshot);
/* Likewise those of each attached process that lost its counters at an exec. */
void losses_mark_attached(const struct counters *counters, const struct attachment *attachment,
                          struct arena *arena, struct reading *snapshot);
