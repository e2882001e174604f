#include "job/core_type_sums.h"

static bool is_on_one_core_type(const struct evsel *evsel)
{
    return evsel->parts.count == 1 && evsel->parts.items->on_one_core_type;
}

/* Whether scaling all of the event's counts by one factor leaves its value a meaning. */
static bool is_ratio_of_counts(struct arena *arena, const struct event *event)
{
    bool *is_constant = NEW(arena, bool, event->operands.count);
    for (size_t i = 0; is_constant && i < event->operands.count; i++)
        is_constant[i] = !is_on_one_core_type(&event->operands.items[i]);
    return formula_is_ratio(&event->formula, is_constant);
}

/* Each pass is another run, which may spend another share of its time on each kind of core. */
static bool is_counted_at_once(const struct plan *plan, const struct row_spec *row_spec,
                               size_t sum_count)
{
    for (size_t i = 0; i < sum_count; i++)
        EACH (slot, row_spec->sums[i].slots)
            if (*slot < plan->counter_slots &&
                plan_pass_of(plan, plan_group_of(plan, *slot)) != row_spec->pass)
                return false;
    return true;
}

/* Finds a group on that PMU which is enabled all through the pass, or returns NULL. */
static const struct group *group_on(const struct plan *plan, const struct pmu *pmu, int pass)
{
    return FIND(group, plan->groups,
                group->members.items->encoding.pmu == pmu && plan_follows_tasks(group) &&
                    plan_pass_of(plan, group) == pass &&
                    (!plan_is_time_sliced(plan) || group->set == EVERY_SET));
}

/* Adds the slots of another kind's group that count the same tasks as the sum's own slots. */
static void add_slots_of(struct job *job, const struct group *other, struct slot_sum *sum)
{
    const struct plan *plan = job->plan;
    for (size_t target = 0; plan->request.by_task && target < other->targets.count; target++)
        APPEND(job->machine.arena, sum->other_core_types, plan_slot(other, target, 0));
    if (plan->request.by_task)
        return;
    EACH (slot, sum->slots) {
        const struct group *own = plan_group_of(plan, *slot);
        const size_t target = (*slot - own->first_slot) / own->members.count;
        APPEND(job->machine.arena, sum->other_core_types, plan_slot(other, target, 0));
    }
}

void core_type_sums_describe(struct job *job, const struct event *event, struct row_spec *row_spec)
{
    const struct plan *plan = job->plan;
    const evsel_list evsels = event_evsels(event);
    const bool is_ratio = is_ratio_of_counts(job->machine.arena, event);
    const bool is_at_once = is_counted_at_once(plan, row_spec, evsels.count);
    for (size_t i = 0; i < evsels.count; i++) {
        struct slot_sum *sum = &row_spec->sums[i];
        if (!is_on_one_core_type(&evsels.items[i]) || !sum->slots.count)
            continue;
        sum->core_type_use = is_ratio ? CORE_TYPE_IN_RATIO : CORE_TYPE_AS_COUNT;
        sum->pool = plan->request.by_task ? sum->slots.count / plan->tasks : 1;
        sum->pools_core_types = false;
        sum->other_core_types = (index_list){0};
        EACH (pmu, machine_pmus(&job->machine)->all) {
            const bool is_other = pmu->is_core && pmu != evsels.items[i].parts.items->pmu;
            const struct group *other = is_other ? group_on(plan, pmu, row_spec->pass) : NULL;
            if (other && is_at_once)
                add_slots_of(job, other, sum);
        }
    }
}

static bool counts_beside(const struct group *other, const struct group *own, const struct pmu *pmu)
{
    return other->members.items->encoding.pmu == pmu && other->set == own->set &&
           other->targets.count == own->targets.count;
}

/* The event's own group is preferred: if that one waits for a counter, the sum is an estimate. */
static const struct group *share_on(const struct job *job, const struct event *event,
                                    const struct group *own, const struct pmu *pmu)
{
    const struct plan *plan = job->plan;
    EACH (placement, plan->events[event - job->events.items].placements)
        if (counts_beside(&plan->groups.items[placement->group], own, pmu))
            return &plan->groups.items[placement->group];
    return FIND(group, plan->groups, counts_beside(group, own, pmu));
}

void core_type_share_describe(struct job *job, const struct event *event, struct slot_sum *sum)
{
    const struct group *own = plan_group_of(job->plan, sum->slots.items[0]);
    size_t kinds = 1;
    EACH (pmu, machine_pmus(&job->machine)->all) {
        const bool is_other = pmu->is_core && pmu != own->members.items->encoding.pmu;
        const struct group *other = is_other ? share_on(job, event, own, pmu) : NULL;
        if (other) {
            add_slots_of(job, other, sum);
            kinds++;
        }
    }
    const size_t slots = sum->slots.count + sum->other_core_types.count;
    sum->pool = job->plan->request.by_task ? slots / job->plan->tasks : kinds;
    sum->misses_cores = kinds < machine_core_types(&job->machine);
}
