#include "run/job.h"

#include "base/text.h"
#include "event/derive.h"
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

static bool read_definitions(struct arena *arena, const struct request *request,
                             definition_list *definitions, struct error *error)
{
    EACH (text, request->definitions)
        if (!definition_parse(arena, *text, definitions, error))
            return false;
    EACH (path, request->definition_files)
        if (!definitions_read(arena, *path, definitions, error))
            return false;
    return true;
}

static bool parse_lists(struct arena *arena, const char *option, const string_list *lists,
                        struct spec_list *specs, struct error *error)
{
    EACH (list, *lists)
        if (!spec_parse(arena, (struct place){option, *list, 0}, specs, error))
            return false;
    return arena_ok(arena, error);
}

static bool names(const struct spec_list *list, const char *name)
{
    EACH (spec, list->specs)
        if (same_word(spec->head.text, name))
            return true;
    return false;
}

/* Whether a --define was meant to be counted, though neither -e nor -M names it. */
static bool is_idle(const struct resolver *resolver, const struct definition *definition,
                    const struct spec_list *events, const struct spec_list *metrics)
{
    if (!events->specs.count && !metrics->specs.count)
        return true;
    if (names(events, definition->name) || names(metrics, definition->name))
        return false;
    EACH (other, resolver->definitions)
        if (other != definition && derive_mentions(other, definition->name))
            return false;
    return true;
}

static bool choose_events(const struct resolver *resolver, const struct request *request,
                          event_list *events, struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    struct spec_list specs = {0};
    struct spec_list metrics = {0};
    if (!parse_lists(arena, "-e", &request->event_lists, &specs, error) ||
        !parse_lists(arena, "-M", &request->metric_lists, &metrics, error))
        return false;

    string_list more = {0};
    for (size_t i = 0; i < request->definitions.count; i++)
        if (is_idle(resolver, &resolver->definitions.items[i], &specs, &metrics))
            APPEND(arena, more, resolver->definitions.items[i].name);
    if (!specs.specs.count && !metrics.specs.count && !more.count) {
        APPEND(arena, more, request->system_wide ? "cpu-clock" : "task-clock");
        APPEND(arena, more, default_events);
    }
    for (size_t i = 0; i < (size_t)request->detail && i < LENGTH(detail_events); i++)
        APPEND(arena, more, detail_events[i]);
    return parse_lists(arena, "-e", &more, &specs, error) &&
           resolve_events(resolver, &specs, events, error) &&
           resolve_metrics(resolver, &metrics, events, error);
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
    struct resolver resolver = {.machine = &job->machine,
                                .catalog = &job->catalog,
                                .domain = request->domain,
                                .system_wide = request->system_wide,
                                .skip_unknown = request->skip_unknown,
                                .warnings = &job->warnings};
    struct plan_request wanted = {.events = &job->events, .inherit = !request->no_inherit};
    if (!read_definitions(arena, request, &resolver.definitions, error) ||
        !derive_check(&resolver, error) || !choose_events(&resolver, request, &job->events, error))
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
