#include "job/job.h"

#include <sys/param.h>

#include "base/text.h"
#include "counter/probe.h"
#include "event/simulated.h"
#include "job/scopes.h"
#include "metric/metrics.h"
#include "metric/references.h"
#include "plan/sampling.h"

/* These are perf stat's default events, so that its users find the same rows. */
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

static bool read_definitions(const struct event_request *what, struct resolver *resolver,
                             struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    definition_list *definitions = &resolver->definitions;
    EACH (text, what->definitions)
        if (!definition_parse(arena, *text, definitions, error))
            return false;
    EACH (path, what->definition_files)
        if (!definitions_read(arena, *path, definitions, error))
            return false;
    return definitions_check(resolver, error);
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
static bool parse_events(struct arena *arena, const struct event_request *what,
                         struct spec_list *specs, struct error *error)
{
    const char *label = what->event_lists_label ? what->event_lists_label : "-e";
    for (size_t list = 0; list < what->event_lists.count; list++) {
        const size_t first = specs->specs.count;
        if (!spec_parse(arena, (struct source_location){label, what->event_lists.items[list], 0},
                        specs, error))
            return false;
        const char *text = NULL;
        EACH (filter, what->filters)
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
static bool is_unused_definition(const struct resolver *resolver,
                                 const struct definition *definition,
                                 const struct spec_list *events, const struct spec_list *metrics)
{
    if (!events->specs.count && !metrics->specs.count)
        return true;
    if (names(events, definition->name) || names(metrics, definition->name))
        return false;
    EACH (other, resolver->definitions)
        if (other != definition && definition_mentions(other, definition->name))
            return false;
    return true;
}

static string_list unused_definitions(const struct event_request *what,
                                      const struct resolver *resolver,
                                      const struct spec_list *events,
                                      const struct spec_list *metrics)
{
    string_list unused = {0};
    const size_t typed = MIN(what->definitions.count, resolver->definitions.count);
    for (size_t i = 0; i < typed; i++)
        if (is_unused_definition(resolver, &resolver->definitions.items[i], events, metrics))
            APPEND(resolver->machine->arena, unused, resolver->definitions.items[i].name);
    return unused;
}

bool job_parse_metrics(const struct event_request *what, struct resolver *resolver,
                       struct spec_list *metrics, struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    if (!read_definitions(what, resolver, error) ||
        !parse_lists(arena, "-M", &what->metric_lists, metrics, error))
        return false;
    const string_list unused = unused_definitions(what, resolver, &(struct spec_list){0}, metrics);
    return parse_lists(arena, "--define", &unused, metrics, error);
}

/* The default events begin with a clock, which a clock that stands in for cycles would repeat. */
static void drop_clock_stand_ins(event_list *events)
{
    size_t kept = 0;
    EACH (event, *events)
        if (!event->stands_in_for || !evsel_is_cpu_time(&event->evsel))
            events->items[kept++] = *event;
    events->count = kept;
}

/* Without a PMU, a list of hardware events alone would give no function a row. */
static bool add_clock_to_sample(const struct resolver *resolver, event_list *events,
                                struct error *error)
{
    EACH (event, *events) {
        const evsel_list evsels = event_counted_evsels(event);
        EACH (evsel, evsels)
            if (FIND(part, evsel->parts, !encoding_is_core(part)))
                return true;
    }
    return machine_has_core_pmu(resolver->machine) ||
           resolve_text(resolver, "task-clock", events, error);
}

/* The top-down tree gets its cgroup as one more metric would. */
static bool assign_cgroups(struct job *job, struct spec_list *events, struct spec_list *metrics,
                           const struct cgroup **tree_cgroup, struct error *error)
{
    if (!job->where.cgroups.count)
        return true;
    const struct spec *tree = APPEND(job->machine.arena, metrics->specs, (struct spec){0});
    if (!tree)
        return fail_memory(error);
    if (!cgroups_assign(&job->machine, &job->where.cgroups, &job->what.event_lists, events, metrics,
                        error))
        return false;
    *tree_cgroup = tree->cgroup;
    metrics->specs.count--;
    return true;
}

static bool choose_events(struct resolver *resolver, struct job *job, struct error *error)
{
    event_list *events = &job->events;
    struct arena *arena = resolver->machine->arena;
    struct spec_list specs = {0};
    struct spec_list metrics = {0};
    if (!parse_events(arena, &job->what, &specs, error) ||
        !parse_lists(arena, "-M", &job->what.metric_lists, &metrics, error))
        return false;

    string_list more = unused_definitions(&job->what, resolver, &specs, &metrics);
    const bool has_none =
        !specs.specs.count && !metrics.specs.count && !more.count && !job->what.topdown_level;
    if (has_none && job->where.sweep) {
        if (!sweep_defaults(resolver, &job->sweep, &more, error))
            return false;
    } else if (has_none && job->what.simulates) {
        APPEND(arena, more, simulated_events);
        if (!job->what.detail)
            APPEND(arena, more, "L1-dcache-loads,L1-dcache-load-misses");
    } else if (has_none && !job->what.no_defaults) {
        APPEND(arena, more, job->where.system_wide ? "cpu-clock" : "task-clock");
        APPEND(arena, more, default_events);
        if (job->what.defaults_have_elapsed)
            APPEND(arena, more, "duration_time");
    }
    const size_t detail = job->what.no_defaults ? 0 : (size_t)job->what.detail;
    for (size_t i = 0; i < detail && i < LENGTH(detail_events); i++)
        APPEND(arena, more, detail_events[i]);
    if (!parse_lists(arena, "-e", &more, &specs, error) ||
        !assign_cgroups(job, &specs, &metrics, &resolver->tree_cgroup, error) ||
        !resolve_events(resolver, &specs, events, error))
        return false;
    if (has_none)
        drop_clock_stand_ins(events);
    if (resolver->takes_samples && !add_clock_to_sample(resolver, events, error))
        return false;
    if (!resolve_metrics(resolver, &metrics, events, error))
        return false;
    const int level = job->what.topdown_level;
    return !level || resolve_topdown(resolver, level, events, error);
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
 * The reference event. User-space multiplexing is scaled by cycles, and passes are compared by
 * instructions. Where only one of the two has a fixed counter, that one serves; with no PMU, time
 * does.
 */
static const char *reference_name(struct job *job)
{
    const bool by_passes = job->what.multiplex == MULTIPLEX_PASSES;
    if (!machine_has_core_pmu(&job->machine) || machine_core_types(&job->machine) > 1)
        return job->where.system_wide ? "cpu-clock" : "task-clock";
    const char *vendor = catalog_cpu(&job->catalog)->vendor;
    if (text_equal_nocase(vendor, "power"))
        return by_passes ? "r500fa/name=instructions/" : "r600f4/name=cycles/";
    return by_passes && !text_equal_nocase(vendor, "arm") ? "instructions" : "cycles";
}

static bool choose_reference(struct job *job, struct resolver resolver,
                             const struct evsel **reference, struct error *error)
{
    const enum multiplex_mode mode = job->what.multiplex;
    if (mode != MULTIPLEX_USER && mode != MULTIPLEX_PASSES)
        return true;
    /* The reference measures the work that the other events count, so it takes their domain. */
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
    if (!job->where.sweep || sweep_find(&job->machine, job->where.sweep, &job->sweep, error))
        return true;
    if (job->where.pmu && !job->where.sysroot)
        error_hint(error, "--pmu shows the usual boxes of that model; --sysroot shows "
                          "those of a copy of the machine's sysfs");
    return false;
}

static bool check_cpu_terms(const struct job *job, struct error *error)
{
    EACH (event, job->events) {
        const evsel_list evsels = event_counted_evsels(event);
        EACH (evsel, evsels)
            if (evsel->cpus && !job->where.system_wide && !evsel_is_uncore(evsel))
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
        if (text_equal_nocase(part->pmu_name, job->where.box))
            evsel->parts.items[kept++] = *part;
    const bool is_of_box = kept || !evsel->parts.count;
    evsel->parts.count = kept;
    return is_of_box || fail(error, ERROR_INVALID, "'%s' is no event of the box %s", evsel->name,
                             job->where.box);
}

static bool choose_box(struct job *job, struct error *error)
{
    if (!job->where.box)
        return true;
    if (!machine_pmu(&job->machine, job->where.box))
        return fail(error, ERROR_UNKNOWN, "this machine has no box called '%s'", job->where.box) ||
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

static bool counts_whole_cpus(const struct target_request *where)
{
    return where->system_wide && !where->cgroups.count && !where->each_cgroup.count &&
           !where->attaches_to_all;
}

static bool resolve_job(struct job *job, const struct evsel **reference, struct error *error)
{
    struct resolver resolver = {
        .machine = &job->machine,
        .catalog = &job->catalog,
        .domain = job->what.domain,
        .system_wide = job->where.system_wide,
        .takes_samples = job_splits(job, SCOPE_FUNCTION) && !job->what.simulates,
        .skip_unknown = job->what.skip_unknown,
        .warnings = &job->warnings,
        .splits_boxes =
            job->where.no_merge || job->where.sweep || job->where.box || job_splits(job, SCOPE_BOX),
        .no_thresholds = job->what.no_thresholds || job->what.multiplex == MULTIPLEX_NONE,
        .prefers_imported = job->what.prefers_imported};
    if (counts_whole_cpus(&job->where)) {
        resolver.whole_cpus = choose_cpus(&job->machine, job->where.cpu_list, error);
        if (!resolver.whole_cpus)
            return false;
    }
    if (!read_definitions(&job->what, &resolver, error))
        return false;
    if (!choose_sweep(job, error))
        return false;
    if (job->where.core_type) {
        resolver.core_type = machine_core_type(&job->machine, job->where.core_type, error);
        if (!resolver.core_type)
            return false;
    }
    if (!choose_events(&resolver, job, error) || !check_cpu_terms(job, error))
        return false;
    if (!choose_box(job, error) || !scopes_choose(job, error))
        return false;
    return choose_reference(job, resolver, reference, error);
}

/* Sets the CPUs, cgroups or tasks that the plan counts on. */
static bool choose_targets(struct job *job, struct counter_usage usage, struct plan_request *wanted,
                           struct error *error)
{
    const struct target_request *where = &job->where;
    const bool splits_launched_tasks = where->splits & SCOPE_TASK_KEYS && !where->attaches;
    if ((splits_launched_tasks || job_splits(job, SCOPE_FUNCTION)) && !wanted->collector_slots) {
        wanted->by_task = machine_online(&job->machine, error);
        if (!wanted->by_task)
            return false;
        wanted->by_function = job_splits(job, SCOPE_FUNCTION);
        wanted->by_samples = usage.needs_samples || wanted->by_function;
    }
    if (wanted->by_function)
        wanted->max_sample_rate = sampling_rate_limit(&job->machine);
    if (where->each_cgroup.count && !cgroups_expand(&job->machine, &where->each_cgroup,
                                                    where->match_regex, &wanted->cgroups, error))
        return false;
    if (where->system_wide)
        wanted->cpus = choose_cpus(&job->machine, where->cpu_list, error);
    return !where->system_wide || wanted->cpus;
}

/* Another CPU's codes would count other events, so its catalog serves only to plan for that CPU. */
static bool choose_cpu(struct job *job, bool is_dry_run, struct error *error)
{
    struct catalog *catalog = &job->catalog;
    string_list cpus = {0};
    EACH (path, job->what.catalog_files) {
        table_list tables;
        if (!catalog_read(catalog, *path, &tables, error))
            return false;
        EACH (table, tables)
            if ((*table)->is_core)
                APPEND(job->machine.arena, cpus, (*table)->name);
    }
    EACH (given, catalog->given)
        APPEND(job->machine.arena, cpus, (*given)->catalog.name);
    if (is_dry_run && cpus.count == 1 && !job->where.pmu && !job->where.sysroot)
        job->where.pmu = catalog->pmu = cpus.items[0];
    return catalog_choose(catalog, error) && catalog_check_given(catalog, error);
}

bool job_prepare(struct job *job, struct arena *arena, const struct event_request *what,
                 const struct target_request *where, struct counter_usage usage,
                 struct error *error)
{
    *job = (struct job){.what = *what, .where = *where};
    if (!machine_open(&job->machine, arena, where->sysroot, error))
        return false;
    job->machine.is_simulated = what->simulates;
    job->machine.access.has_kernel_mode = !usage.is_dry_run && sys_perf_allows_kernel_mode();
    job->machine.program = where->program;
    job->catalog = (struct catalog){.machine = &job->machine, .pmu = where->pmu};

    struct plan_request wanted = {.events = &job->events,
                                  .catalog = &job->catalog,
                                  .inherit = !where->no_inherit,
                                  .collector_slots = what->simulates ? SIM_COUNTS : 0,
                                  .attaches = where->attaches,
                                  .attaches_to_all = where->attaches_to_all,
                                  .attaches_children = where->attaches_children,
                                  .starts_later = usage.starts_later || where->attaches,
                                  .reads_often = usage.reads_often || where->attaches,
                                  .is_one_set = usage.is_one_set,
                                  .multiplex = what->multiplex,
                                  .try_group = usage.is_dry_run ? NULL : probe_group};
    if (!choose_cpu(job, usage.is_dry_run, error) || !resolve_job(job, &wanted.reference, error))
        return false;
    core_types_drop_lacking(&job->catalog, &job->events, usage.is_dry_run);
    EACH (warning, job->catalog.warnings)
        APPEND(arena, job->warnings, *warning);
    if (!choose_targets(job, usage, &wanted, error))
        return false;
    job->plan = plan_make(arena, &wanted, error);
    return job->plan != NULL;
}
