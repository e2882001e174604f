#include "job/job.h"

#include <sys/param.h>

#include "base/text.h"
#include "counter/core_types.h"
#include "counter/probe.h"
#include "job/splits.h"
#include "machine/topology.h"
#include "metric/expand.h"

/* perf stat's choices, so that its users find the same rows. */
static const char default_events[] =
    "context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses";
static const char simulated_events[] =
    "instructions,branches,branch-misses,cache-references,cache-misses,L1-dcache-stores";
static const char *const detail_events[] = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
     "iTLB-load-misses"),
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
        if (!spec_parse(arena, (struct source_location){option, *list, 0}, specs, error))
            return false;
    return arena_ok(arena, error);
}

/* As in perf, a filter is for every event of the list before it, and several must all hold. */
static bool parse_events(struct arena *arena, const struct request *request,
                         struct spec_list *specs, struct error *error)
{
    for (size_t list = 0; list < request->event_lists.count; list++) {
        const size_t first = specs->specs.count;
        if (!spec_parse(arena, (struct source_location){"-e", request->event_lists.items[list], 0},
                        specs, error))
            return false;
        const char *text = NULL;
        EACH (filter, request->filters)
            if (filter->list == list)
                text =
                    text ? arena_printf(arena, "(%s) && (%s)", text, filter->text) : filter->text;
        for (size_t i = first; i < specs->specs.count; i++)
            specs->specs.items[i].filter = text;
    }
    return true;
}

static bool names(const struct spec_list *list, const char *name)
{
    EACH (spec, list->specs)
        if (text_equal_nocase(spec->head.text, name))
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
        if (other != definition && expand_mentions(other, definition->name))
            return false;
    return true;
}

/* The default events begin with a clock, which such a stand-in would only repeat. */
static void drop_clock_stand_ins(event_list *events)
{
    size_t kept = 0;
    EACH (event, *events)
        if (!event->stands_in_for || !evsel_is_cpu_time(&event->evsel))
            events->items[kept++] = *event;
    events->count = kept;
}

static bool choose_events(const struct resolver *resolver, struct job *job, struct error *error)
{
    const struct request *request = job->request;
    event_list *events = &job->events;
    struct arena *arena = resolver->machine->arena;
    struct spec_list specs = {0};
    struct spec_list metrics = {0};
    if (!parse_events(arena, request, &specs, error) ||
        !parse_lists(arena, "-M", &request->metric_lists, &metrics, error))
        return false;

    string_list more = {0};
    const size_t typed = MIN(request->definitions.count, resolver->definitions.count);
    for (size_t i = 0; i < typed; i++)
        if (is_idle(resolver, &resolver->definitions.items[i], &specs, &metrics))
            APPEND(arena, more, resolver->definitions.items[i].name);
    const bool has_none = !specs.specs.count && !metrics.specs.count && !more.count;
    if (has_none && request->sweep) {
        if (!sweep_defaults(resolver, &job->sweep, &more, error))
            return false;
    } else if (has_none && request->simulates) {
        APPEND(arena, more, simulated_events);
        if (!request->detail)
            APPEND(arena, more, "L1-dcache-loads,L1-dcache-load-misses");
    } else if (has_none && !request->no_defaults) {
        APPEND(arena, more, request->system_wide ? "cpu-clock" : "task-clock");
        APPEND(arena, more, default_events);
        if (request->compares)
            APPEND(arena, more, "duration_time");
    }
    const size_t detail = request->no_defaults ? 0 : (size_t)request->detail;
    for (size_t i = 0; i < detail && i < LENGTH(detail_events); i++)
        APPEND(arena, more, detail_events[i]);
    if (!parse_lists(arena, "-e", &more, &specs, error) ||
        (request->cgroups.count &&
         !cgroups_assign(resolver->machine, &request->cgroups, &request->event_lists, &specs,
                         &metrics, error)) ||
        !resolve_events(resolver, &specs, events, error))
        return false;
    if (has_none)
        drop_clock_stand_ins(events);
    return resolve_metrics(resolver, &metrics, events, error);
}

static const struct cpuset *choose_cpus(struct machine *machine, const char *list,
                                        struct error *error)
{
    const struct cpuset *online = machine_online(machine, error);
    if (!online || !list)
        return online;
    struct cpuset *chosen = NEW(machine->arena, struct cpuset, 1);
    const bool valid =
        chosen ? cpuset_parse(chosen, (struct source_location){"-C", list, 0}, online, error)
               : fail_memory(error);
    return valid ? chosen : NULL;
}

/*
 * A rotation is scaled by cycles, and passes are compared by instructions; or by whichever of the
 * two has a counter to itself, or by time where there is no PMU.
 */
static const char *reference_name(struct job *job)
{
    const bool by_passes = job->request->multiplex == MULTIPLEX_PASSES;
    if (!machine_has_core_pmu(&job->machine) || machine_core_types(&job->machine) > 1)
        return job->request->system_wide ? "cpu-clock" : "task-clock";
    const char *vendor = catalog_cpu(&job->catalog)->vendor;
    if (text_equal_nocase(vendor, "power"))
        return by_passes ? "r500fa/name=instructions/" : "r600f4/name=cycles/";
    return by_passes && !text_equal_nocase(vendor, "arm") ? "instructions" : "cycles";
}

static bool choose_reference(struct job *job, struct resolver resolver,
                             const struct evsel **reference, struct error *error)
{
    const enum multiplex_mode mode = job->request->multiplex;
    if (mode != MULTIPLEX_USER && mode != MULTIPLEX_PASSES)
        return true;
    /* It compares the work that the other events count, so it takes their domain. */
    EACH (event, job->events)
        if (!resolver.domain && event->evsel.parts.count &&
            encoding_is_core(event->evsel.parts.items))
            resolver.domain = event->evsel.modifiers.domain;
    resolver.definitions.count = 0;
    event_list found = {0};
    if (!resolve_text(&resolver, reference_name(job), &found, error))
        return false;
    *reference = found.items[0].evsel.parts.count ? &found.items[0].evsel : NULL;
    return true;
}

static bool choose_sweep(struct job *job, struct error *error)
{
    const struct request *request = job->request;
    if (!request->sweep || sweep_find(&job->machine, request->sweep, &job->sweep, error))
        return true;
    if (request->pmu && !request->sysroot)
        error_hint(error, "--pmu shows only the boxes that libpfm4 has tables for; --sysroot shows "
                          "those of a copy of the machine's sysfs");
    return false;
}

static bool check_cpu_terms(const struct job *job, struct error *error)
{
    EACH (event, job->events) {
        const evsel_list evsels = event_counted_evsels(event);
        EACH (evsel, evsels)
            if (evsel->cpus && !job->request->system_wide && !evsel_is_uncore(evsel))
                return fail(error, ERROR_INVALID,
                            "the cpu term of '%s' chooses among whole CPUs, so it needs -a or -C",
                            evsel->name);
    }
    return true;
}

static bool keep_to_box(const struct job *job, struct evsel *evsel, struct error *error)
{
    size_t kept = 0;
    EACH (part, evsel->parts)
        if (text_equal_nocase(part->pmu_name, job->request->box))
            evsel->parts.items[kept++] = *part;
    const bool is_of_box = kept || !evsel->parts.count;
    evsel->parts.count = kept;
    return is_of_box || fail(error, ERROR_INVALID, "'%s' is no event of the box %s", evsel->name,
                             job->request->box);
}

static bool choose_box(struct job *job, struct error *error)
{
    if (!job->request->box)
        return true;
    if (!machine_pmu(&job->machine, job->request->box))
        return fail(error, ERROR_UNKNOWN, "this machine has no box called '%s'",
                    job->request->box) ||
               with_hint(error, "they are listed in /sys/bus/event_source/devices");
    EACH (event, job->events) {
        if (!keep_to_box(job, &event->evsel, error))
            return false;
        EACH (operand, event->operands)
            if (!keep_to_box(job, operand, error))
                return false;
    }
    return true;
}

static bool choose_core_type(struct job *job, struct resolver *resolver, struct error *error)
{
    const char *name = job->request->core_type;
    return !name || (resolver->core_type = machine_core_type(&job->machine, name, error));
}

static bool check_passes(const struct job *job, struct error *error)
{
    const struct request *request = job->request;
    const int passes = plan_passes(&job->plan);
    if (passes == 1 || !(request_attaches(request) || request->interval_ms))
        return true;
    return fail(error, ERROR_INVALID, "%s, and these events need %d passes",
                request->interval_ms ? "-I follows one run" : "a running task can't be run again",
                passes) ||
           with_hint(error, "name fewer events, or choose another mode of --multiplex");
}

bool job_prepare(struct job *job, struct arena *arena, const struct request *request,
                 struct error *error)
{
    *job = (struct job){.request = request};
    if (!machine_open(&job->machine, arena, request->sysroot, error))
        return false;

    job->machine.is_simulated = request->simulates;
    job->catalog = (struct catalog){.machine = &job->machine, .pmu = request->pmu};
    if (!catalog_choose(&job->catalog, error))
        return false;
    struct resolver resolver = {.machine = &job->machine,
                                .catalog = &job->catalog,
                                .domain = request->domain,
                                .system_wide = request->system_wide,
                                .skip_unknown = request->skip_unknown,
                                .warnings = &job->warnings};
    struct plan_request wanted = {.events = &job->events,
                                  .catalog = &job->catalog,
                                  .inherit = !request->no_inherit,
                                  .simulates = request->simulates,
                                  .attaches = request_attaches(request),
                                  .starts_later = request->delay_ms || request_attaches(request),
                                  .reads_often = request->interval_ms || request->regions ||
                                                 request_attaches(request) || request->is_library,
                                  .is_one_set = request->is_library,
                                  .multiplex = request->multiplex,
                                  .try_group = request->dry_run ? NULL : probe_group};
    if (!read_definitions(arena, request, &resolver.definitions, error) ||
        !expand_check(&resolver, error) || !choose_sweep(job, error) ||
        !choose_core_type(job, &resolver, error) || !choose_events(&resolver, job, error) ||
        !check_cpu_terms(job, error) || !choose_box(job, error) || !splits_choose(job, error) ||
        !choose_reference(job, resolver, &wanted.reference, error))
        return false;
    core_types_drop_lacking(&job->catalog, &job->events, job->request->dry_run);
    EACH (warning, job->catalog.warnings)
        APPEND(arena, job->warnings, *warning);
    if (job->splits & SCOPE_TASK_KEYS && !wanted.attaches && !wanted.simulates &&
        !(wanted.by_task = machine_online(&job->machine, error)))
        return false;
    if ((request->each_cgroup.count &&
         !cgroups_expand(&job->machine, &request->each_cgroup, &wanted.cgroups, error)) ||
        !attachment_find(&job->attachment, arena, &request->pids, &request->tids, error))
        return false;
    wanted.by_samples =
        wanted.by_task && request->kernel_records_counts && !request->kernel_records_counts();
    if (request->system_wide) {
        wanted.cpus = choose_cpus(&job->machine, request->cpu_list, error);
        if (!wanted.cpus)
            return false;
    }
    return plan_make(arena, &wanted, &job->plan, error) && splits_check_plan(job, error) &&
           check_passes(job, error);
}
