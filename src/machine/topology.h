/* Which core, die, socket and NUMA node each CPU belongs to, by the kernel's own numbers. */
#pragma once

#include "machine/machine.h"

struct cpu_location {
    int socket, die, core;
};

/* A level that sysfs does not show is 0, but for the core, which is then the CPU itself. */
struct cpu_location machine_locate(struct machine *machine, int cpu);
/* A number that no other core of the die has: its core_id or, where those repeat, its first CPU. */
int machine_core(struct machine *machine, int cpu);
int machine_node(struct machine *machine, int cpu);
/* The kernel's cluster_id, or -1 where it shows none. */
int machine_cluster(const struct machine *machine, int cpu);

enum { CACHE_LEVELS = 4, LAST_CACHE = 0 };

struct cache {
    int level;     /* 0 when the CPU has no such cache */
    int first_cpu; /* of those that share it */
};

/* A CPU's data or unified cache at that level, or its outermost for LAST_CACHE. */
struct cache machine_cache(struct machine *machine, int cpu, int level);
