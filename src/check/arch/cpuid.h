/* What the x86 cpuid instruction reports. On other architectures these return zero or NULL. */
#pragma once

#include "base/arena.h"
#include "sys/arch/counters.h"

struct counter_counts cpuid_counters(void);
/* Returns the hypervisor's signature, which may be "", or NULL if there is no hypervisor. */
const char *cpuid_hypervisor(struct arena *arena);
