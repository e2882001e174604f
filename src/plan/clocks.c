/*
 * A time-sliced group, or a hardware group that is inherited or pinned, may have too short a time
 * enabled of its own. This pairs each with a group that has the whole time: a clock or a
 * timekeeper, respectively.
 */
#include <string.h>

#include "plan/planner.h"

static bool has_same_targets(const struct group *a, const struct group *b)
{
    return a->targets.count == b->targets.count &&
           (!a->targets.count || memcmp(a->targets.items, b->targets.items,
                                        a->targets.count * sizeof(struct counter_target)) == 0);
}

/* A stopwatch is a dummy event. It counts nothing, and never waits for a counter. */
static size_t add_stopwatch(struct planner *planner, target_list targets, int set,
                            const char *purpose)
{
    static const struct evsel evsel = {.name = "dummy", .modifiers.domain = DOMAIN_USER};
    static const struct encoding dummy = {
        .pmu_name = "software", .type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}};
    const struct group_member member = {
        .evsel = &evsel, .encoding = dummy, .asked = &dummy, .owner = purpose};
    /* By task, a task's time is summed over all CPUs, and a hybrid PMU has only some of them. */
    if (planner->plan->request.by_task && targets.count && targets.items[0].task != NO_TASK)
        targets = targets_for(planner->arena, &planner->plan->request, &member);
    struct group group = {.targets = targets,
                          .set = set,
                          .clock = NOWHERE,
                          .timekeeper = NOWHERE,
                          .is_stopwatch = true};
    if (APPEND(planner->arena, group.members, member))
        APPEND(planner->arena, planner->plan->groups, group);
    return planner->plan->groups.count - 1;
}

/* Cycles say nothing of an uncore box's work, so it is scaled by time. */
static size_t clock_for(struct planner *planner, const struct group *group)
{
    const struct plan *plan = planner->plan;
    if (plan->reference != NOWHERE && !encoding_is_uncore(&group->members.items[0].encoding) &&
        has_same_targets(group, &plan->groups.items[plan->reference]))
        return plan->reference;
    EACH (other, plan->groups)
        if (other->is_stopwatch && has_same_targets(group, other))
            return (size_t)(other - plan->groups.items);
    return add_stopwatch(planner, group->targets, EVERY_SET, "rotation clock");
}

/* A timekeeper must open wherever its group does, so it may need no more privilege. */
static bool can_keep_time(const struct plan *plan, const struct group *keeper,
                          const struct group *group)
{
    const struct group_member *leader = keeper->members.items;
    const unsigned allowed = group->members.items[0].evsel->modifiers.domain | DOMAIN_USER;
    return keeper->times_pinned == plan_group_is_pinned(group) &&
           leader->encoding.type == PERF_TYPE_SOFTWARE &&
           leader->encoding.config[0] <= PERF_COUNT_SW_DUMMY &&
           !(leader->evsel->modifiers.domain & ~allowed) && !plan_group_has_hardware(keeper) &&
           (keeper->set == EVERY_SET || !plan_is_time_sliced(plan)) &&
           plan_pass_of(plan, keeper) == plan_pass_of(plan, group) && plan_follows_tasks(keeper);
}

static size_t timekeeper_for(struct planner *planner, const struct group *group)
{
    const struct plan *plan = planner->plan;
    EACH (other, plan->groups)
        if (can_keep_time(plan, other, group))
            return (size_t)(other - plan->groups.items);
    return add_stopwatch(planner, group->targets, group->set, "timekeeper");
}

/* As a group of the plan, the tracker reaches exactly the tasks that the counters reach. */
static void add_tracker(struct planner *planner)
{
    const struct group *counted = FIND(group, planner->plan->groups, plan_counts_tasks(group));
    if (!counted)
        return;
    const size_t tracker = add_stopwatch(planner, counted->targets, EVERY_SET, "tracker");
    planner->plan->groups.items[tracker].is_tracker = true;
}

void add_clocks(struct planner *planner)
{
    struct plan *plan = planner->plan;
    const size_t asked_for = plan->groups.count;
    for (size_t i = 0; i < asked_for && plan_is_time_sliced(plan); i++) {
        const struct group *group = &plan->groups.items[i];
        const size_t clock = group->set == EVERY_SET ? NOWHERE : clock_for(planner, group);
        plan->groups.items[i].clock = clock;
    }
    for (size_t i = 0; i < asked_for; i++) {
        const struct group *group = &plan->groups.items[i];
        const bool is_pinned = plan_group_is_pinned(group);
        if (!plan->request.inherit && !is_pinned)
            continue;
        if (!plan_follows_tasks(group) || group->clock != NOWHERE ||
            !plan_group_has_hardware(group) ||
            (!plan->request.try_group && !machine_has_core_pmu(plan->request.catalog->machine)))
            continue;
        const size_t keeper = timekeeper_for(planner, group);
        plan->groups.items[i].timekeeper = keeper;
        plan->groups.items[keeper].keeps_time = true;
        plan->groups.items[keeper].times_pinned = is_pinned;
    }
    if (plan->request.by_function)
        add_tracker(planner);
}
