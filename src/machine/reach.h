/*
 * The CPUs that one instance of an uncore PMU counts for. The kernel names only an owner for each
 * instance, in cpumask: one to a socket for most PMUs, but one to an L3 cache for amd_l3 and one to
 * a core for cstate_core.
 */
#pragma once

#include "machine/pmu.h"

enum reach {
    REACH_SOCKET,
    REACH_DIE,
    REACH_NODE,
    REACH_L3,
    REACH_L2,
    REACH_CORE,
    REACH_LISTED, /* the PMU lists its CPUs itself, as some of Arm's do */
};

enum reach pmu_reach(struct machine *machine, const struct pmu *pmu);
/* Whether the instance that owner reads, which has that reach, counts for the CPU. */
bool reach_includes(struct machine *machine, const struct pmu *pmu, enum reach reach, int owner,
                    int cpu);
/* "socket", "L3 cache" and so on. */
const char *reach_noun(enum reach reach);
