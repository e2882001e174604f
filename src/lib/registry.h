/* The sets that exist, so that a forked child can let go of its parent's counters. */
#pragma once

#include "ctrstat.h"

/* Returns 0 or -errno. */
int registry_add(ctr_set *set);
void registry_remove(const ctr_set *set);

/* For all that the library shares between threads. No fork happens while it is held. It nests. */
void registry_lock(void);
void registry_unlock(void);
