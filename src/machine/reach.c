#include "machine/reach.h"

#include "machine/topology.h"

/* Returns a number that two CPUs have in common only if they share a unit of that kind. */
static int64_t unit_of(struct machine *machine, enum reach reach, int cpu)
{
    const struct cpu_location location = machine_locate(machine, cpu);
    const int64_t die = (int64_t)location.socket * CPU_LIMIT + location.die;
    switch (reach) {
    case REACH_SOCKET:
    case REACH_LISTED:
        break;
    case REACH_DIE:
        return die;
    case REACH_NODE:
        return machine_node(machine, cpu);
    case REACH_L3:
        return machine_cache(machine, cpu, 3).first_cpu;
    case REACH_L2:
        return machine_cache(machine, cpu, 2).first_cpu;
    case REACH_CORE:
        return die << 24 ^ machine_core(machine, cpu);
    }
    return location.socket;
}

static int owners_in_unit(struct machine *machine, const struct cpuset *owners, enum reach reach,
                          int cpu)
{
    const int64_t unit = unit_of(machine, reach, cpu);
    int count = 0;
    EACH_CPU (owner, owners)
        count += unit_of(machine, reach, owner) == unit;
    return count;
}

/* Tells whether each unit of that kind has exactly one owner, in the sockets that have any. */
static bool has_one_owner_each(struct machine *machine, const struct cpuset *owners,
                               enum reach reach)
{
    EACH_CPU (owner, owners)
        if (owners_in_unit(machine, owners, reach, owner) > 1)
            return false;
    struct error ignored;
    const struct cpuset *online = reach == REACH_SOCKET ? NULL : machine_online(machine, &ignored);
    if (online)
        EACH_CPU (cpu, online)
            if (!owners_in_unit(machine, owners, reach, cpu) &&
                owners_in_unit(machine, owners, REACH_SOCKET, cpu))
                return false;
    return true;
}

static enum reach find_reach(struct machine *machine, const struct pmu *pmu)
{
    if (pmu->cpus)
        return REACH_LISTED;
    /* If two units cover the same CPUs, as a core and its L2 cache often do, the first wins. */
    static const enum reach candidates[] = {REACH_SOCKET, REACH_DIE, REACH_CORE,
                                            REACH_L3,     REACH_L2,  REACH_NODE};
    for (size_t i = 0; i < LENGTH(candidates); i++)
        if (has_one_owner_each(machine, pmu->owners, candidates[i]))
            return candidates[i];
    return REACH_SOCKET;
}

enum reach pmu_reach(struct machine *machine, const struct pmu *pmu)
{
    struct pmu *own = &machine->pmus.all.items[pmu - machine->pmus.all.items];
    if (!own->knows_reach)
        own->reach = find_reach(machine, pmu);
    own->knows_reach = true;
    return (enum reach)own->reach;
}

bool reach_includes(struct machine *machine, const struct pmu *pmu, enum reach reach, int owner,
                    int cpu)
{
    if (reach == REACH_LISTED)
        return cpuset_has(pmu->cpus, cpu);
    return cpu == owner || unit_of(machine, reach, cpu) == unit_of(machine, reach, owner);
}

const char *reach_noun(enum reach reach)
{
    static const char nouns[][16] = {
        [REACH_SOCKET] = "socket", [REACH_DIE] = "die",     [REACH_NODE] = "NUMA node",
        [REACH_L3] = "L3 cache",   [REACH_L2] = "L2 cache", [REACH_CORE] = "core",
        [REACH_LISTED] = "cluster"};
    return nouns[reach];
}
