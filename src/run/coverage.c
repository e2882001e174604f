#include "run/coverage.h"

#include <sys/param.h>
#include <time.h>
#include <unistd.h>

static uint64_t time_seen(const struct plan *plan, const struct reading *snapshot)
{
    uint64_t longest = 0;
    EACH (group, plan->groups)
        for (size_t i = 0; i < group->members.count && group->targets.count; i++) {
            const uint64_t enabled = snapshot[plan_slot(group, 0, i)].enabled_ns;
            if (group->targets.items[0].task != NO_TASK && enabled > longest)
                longest = enabled;
        }
    return longest;
}

/* The least CPU time used while counting was on: the command may have filled every pause. */
static uint64_t time_used(const struct workload *workload, uint64_t paused_ns)
{
    const uint64_t all = workload->user_ns + workload->system_ns;
    const uint64_t cpus = paused_ns ? (uint64_t)sysconf(_SC_NPROCESSORS_CONF) : 0;
    return all - MIN(all, cpus * paused_ns);
}

/*
 * Only the first process has an exec watch, but a descendant that lost its counters shows in the
 * CPU time. Counters always miss some of that, before an exec and after an exit; but tearing a
 * process down costs less than building it up did.
 */
static const char *explain_missing_time(const struct plan *plan, const struct workload *workload,
                                        uint64_t paused_ns, const struct reading *snapshot)
{
    const uint64_t seen = time_seen(plan, snapshot);
    const uint64_t used = time_used(workload, paused_ns);
    const uint64_t slack = 20 * (uint64_t)NS_PER_MS;
    if (!plan->request.inherit || seen == 0 || used <= 2 * seen + slack)
        return NULL;
    /* How long our own start took tells whether this is a machine, or an emulator, that is slow. */
    if (used <= 2 * seen + MIN(10 * slack, slack + 2 * (uint64_t)clock() * 1000))
        return NULL;
    return arena_printf(workload->arena,
                        "a lower bound: the counters saw %.0f of the %.0f ms of CPU time used. The "
                        "kernel stops counting a child that runs a setuid or unreadable program, "
                        "such as sudo; start ctrstat under sudo instead",
                        (double)seen / NS_PER_MS, (double)used / NS_PER_MS);
}

void coverage_mark(const struct counting *counting, const struct workload *workload,
                   uint64_t paused_ns, bool ended_early)
{
    const struct plan *plan = counting->job->plan;
    const char *missing = explain_missing_time(plan, workload, paused_ns, counting->snapshot);
    if (missing)
        counting_mark_tasks(counting, 0, status_new(STATUS_PARTIAL, missing));

    const char *survivor = workload_survivor(workload);
    if (!survivor)
        return;
    const struct count_status outlived = status_new(
        STATUS_PARTIAL, arena_printf(workload->arena,
                                     "a lower bound: a descendant (%s) was still running when the "
                                     "command ended. " WAIT_ALL_ADVICE,
                                     survivor));
    for (enum tool_clock clock = TOOL_USER; clock <= TOOL_SYSTEM; clock++) {
        struct reading *reading = &counting->snapshot[plan_clock_slot(plan, 0, clock)];
        reading->status = status_weaker(reading->status, outlived);
    }
    if (plan->request.inherit && !ended_early)
        counting_mark_tasks(counting, 0, outlived);
}
