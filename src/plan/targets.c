/* Where to open a counter. */
#include "machine/topology.h"
#include "plan/planner.h"

/* Whether the instance that owner reads counts for any of the chosen CPUs. NULL chooses all. */
static bool serves_any(struct machine *machine, const struct member *member, int owner,
                       const struct cpuset *chosen)
{
    if (!chosen || cpuset_has(chosen, owner))
        return true;
    const struct pmu *pmu = member->encoding.pmu;
    const enum reach reach = term_reach(machine, member->term, pmu);
    EACH_CPU (cpu, chosen)
        if (reach_includes(machine, pmu, reach, owner, cpu))
            return true;
    return false;
}

static bool has_socket(struct machine *machine, const site_list *sites, int cpu)
{
    EACH (site, *sites)
        if (machine_locate(machine, site->cpu).socket == machine_locate(machine, cpu).socket)
            return true;
    return false;
}

site_list sites_for(struct arena *arena, const struct plan_request *request,
                    const struct member *member)
{
    const struct encoding *encoding = &member->encoding;
    struct machine *machine = request->catalog->machine;
    site_list sites = {0};
    /* An uncore driver moves any CPU to its owner, so opening on more would count twice. */
    if (encoding_is_uncore(encoding)) {
        EACH_CPU (cpu, encoding->pmu->owners)
            if (serves_any(machine, member, cpu, request->cpus) &&
                serves_any(machine, member, cpu, member->term->cpus) &&
                !(member->term->per_package && has_socket(machine, &sites, cpu)))
                APPEND(arena, sites, (struct site){NO_TASK, cpu, NULL});
    } else if (request->cpus) {
        const struct cpuset *able = encoding->pmu ? encoding->pmu->cpus : NULL;
        const cgroup_list *each = &request->cgroups;
        for (size_t i = 0; i < (each->count ? each->count : 1) && sites.count <= SLOT_LIMIT; i++)
            EACH_CPU (cpu, request->cpus)
                if ((!able || cpuset_has(able, cpu)) &&
                    (!member->term->cpus || cpuset_has(member->term->cpus, cpu)))
                    APPEND(arena, sites,
                           (struct site){NO_TASK, cpu,
                                         each->count ? &each->items[i] : member->term->cgroup});
    } else if (request->by_task && !member->term->is_level) {
        EACH_CPU (cpu, request->by_task)
            if (!encoding->on_one_core_type || cpuset_has(encoding->pmu->cpus, cpu))
                APPEND(arena, sites, (struct site){0, cpu, NULL});
    } else {
        APPEND(arena, sites, (struct site){0, ANY_CPU, NULL});
    }
    return sites;
}
