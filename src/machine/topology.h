/* Which core, die, socket and NUMA node each CPU belongs to, by the kernel's own numbers. */
#pragma once

#include "machine/machine.h"

struct cpu_location {
    int socket, die, core;
};

/* A socket or die that sysfs does not show is 0. A core that it does not show is the CPU number. */
struct cpu_location machine_locate(struct machine *machine, int cpu);
/* Returns a number unique in the die: the core_id or, if core_ids repeat, the core's first CPU. */
int machine_core(struct machine *machine, int cpu);
int machine_node(struct machine *machine, int cpu);
/* Returns the kernel's cluster_id, or -1 if there is none. */
int machine_cluster(const struct machine *machine, int cpu);

enum { CACHE_LEVELS = 4, LAST_CACHE = 0 };

struct cache {
    int level;     /* 0 when the CPU has no such cache */
    int first_cpu; /* the lowest CPU that shares the cache */
};

/* Returns a CPU's data or unified cache at that level, or its outermost for LAST_CACHE. */
struct cache machine_cache(struct machine *machine, int cpu, int level);
