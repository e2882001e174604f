#include "job/cpu_scope.h"

#include "machine/topology.h"

static struct cache cache_of(struct job *job, int cpu)
{
    return machine_cache(&job->machine, cpu, job->request->cache_level);
}

bool cpu_scope_check(struct job *job, struct error *error)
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
    if (lacks_cache && job->request->cache_level != LAST_CACHE)
        return fail(error, ERROR_INVALID, "--per-cache: the kernel shows no L%d cache here",
                    job->request->cache_level) ||
               with_hint(error, "with no level, it takes the last one");
    if (lacks_cache || lacks_cluster)
        return fail(error, ERROR_INVALID, "--per-%s: the kernel shows none on this machine",
                    lacks_cache ? "cache" : "cluster") ||
               with_hint(error, "try --per-die or --per-core");
    return true;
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

/* Tells whether the count has a place under that key. */
static bool set_key(struct job *job, const struct group_member *member, int cpu, enum scope_key key,
                    struct scope *scope)
{
    const int64_t number = number_of(job, key, cpu);
    if (number < 0 || spans_several(job, member, cpu, key))
        return false;
    scope_set_number(scope, key, number);
    return true;
}

void cpu_scope_set(struct job *job, const struct event *event, const struct group_member *member,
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
