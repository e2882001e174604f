/*
 * The reach of an uncore PMU: the CPUs that one instance counts for. The kernel's cpumask file
 * names only one CPU for each instance, its owner. Most PMUs have one instance for each socket, but
 * amd_l3 has one for each L3 cache and cstate_core one for each core.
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
/* Tells whether the instance that is read on the CPU "owner" counts for the given CPU. */
bool reach_includes(struct machine *machine, const struct pmu *pmu, enum reach reach, int owner,
                    int cpu);
/* Returns "socket", "L3 cache" and so on. */
const char *reach_noun(enum reach reach);
