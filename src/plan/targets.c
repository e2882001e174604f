/* Where to open a counter. */
#include "machine/topology.h"
#include "plan/planner.h"

/* Whether the instance that owner reads counts for any of the chosen CPUs. NULL chooses all. */
static bool serves_any(struct machine *machine, const struct group_member *member, int owner,
                       const struct cpuset *chosen)
{
    if (!chosen || cpuset_has(chosen, owner))
        return true;
    const struct pmu *pmu = member->encoding.pmu;
    const enum reach reach = evsel_reach(machine, member->evsel, pmu);
    EACH_CPU (cpu, chosen)
        if (reach_includes(machine, pmu, reach, owner, cpu))
            return true;
    return false;
}

static bool has_socket(struct machine *machine, const target_list *targets, int cpu)
{
    EACH (target, *targets)
        if (machine_locate(machine, target->cpu).socket == machine_locate(machine, cpu).socket)
            return true;
    return false;
}

target_list targets_for(struct arena *arena, const struct plan_request *request,
                        const struct group_member *member)
{
    const struct encoding *encoding = &member->encoding;
    struct machine *machine = request->catalog->machine;
    target_list targets = {0};
    /* An uncore driver moves any CPU to its owner, so opening on more would count twice. */
    if (encoding_is_uncore(encoding)) {
        EACH_CPU (cpu, encoding->pmu->owners)
            if (serves_any(machine, member, cpu, request->cpus) &&
                serves_any(machine, member, cpu, member->evsel->cpus) &&
                !(member->evsel->per_package && has_socket(machine, &targets, cpu)))
                APPEND(arena, targets, (struct counter_target){NO_TASK, cpu, NULL});
    } else if (request->cpus) {
        const struct cpuset *able = encoding->pmu ? encoding->pmu->cpus : NULL;
        const cgroup_list *each = &request->cgroups;
        for (size_t i = 0; i < (each->count ? each->count : 1) && targets.count <= SLOT_LIMIT; i++)
            EACH_CPU (cpu, request->cpus)
                if ((!able || cpuset_has(able, cpu)) &&
                    (!member->evsel->cpus || cpuset_has(member->evsel->cpus, cpu)))
                    APPEND(arena, targets,
                           (struct counter_target){NO_TASK, cpu,
                                                   each->count ? &each->items[i]
                                                               : member->evsel->cgroup});
    } else if (request->by_task && !member->evsel->is_level) {
        EACH_CPU (cpu, request->by_task)
            if (!encoding->on_one_core_type || cpuset_has(encoding->pmu->cpus, cpu))
                APPEND(arena, targets, (struct counter_target){0, cpu, NULL});
    } else {
        APPEND(arena, targets, (struct counter_target){0, ANY_CPU, NULL});
    }
    return targets;
}
