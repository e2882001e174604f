/* Works out the arguments of perf_event_open for a member of a plan: targets and attributes. */
#include <sys/param.h>

#include "event/domain.h"
#include "machine/topology.h"
#include "plan/planner.h"
#include "plan/sampling.h"

/* Whether the box that CPU owner reads counts for any of the chosen CPUs. NULL chooses all. */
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
    if (encoding_is_uncore(encoding)) {
        /* An uncore driver redirects any CPU to the box's owner, so more CPUs would count twice. */
        EACH_CPU (cpu, encoding->pmu->owners)
            if (serves_any(machine, member, cpu, request->cpus) &&
                serves_any(machine, member, cpu, member->evsel->cpus) &&
                !(member->evsel->per_package && has_socket(machine, &targets, cpu)))
                APPEND(arena, targets, (struct counter_target){NO_TASK, cpu, NULL});
    } else if (request->cpus) {
        const struct cpuset *able = encoding->pmu ? encoding->pmu->cpus : NULL;
        const cgroup_list *cgroups = &request->cgroups;
        for (size_t i = 0; i < MAX(cgroups->count, 1) && targets.count <= SLOT_LIMIT; i++) {
            const struct cgroup *cgroup =
                cgroups->count ? &cgroups->items[i] : member->evsel->cgroup;
            EACH_CPU (cpu, request->cpus)
                if ((!able || cpuset_has(able, cpu)) &&
                    (!member->evsel->cpus || cpuset_has(member->evsel->cpus, cpu)))
                    APPEND(arena, targets, (struct counter_target){NO_TASK, cpu, cgroup});
        }
    } else if (request->by_task && !member->evsel->is_level) {
        EACH_CPU (cpu, request->by_task)
            if (!encoding->on_one_core_type || !encoding->pmu->cpus ||
                cpuset_has(encoding->pmu->cpus, cpu))
                APPEND(arena, targets, (struct counter_target){0, cpu, NULL});
    } else {
        APPEND(arena, targets, (struct counter_target){0, ANY_CPU, NULL});
    }
    return targets;
}

union perf_attr member_attributes(const struct group_member *member)
{
    const struct encoding *encoding = &member->encoding;
    const struct modifiers *modifiers = &member->evsel->modifiers;
    const unsigned excluded = domain_excluded(member->evsel);
    union perf_attr attr = {.words = {0}};
    attr.fields = (struct perf_event_attr){
        .type = encoding->type,
        .config = encoding->config[0],
        .config1 = encoding->config[1],
        .config2 = encoding->config[2],
        .bp_type = encoding->watch_access,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_user = (excluded & DOMAIN_USER) != 0,
        .exclude_kernel = (excluded & DOMAIN_KERNEL) != 0,
        .exclude_hv = (excluded & DOMAIN_HYPERVISOR) != 0,
        .exclude_idle = modifiers->no_idle,
        .exclude_host = modifiers->guest && !modifiers->host,
        .exclude_guest = modifiers->host && !modifiers->guest,
    };
    attr.words[PERF_ATTR_CONFIG3_WORD] = encoding->config[3];
    return attr;
}

union perf_attr plan_attributes(const struct plan *plan, const struct group *group,
                                const struct group_member *member, struct counter_target target,
                                bool leads)
{
    const bool follows_task = target.task != NO_TASK;
    const bool waits_for_slice = plan_is_time_sliced(plan) && group->set > 0;
    union perf_attr attr = member_attributes(member);
    if (follows_task && plan->request.by_task && !member->evsel->is_level)
        attributes_add_records(plan, group, member, &attr);
    /*
     * The kernel takes a member out of its group before it writes the member's PERF_RECORD_READ, so
     * a record in the group format would lack that member's count.
     */
    if (group->members.count > 1 && (leads || !attr.fields.inherit_stat))
        attr.fields.read_format |= PERF_FORMAT_GROUP;
    /* The kernel would add up the levels of all the tasks that had inherited one. */
    attr.fields.inherit = follows_task && plan->request.inherit && !member->evsel->is_level;
    /* Members stay enabled and follow their leader. */
    if (!leads)
        return attr;
    if (group->is_tracker) {
        attr.fields.disabled = attr.fields.enable_on_exec = !plan->request.attaches;
        return attr;
    }
    attr.fields.disabled = 1;
    attr.fields.enable_on_exec = follows_task && !waits_for_slice && !plan->request.starts_later;
    /* The kernel takes these two from the leader alone, for the whole group. */
    EACH (other, group->members) {
        attr.fields.pinned |= other->evsel->modifiers.pinned;
        attr.fields.exclusive |= other->evsel->modifiers.exclusive;
    }
    return attr;
}
