#include "run/coverage.h"

bool coverage_mark(const struct counting *counting, const struct workload *workload,
                   bool ended_early)
{
    const struct plan *plan = counting->job->plan;
    const char *survivor = workload_survivor(workload);
    if (!survivor)
        return false;
    const struct count_status outlived = status_new(
        STATUS_PARTIAL, arena_printf(workload->arena,
                                     "a lower bound: a descendant (%s) was still running when the "
                                     "command ended. " WAIT_ALL_ADVICE,
                                     survivor));
    for (enum tool_clock clock = TOOL_USER; clock < TOOL_CLOCKS; clock++) {
        struct reading *reading = &counting->snapshot[plan_clock_slot(plan, 0, clock)];
        reading->status = status_weaker(reading->status, outlived);
    }
    if (plan->request.inherit && !ended_early)
        counting_mark_tasks(counting, 0, outlived);
    return true;
}

void coverage_mark_late(const struct counting *counting, enum lateness lateness)
{
    if (lateness == ON_TIME)
        return;
    const struct count_status late = status_new(STATUS_PARTIAL, MISTIMED_REASON);
    const struct plan *plan = counting->job->plan;
    struct reading *snapshot = counting->snapshot;
    EACH (group, plan->groups) {
        if (lateness == LATE_END && plan_follows_tasks(group))
            continue;
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++)
            snapshot[slot].status = status_weaker(snapshot[slot].status, late);
    }
    snapshot[plan_clock_slot(plan, 0, TOOL_ELAPSED)].status = late;
}
