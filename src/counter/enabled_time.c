#include "counter/enabled_time.h"

#include <sys/param.h>

#include "sys/process.h"

/* By task, there is a target for each CPU, and each is enabled wherever the task runs. */
static size_t targets_of_a_task(const struct plan *plan, const struct group *group)
{
    return plan->request.by_task ? group->targets.count / plan->tasks : 1;
}

static uint64_t time_run(const struct group *group, size_t first_target, size_t targets,
                         const struct reading *snapshot)
{
    uint64_t running_ns = 0;
    for (size_t target = first_target; target < first_target + targets; target++)
        running_ns += snapshot[plan_slot(group, target, 0)].running_ns;
    return running_ns;
}

static uint64_t task_time_run(const struct plan *plan, const struct group *group, size_t task,
                              const struct reading *snapshot)
{
    const size_t targets = targets_of_a_task(plan, group);
    return time_run(group, task * targets, targets, snapshot);
}

static bool has_timekeeper(const struct plan *plan, int set, const struct group *group)
{
    return group->timekeeper != NOWHERE && plan_counts_in(plan, group, set) &&
           plan_counts_in(plan, &plan->groups.items[group->timekeeper], set);
}

static bool has_waited(const struct plan *plan, const struct group *group,
                       const struct reading *snapshot)
{
    const size_t targets = targets_of_a_task(plan, group);
    for (size_t first = 0; first < group->targets.count; first += targets) {
        const struct reading *own = &snapshot[plan_slot(group, first, 0)];
        const uint64_t ran = time_run(group, first, targets, snapshot);
        if (status_has_value(own->status.code) &&
            (ran ? ran < own->enabled_ns
                 : task_time_run(plan, &plan->groups.items[group->timekeeper], first / targets,
                                 snapshot) > 0))
            return true;
    }
    return false;
}

/*
 * Before Linux 6.2 a task's software and hardware events have a clock each, and the two drift apart
 * at every switch. There the timekeeper is believed only once some counter is seen to have waited.
 */
static bool trusts_timekeepers(const struct plan *plan, int set, const struct reading *snapshot)
{
    EACH (group, plan->groups)
        if (has_timekeeper(plan, set, group) && !plan_group_is_pinned(group) &&
            !group->members.items[0].encoding.on_one_core_type && has_waited(plan, group, snapshot))
            return true;
    return sys_kernel_is_at_least(6, 2);
}

/* A count that misses a core type is never scaled, so drift at worst marks it as a lower bound. */
static bool misses_cores(const struct plan *plan, const struct group *group)
{
    const struct group_member *first = group->members.items;
    return first->encoding.on_one_core_type && !first->evsel->is_core_type_share &&
           first->evsel->parts.count < machine_core_types(plan->request.catalog->machine);
}

static void restore(const struct plan *plan, const struct group *group, const struct group *keeper,
                    struct reading *snapshot)
{
    const size_t targets = targets_of_a_task(plan, group);
    for (size_t first = 0; first < group->targets.count; first += targets) {
        const uint64_t whole_ns = task_time_run(plan, keeper, first / targets, snapshot);
        for (size_t slot = plan_slot(group, first, 0); slot < plan_slot(group, first + targets, 0);
             slot++)
            if (status_has_value(snapshot[slot].status.code))
                snapshot[slot].enabled_ns = MAX(snapshot[slot].enabled_ns, whole_ns);
    }
}

/* On a hybrid CPU an event has a group for each kind of core, and a task's time is their sum. */
static uint64_t time_run_on_any_core(const struct plan *plan, const struct group *group,
                                     size_t task, const struct reading *snapshot)
{
    const struct group_member *leader = group->members.items;
    if (!leader->encoding.on_one_core_type)
        return task_time_run(plan, group, task, snapshot);
    uint64_t running_ns = 0;
    EACH (other, plan->groups)
        if (other->timekeeper == group->timekeeper &&
            FIND(member, other->members, member->evsel == leader->evsel))
            running_ns += task_time_run(plan, other, task, snapshot);
    return running_ns;
}

/* Marks a pinned group's slots on each task where it ran too little. */
static void mark_evicted(const struct plan *plan, const struct group *group,
                         const struct group *keeper, struct reading *snapshot)
{
    static const struct count_status evicted = {
        .code = STATUS_PARTIAL,
        .cause = CAUSE_EVICTED,
        .reason = "a lower bound: pinned (:D), and a task found no counter free, so the kernel "
                  "stopped counting it; pin fewer events, or none"};
    const size_t targets = targets_of_a_task(plan, group);
    for (size_t first = 0; first < group->targets.count; first += targets) {
        const size_t task = first / targets;
        const size_t keeper_slot = plan_slot(keeper, task * targets_of_a_task(plan, keeper), 0);
        const uint64_t ran_ns = time_run_on_any_core(plan, group, task, snapshot);
        /* In the hardware context the timekeeper can be made to wait, and is then still enabled. */
        const uint64_t whole_ns =
            MAX(task_time_run(plan, keeper, task, snapshot), snapshot[keeper_slot].enabled_ns);
        if (ran_ns >= whole_ns)
            continue;
        for (size_t slot = plan_slot(group, first, 0); slot < plan_slot(group, first + targets, 0);
             slot++) {
            snapshot[slot].status = status_weaker(snapshot[slot].status, evicted);
            snapshot[slot].enabled_ns = MIN(snapshot[slot].enabled_ns, ran_ns);
        }
    }
}

void enabled_time_restore(const struct plan *plan, int set, struct reading *snapshot)
{
    bool timekeeper_ran = false;
    EACH (group, plan->groups) {
        timekeeper_ran |= group->keeps_time && plan_counts_in(plan, group, set) &&
                          time_run(group, 0, group->targets.count, snapshot) > 0;
        /* A software group waits only for the task to come to its CPU, so it keeps its own time. */
        if (plan->request.by_task && plan_follows_tasks(group) &&
            plan_counts_in(plan, group, set) && !plan_group_has_hardware(group))
            restore(plan, group, group, snapshot);
    }
    const bool is_trusted = timekeeper_ran && trusts_timekeepers(plan, set, snapshot);
    EACH (group, plan->groups) {
        if (!has_timekeeper(plan, set, group))
            continue;
        const struct group *keeper = &plan->groups.items[group->timekeeper];
        if (keeper->times_pinned && !misses_cores(plan, group))
            mark_evicted(plan, group, keeper, snapshot);
        else if (timekeeper_ran && (is_trusted || misses_cores(plan, group)))
            restore(plan, group, keeper, snapshot);
    }
}
