/* What the x86 cpuid instruction reports. On other architectures these return zero or NULL. */
#pragma once

#include "base/arena.h"

struct cpuid_counters {
    unsigned general, fixed;
};

struct cpuid_counters cpuid_counters(void);
/* Returns the hypervisor's signature, which may be "", or NULL if there is no hypervisor. */
const char *cpuid_hypervisor(struct arena *arena);
