/* Sets of CPU numbers, and the list syntax ("0-3,8") that users and sysfs write them in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum { CPU_LIMIT = 8192 }; /* the largest NR_CPUS that Linux can be built with */

struct cpuset {
    uint64_t words[CPU_LIMIT / 64];
};

void cpuset_add(struct cpuset *set, int cpu);
bool cpuset_has(const struct cpuset *set, int cpu);
int cpuset_count(const struct cpuset *set);
/* Returns the lowest member that is at least from, or -1. */
int cpuset_next(const struct cpuset *set, int from);

/* Adds the CPUs in location.text to set. If online is not NULL, a CPU outside it is an error. */
bool cpuset_parse(struct cpuset *set, struct source_location location, const struct cpuset *online,
                  struct error *error);
const char *cpuset_text(const struct cpuset *set, struct arena *arena);

#define EACH_CPU(cpu, set) \
    for (int(cpu) = cpuset_next(set, 0); (cpu) >= 0; (cpu) = cpuset_next(set, (cpu) + 1))
