#include "job/places.h"

#include "machine/topology.h"

static struct cache cache_of(struct job *job, int cpu)
{
    return machine_cache(&job->machine, cpu, job->request->cache_level);
}

bool places_check(struct job *job, struct error *error)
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

/* As with AMD's L3 boxes. Any other box serves more than the cache of the CPU that reads it. */
static bool has_one_in_each_cache(struct job *job, const struct cpuset *owners)
{
    struct cpuset owned = {0};
    EACH_CPU (cpu, owners)
        cpuset_add(&owned, cache_of(job, cpu).first_cpu);
    EACH_CPU (cpu, job->machine.online)
        if (!cpuset_has(&owned, cache_of(job, cpu).first_cpu))
            return false;
    return true;
}

static bool is_per_core(const struct event *event)
{
    const term_list terms = event_terms(event);
    EACH (term, terms)
        if (term->per_core)
            return true;
    return false;
}

static void locate_shared(struct job *job, const struct encoding *encoding, int cpu,
                          struct scope *scope)
{
    const bool uncore = encoding_is_uncore(encoding);
    const struct cache cache =
        job_splits(job, SCOPE_CACHE) ? cache_of(job, cpu) : (struct cache){0};
    if (cache.level && (!uncore || has_one_in_each_cache(job, encoding->pmu->owners))) {
        scope_set_number(scope, SCOPE_CACHE_LEVEL, cache.level);
        scope_set_number(scope, SCOPE_CACHE, cache.first_cpu);
    }
    const int cluster =
        job_splits(job, SCOPE_CLUSTER) && !uncore ? machine_cluster(&job->machine, cpu) : -1;
    if (cluster >= 0)
        scope_set_number(scope, SCOPE_CLUSTER, cluster);
}

void places_locate(struct job *job, const struct event *event, const struct encoding *encoding,
                   int cpu, struct scope *scope)
{
    const bool uncore = encoding_is_uncore(encoding);
    const bool joins_threads = job_splits(job, SCOPE_CPU) && !uncore && is_per_core(event);
    /* A core's number is unique only within its die, and a die's within its socket. */
    const bool by_core = joins_threads || job_splits(job, SCOPE_CORE);
    const bool by_die = by_core || job_splits(job, SCOPE_DIE) || job_splits(job, SCOPE_CACHE) ||
                        job_splits(job, SCOPE_CLUSTER);
    if (by_die || job_splits(job, SCOPE_SOCKET)) {
        const struct location location = machine_locate(&job->machine, cpu);
        scope_set_number(scope, SCOPE_SOCKET, location.socket);
        if (by_die)
            scope_set_number(scope, SCOPE_DIE, location.die);
        if (by_core && !uncore)
            scope_set_number(scope, SCOPE_CORE, machine_core(&job->machine, cpu));
    }
    locate_shared(job, encoding, cpu, scope);
    if (job_splits(job, SCOPE_NODE))
        scope_set_number(scope, SCOPE_NODE, machine_node(&job->machine, cpu));
    if (job_splits(job, SCOPE_CPU) && !joins_threads)
        scope_set_number(scope, SCOPE_CPU, cpu);
}
