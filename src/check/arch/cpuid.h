/* What an x86 CPU says of itself. Other architectures say nothing. */
#pragma once

#include "base/arena.h"

struct cpuid_counters {
    unsigned general, fixed;
};

struct cpuid_counters cpuid_counters(void);
/* The hypervisor's signature; "" for one that gives none, and NULL when there is no sign of one. */
const char *cpuid_hypervisor(struct arena *arena);
