#include "run/losses.h"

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

const char *losses_escape(struct arena *arena, const char *program)
{
    return arena_printf(arena,
                        "a lower bound: the kernel stopped counting at the exec of '%s', as it "
                        "does for a setuid, setgid or unreadable (execute-only) program. Count "
                        "a plain copy of it, or use -a",
                        program);
}

/* The least CPU time used while counting was on: the command may have filled every pause. */
static uint64_t time_used(const struct workload *workload, uint64_t paused_ns)
{
    const uint64_t all = workload->user_ns + workload->system_ns;
    const uint64_t cpus = paused_ns ? (uint64_t)sysconf(_SC_NPROCESSORS_CONF) : 0;
    return all - MIN(all, cpus * paused_ns);
}

static const char *find_escape(const struct plan *plan, const struct workload *workload,
                               struct coverage coverage, const struct reading *snapshot)
{
    char program[COMM_SIZE];
    if (!coverage.ended_early && exec_watch_saw_detach(&workload->exec_watch, program))
        return losses_escape(workload->arena, program);

    /*
     * Only the first process has a witness; a descendant's escape shows in the CPU time. Counters
     * always miss some, before an exec and after an exit, but tearing down costs less than
     * building up did.
     */
    const uint64_t seen = time_seen(plan, snapshot);
    const uint64_t used = time_used(workload, coverage.paused_ns);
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

static void mark(struct reading *reading, const char *reason)
{
    if (reason)
        reading->status = status_weaker(reading->status, status_new(STATUS_PARTIAL, reason));
}

void losses_mark(const struct counters *counters, const struct workload *workload,
                 struct coverage coverage, struct reading *snapshot)
{
    const struct plan *plan = counters->plan;
    const char *survivor = workload_survivor(workload);
    if (survivor)
        survivor = arena_printf(workload->arena,
                                "a lower bound: a descendant (%s) was still running when the "
                                "command ended. " WAIT_ALL_ADVICE,
                                survivor);
    mark(&snapshot[plan_clock_slot(plan, 0, TOOL_USER)], survivor);
    mark(&snapshot[plan_clock_slot(plan, 0, TOOL_SYSTEM)], survivor);

    const char *reason = find_escape(plan, workload, coverage, snapshot);
    if (!reason && plan->request.inherit && !coverage.ended_early)
        reason = survivor;
    EACH (group, plan->groups)
        for (size_t target = 0; target < group->targets.count; target++)
            for (size_t i = 0; i < group->members.count; i++)
                if (group->targets.items[target].task != NO_TASK)
                    mark(&snapshot[plan_slot(group, target, i)], reason);
}

void losses_mark_attached(const struct counters *counters, const struct attachment *attachment,
                          struct arena *arena, struct reading *snapshot)
{
    char program[COMM_SIZE];
    EACH (wanted, attachment->wanted) {
        if (!exec_watch_saw_detach(&attachment->exec_watches[wanted - attachment->wanted.items],
                                   program))
            continue;
        const char *reason = losses_escape(arena, program);
        EACH (group, counters->plan->groups)
            for (size_t target = 0; plan_follows_tasks(group) && target < group->targets.count;
                 target++)
                for (size_t i = 0; i < group->members.count; i++)
                    if (attachment->found.items[target].pid == wanted->pid)
                        mark(&snapshot[plan_slot(group, target, i)], reason);
    }
}
