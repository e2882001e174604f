#include "job/splits.h"

#include "machine/topology.h"

static const char *flag_of(const struct request *request)
{
    const enum scope_key key = scope_finest_task(request->splits);
    return key == SCOPE_TID ? "--per-thread" : key == SCOPE_PID ? "--per-process" : "--per-command";
}

static bool check_breakdown(const struct request *request, struct error *error)
{
    const char *flag = flag_of(request);
    if (request->system_wide)
        return fail(error, ERROR_INVALID, "%s splits counts of tasks, and not those of whole CPUs",
                    flag) ||
               with_hint(error, "name a command, or running processes with -p, without -a or -C");
    if (request->splits & ~(uint32_t)SCOPE_TASK_KEYS)
        return fail(error, ERROR_INVALID, "%s can't be combined with a split by CPU, socket or box",
                    flag);
    if (request->repeats && scope_finest_task(request->splits) != SCOPE_COMM)
        return fail(error, ERROR_INVALID, "%s follows one run, and each repeat has new tasks",
                    flag) ||
               with_hint(error, "use --per-command");
    return !request->no_inherit ||
           fail(error, ERROR_INVALID, "-i counts one task, so %s has nothing to split", flag);
}

bool splits_check_plan(const struct job *job, struct error *error)
{
    const struct plan *plan = &job->plan;
    if (!plan->request.by_task)
        return true;
    if (plan_is_time_sliced(plan))
        return fail(error, ERROR_INVALID,
                    "%s can't tell a task's share of events that ctrstat rotates",
                    flag_of(job->request)) ||
               with_hint(error,
                         "name fewer events, or use --per-command with '--multiplex passes'");
    if (plan_passes(plan) > 1 && scope_finest_task(job->splits) != SCOPE_COMM)
        return fail(error, ERROR_INVALID,
                    "%s follows one run, and these events need %d passes, each with new tasks",
                    flag_of(job->request), plan_passes(plan)) ||
               with_hint(error, "name fewer events, or use --per-command");
    return true;
}

static bool has_uncore(const event_list *events)
{
    EACH (event, *events) {
        const evsel_list evsels = event_evsels(event);
        EACH (evsel, evsels)
            if (evsel->status.reason || evsel_is_uncore(evsel))
                return true;
    }
    return false;
}

static bool check_splits(const struct job *job, struct error *error)
{
    const struct request *request = job->request;
    const uint32_t by_cpu =
        1U << SCOPE_CPU | 1U << SCOPE_CORE | 1U << SCOPE_CACHE | 1U << SCOPE_CLUSTER;
    if (request->splits & SCOPE_TASK_KEYS && !request_attaches(request))
        return check_breakdown(request, error);
    const uint32_t splits =
        request->splits & ~(request_attaches(request) ? (uint32_t)SCOPE_TASK_KEYS : 0);
    if (request->system_wide || !splits || (!(splits & by_cpu) && has_uncore(&job->events)))
        return true;
    const enum scope_key key =
        (enum scope_key)__builtin_ctz(splits & by_cpu ? splits & by_cpu : splits);
    return fail(error, ERROR_INVALID, "%s%s splits counts of %s, so it needs %s",
                key == SCOPE_CPU ? "-A" : "--per-", key == SCOPE_CPU ? "" : scope_columns[key].name,
                key == SCOPE_BOX ? "uncore boxes" : "whole CPUs",
                key == SCOPE_BOX ? "an uncore event" : "-a or -C");
}

/* What tells a box's instances apart: the socket, the die, or as with AMD's L3 only the CPU. */
static uint32_t sweep_splits(struct machine *machine, const struct cpuset *owners)
{
    uint32_t splits = 1U << SCOPE_SOCKET | 1U << SCOPE_BOX;
    EACH_CPU (cpu, owners)
        EACH_CPU (other, owners) {
            const struct cpu_location a = machine_locate(machine, cpu);
            const struct cpu_location b = machine_locate(machine, other);
            if (cpu != other && a.socket == b.socket)
                splits |= 1U << (a.die == b.die ? SCOPE_CPU : SCOPE_DIE);
        }
    return splits;
}

bool splits_choose(struct job *job, struct error *error)
{
    job->splits = job->request->splits;
    if (!job->sweep.family)
        return check_splits(job, error);
    job->splits |= sweep_splits(&job->machine, job->sweep.boxes.items[0]->owners);
    return sweep_check(job->machine.arena, &job->sweep, &job->events, error) &&
           check_splits(job, error);
}
