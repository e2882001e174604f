/* Work of the target's that its counters are known to have missed. */
#pragma once

#include "plan/plan.h"
#include "run/target.h"

/* Marks as partial each reading in snapshot that follows the ended target and missed some. */
void losses_mark(const struct plan *plan, const struct target *target, struct reading *snapshot);
