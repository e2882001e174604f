#include "run/job.h"

#include "event/resolve.h"
#include "sys/file.h"

/* perf stat's choices, so that its users find the same rows. */
static const char default_events[] =
    "context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses";
static const char *const detail_events[] = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
    "iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static bool parse_events(struct arena *arena, const struct request *request,
                         struct spec_list *specs, struct error *error)
{
    string_list lists = {0};
    EACH (list, request->event_lists)
        APPEND(arena, lists, *list);
    if (!request->event_lists.count) {
        APPEND(arena, lists, request->system_wide ? "cpu-clock" : "task-clock");
        APPEND(arena, lists, default_events);
    }
    for (size_t i = 0; i < (size_t)request->detail && i < LENGTH(detail_events); i++)
        APPEND(arena, lists, detail_events[i]);

    EACH (list, lists)
        if (!spec_parse(arena, (struct place){"-e", *list, 0}, specs, error))
            return false;
    return arena_ok(arena, error);
}

static const struct cpuset *choose_cpus(struct machine *machine, const char *list,
                                        struct error *error)
{
    const struct cpuset *online = machine_online(machine, error);
    if (!online || !list)
        return online;
    struct cpuset *chosen = NEW(machine->arena, struct cpuset, 1);
    const bool valid = chosen ? cpuset_parse(chosen, (struct place){"-C", list, 0}, online, error)
                              : fail_memory(error);
    return valid ? chosen : NULL;
}

bool job_prepare(struct job *job, struct arena *arena, const struct request *request,
                 struct error *error)
{
    *job =
        (struct job){.request = request,
                     .machine = {.arena = arena, .root = request->sysroot ? request->sysroot : ""}};
    if (request->sysroot && !sys_exists(request->sysroot, "/sys"))
        return fail(error, ERROR_INVALID, "--sysroot: there is no folder %s/sys", request->sysroot);

    job->catalog = (struct catalog){.machine = &job->machine, .pmu = request->pmu};
    if (!catalog_choose(&job->catalog, error))
        return false;
    const struct resolver resolver = {.machine = &job->machine,
                                      .catalog = &job->catalog,
                                      .domain = request->domain,
                                      .system_wide = request->system_wide,
                                      .skip_unknown = request->skip_unknown,
                                      .warnings = &job->warnings};
    struct plan_request wanted = {.events = &job->events, .inherit = !request->no_inherit};
    struct spec_list specs = {0};
    if (!parse_events(arena, request, &specs, error) ||
        !resolve_events(&resolver, &specs, &job->events, error))
        return false;
    EACH (warning, job->catalog.warnings)
        APPEND(arena, job->warnings, *warning);
    if (request->system_wide) {
        wanted.cpus = choose_cpus(&job->machine, request->cpu_list, error);
        if (!wanted.cpus)
            return false;
    }
    return plan_make(arena, &wanted, &job->plan, error);
}
