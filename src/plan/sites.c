/* Where to open a counter. */
#include "machine/topology.h"
#include "plan/planner.h"

static bool has_chosen_cpu(struct machine *machine, const struct cpuset *chosen, int owner)
{
    if (!chosen || cpuset_has(chosen, owner))
        return true;
    EACH_CPU (cpu, chosen)
        if (machine_locate(machine, cpu).socket == machine_locate(machine, owner).socket)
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
            if (has_chosen_cpu(machine, request->cpus, cpu) &&
                has_chosen_cpu(machine, member->term->cpus, cpu) &&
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
    } else if (request->by_task) {
        EACH_CPU (cpu, request->by_task)
            if (!encoding->on_one_core_type || cpuset_has(encoding->pmu->cpus, cpu))
                APPEND(arena, sites, (struct site){0, cpu, NULL});
    } else {
        APPEND(arena, sites, (struct site){0, ANY_CPU, NULL});
    }
    return sites;
}
