#include "job/scopes.h"

#include "machine/topology.h"

static struct cache cache_of(struct job *job, int cpu)
{
    return machine_cache(&job->machine, cpu, job->where.cache_level);
}

/* Refuses a split by a cache or cluster that the machine does not show. */
static bool check_topology(struct job *job, struct error *error)
{
    bool lacks_cache = job_splits(job, SCOPE_CACHE);
    bool lacks_cluster = job_splits(job, SCOPE_CLUSTER);
    if (!lacks_cache && !lacks_cluster)
        return true;
    const struct cpuset *online = machine_online(&job->machine, error);
    if (!online)
        return false;
    EACH_CPU (cpu, online) {
        lacks_cache = lacks_cache && !cache_of(job, cpu).level;
        lacks_cluster = lacks_cluster && machine_cluster(&job->machine, cpu) < 0;
    }
    if (lacks_cache && job->where.cache_level != LAST_CACHE)
        return fail(error, ERROR_INVALID, "--per-cache: the kernel shows no L%d cache here",
                    job->where.cache_level) ||
               with_hint(error, "with no level, it takes the last one");
    if (lacks_cache || lacks_cluster)
        return fail(error, ERROR_INVALID, "--per-%s: the kernel shows none on this machine",
                    lacks_cache ? "cache" : "cluster") ||
               with_hint(error, "try --per-die or --per-core");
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

/* The keys that tell a box's instances apart: the socket, the die or (for AMD's L3) the CPU. */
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

/* Without -a or -C, only uncore events can be split by a part of the machine. */
static bool check_task_splits(const struct job *job, uint32_t splits, struct error *error)
{
    const uint32_t by_cpu =
        splits & (1U << SCOPE_CPU | 1U << SCOPE_CORE | 1U << SCOPE_CACHE | 1U << SCOPE_CLUSTER);
    if (job->where.system_wide || !splits || (!by_cpu && has_uncore(&job->events)))
        return true;
    const enum scope_key key = (enum scope_key)__builtin_ctz(by_cpu ? by_cpu : splits);
    if (key == SCOPE_BOX)
        return fail(error, ERROR_INVALID,
                    "--per-box splits counts of uncore boxes, so it needs an uncore event");
    if (key == SCOPE_CPU)
        return fail(error, ERROR_INVALID, "-A splits counts of whole CPUs, so it needs -a or -C");
    return fail(error, ERROR_INVALID, "--per-%s splits counts of whole CPUs, so it needs -a or -C",
                scope_columns[key].name);
}

bool scopes_choose(struct job *job, struct error *error)
{
    const uint32_t typed = job->where.splits & SCOPE_PLACE_KEYS;
    if (job->sweep.family) {
        job->where.splits |= sweep_splits(&job->machine, job->sweep.boxes.items[0]->owners);
        if (!sweep_check(job->machine.arena, &job->sweep, &job->events, error))
            return false;
    }
    return check_task_splits(job, typed, error) && check_topology(job, error);
}

static bool is_per_core(const struct event *event)
{
    const evsel_list evsels = event_evsels(event);
    EACH (evsel, evsels)
        if (evsel->per_core)
            return true;
    return false;
}

/* The CPU's number for that key, which is unique within its die. */
static int64_t number_of(struct job *job, enum scope_key key, int cpu)
{
    struct machine *machine = &job->machine;
    if (key == SCOPE_NODE)
        return machine_node(machine, cpu);
    if (key == SCOPE_DIE)
        return machine_locate(machine, cpu).die;
    if (key == SCOPE_CACHE)
        return cache_of(job, cpu).first_cpu;
    if (key == SCOPE_CLUSTER)
        return machine_cluster(machine, cpu);
    return machine_core(machine, cpu);
}

/* Whether the counter that is read on that CPU counts for CPUs with another number for the key. */
static bool spans_several(struct job *job, const struct group_member *member, int owner,
                          enum scope_key key)
{
    struct error ignored;
    if (!encoding_is_uncore(&member->encoding))
        return false;
    const struct pmu *pmu = member->encoding.pmu;
    const enum reach reach = evsel_reach(&job->machine, member->evsel, pmu);
    const struct cpuset *online = machine_online(&job->machine, &ignored);
    const int64_t own = number_of(job, key, owner);
    if (online)
        EACH_CPU (cpu, online)
            if (reach_includes(&job->machine, pmu, reach, owner, cpu) &&
                number_of(job, key, cpu) != own)
                return true;
    return false;
}

/* Sets the key, and tells whether the count has a single value for it. */
static bool set_key(struct job *job, const struct group_member *member, int cpu, enum scope_key key,
                    struct scope *scope)
{
    const int64_t number = number_of(job, key, cpu);
    if (number < 0 || spans_several(job, member, cpu, key))
        return false;
    scope_set_number(scope, key, number);
    return true;
}

void scope_set_cpu(struct job *job, const struct event *event, const struct group_member *member,
                   int cpu, struct scope *scope)
{
    const bool is_uncore = encoding_is_uncore(&member->encoding);
    const bool joins_threads = job_splits(job, SCOPE_CPU) && !is_uncore && is_per_core(event);
    const bool by_core = joins_threads || job_splits(job, SCOPE_CORE);
    /* A core's number is unique only within its die, and a die's within its socket. */
    bool by_die = by_core || job_splits(job, SCOPE_DIE) || job_splits(job, SCOPE_CACHE) ||
                  job_splits(job, SCOPE_CLUSTER);
    bool by_socket = by_die || job_splits(job, SCOPE_SOCKET);
    if (job_splits(job, SCOPE_NODE) && !set_key(job, member, cpu, SCOPE_NODE, scope)) {
        by_socket = true;
        by_die |= evsel_reach(&job->machine, member->evsel, member->encoding.pmu) != REACH_SOCKET;
    }
    if (by_socket)
        scope_set_number(scope, SCOPE_SOCKET, machine_locate(&job->machine, cpu).socket);
    if (by_die && set_key(job, member, cpu, SCOPE_DIE, scope)) {
        if (job_splits(job, SCOPE_CACHE) && cache_of(job, cpu).level &&
            set_key(job, member, cpu, SCOPE_CACHE, scope))
            scope_set_number(scope, SCOPE_CACHE_LEVEL, cache_of(job, cpu).level);
        if (job_splits(job, SCOPE_CLUSTER))
            set_key(job, member, cpu, SCOPE_CLUSTER, scope);
        if (by_core)
            set_key(job, member, cpu, SCOPE_CORE, scope);
    }
    if (job_splits(job, SCOPE_CPU) && !joins_threads)
        scope_set_number(scope, SCOPE_CPU, cpu);
}
