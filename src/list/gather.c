/* Fills a listing with generic events, sysfs events, tracepoints and libpfm4's events. */
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "event/generic.h"
#include "list/listing.h"
#include "list/print.h"
#include "machine/tracefs.h"

struct listing listing_new(struct list_context *context, const string_list *words, bool names_only)
{
    return (struct listing){.context = context,
                            .arena = context->arena,
                            .patterns = patterns_make(context->arena, words),
                            .names_only = names_only};
}

void listing_add(struct listing *listing, const struct list_section *section)
{
    if (section->entries.count)
        APPEND(listing->arena, listing->sections, *section);
}

void entry_set_absent(struct list_entry *entry, struct count_status status)
{
    entry->state = STATE_KNOWN;
    entry->status = status;
}

/* These are not in the table of generic events, so that ctrstat's launch does not load them. */
static const struct {
    const char *name, *description;
} descriptions[] = {
    {"cycles", "Core clock cycles, at whatever speed the core runs"},
    {"instructions", "Instructions that completed"},
    {"cache-references", "Accesses to one cache level: the last on Intel, L2 on Zen, L1 on POWER9"},
    {"cache-misses", "Misses in the level that cache-references counts"},
    {"branches", "Branch instructions that completed"},
    {"branch-misses", "Branches that were predicted wrongly"},
    {"bus-cycles", "Ticks of the bus or base clock"},
    {"ref-cycles", "Cycles at the nominal speed, whatever the core's real one"},
    {"stalled-cycles-frontend", "Cycles in which fetch and decode delivered no work"},
    {"stalled-cycles-backend", "Cycles in which work waited for data or an execution unit"},
    {"task-clock", "Time that the task spent on a CPU"},
    {"cpu-clock", "Time by the CPU's own timer, with idle time when counting whole CPUs"},
    {"page-faults", "Page faults of every kind"},
    {"minor-faults", "Page faults served from memory"},
    {"major-faults", "Page faults that waited for storage"},
    {"context-switches", "Times that a task left its CPU"},
    {"cpu-migrations", "Times that a task moved to another CPU"},
    {"cgroup-switches", "Context switches from one cgroup to another"},
    {"alignment-faults", "Unaligned accesses that the kernel completed; x86 has none"},
    {"emulation-faults", "Instructions that the kernel emulated"},
    {"dummy", "A placeholder that never counts"},
    {"bpf-output", "A channel for BPF programs' records; it never counts"},
    {"duration_time", "Elapsed time, which ctrstat takes itself"},
    {"user_time", "The command's CPU time in user mode, as the kernel accounts it"},
    {"system_time", "The command's CPU time in kernel mode, as the kernel accounts it"},
    {"max_rss", "Peak resident memory of the command's largest process, in bytes"},
};

/* config holds the cache, the operation and the result, in a byte each. */
static const char *describe_cache(struct arena *arena, uint64_t config)
{
    static const char *const caches[PERF_COUNT_HW_CACHE_MAX] = {
        [PERF_COUNT_HW_CACHE_L1D] = "the level 1 data cache",
        [PERF_COUNT_HW_CACHE_L1I] = "the level 1 instruction cache",
        [PERF_COUNT_HW_CACHE_LL] = "the last-level cache",
        [PERF_COUNT_HW_CACHE_DTLB] = "the data TLB",
        [PERF_COUNT_HW_CACHE_ITLB] = "the instruction TLB",
        [PERF_COUNT_HW_CACHE_BPU] = "the branch predictor",
        [PERF_COUNT_HW_CACHE_NODE] = "the local NUMA node's memory",
    };
    static const char *const operations[PERF_COUNT_HW_CACHE_OP_MAX] = {
        [PERF_COUNT_HW_CACHE_OP_READ] = "Reads",
        [PERF_COUNT_HW_CACHE_OP_WRITE] = "Writes",
        [PERF_COUNT_HW_CACHE_OP_PREFETCH] = "Prefetches",
    };
    const bool misses = config >> 16 == PERF_COUNT_HW_CACHE_RESULT_MISS;
    return arena_printf(arena, "%s that %s %s", operations[config >> 8 & 0xff],
                        misses ? "missed" : "went to", caches[config & 0xff]);
}

static const char *describe_generic(struct arena *arena, const struct generic *event)
{
    if (event->type == PERF_TYPE_HW_CACHE)
        return describe_cache(arena, event->config);
    for (size_t i = 0; i < LENGTH(descriptions); i++)
        if (strcmp(descriptions[i].name, event->name) == 0)
            return descriptions[i].description;
    return "";
}

void gather_generic(struct listing *listing)
{
    struct list_context *context = listing->context;
    struct list_section section = {
        .kind = ENTRY_GENERIC, .pmu = "generic", .title = "Generic events"};
    for (size_t i = 0; i < generic_event_count; i++) {
        const struct generic *event = &generic_events[i];
        struct list_entry entry = {.name = event->name,
                                   .description = describe_generic(context->arena, event),
                                   .state = STATE_PRESENT};
        bool wanted = patterns_match(&listing->patterns, NULL, entry.name, entry.description);
        for (const char *const *alias = event->aliases; *alias; alias++) {
            wanted |= patterns_match(&listing->patterns, NULL, *alias, "");
            APPEND(context->arena, entry.aliases, *alias);
        }
        if (encoding_is_core(&(struct encoding){.type = event->type}) &&
            !machine_has_core_pmu(&context->machine))
            entry_set_absent(&entry, no_core_pmu);
        if (wanted)
            APPEND(listing->arena, section.entries, entry);
    }
    listing_add(listing, &section);
}

string_list box_names(struct arena *arena, pmu_family family)
{
    string_list names = {0};
    EACH (box, family)
        APPEND(arena, names, (*box)->name);
    return names;
}

/* Every box is read, because Intel's client CPUs have their uncore clock on the first box only. */
static void add_sysfs_events(struct listing *listing, struct list_section *section,
                             const struct pmu *pmu, string_list *seen)
{
    struct arena *arena = listing->arena;
    const struct machine *machine = &listing->context->machine;
    const string_list names = pmu_entries(machine, pmu, "events");
    EACH (name, names) {
        if (!list_add_once(arena, seen, *name))
            continue;
        const char *terms = pmu_read(machine, pmu, "events", *name, "");
        struct list_entry entry = {.name = arena_printf(arena, "%s/%s/", section->pmu, *name),
                                   .description = terms ? terms : "",
                                   .state = STATE_PRESENT};
        bool wanted = patterns_match(&listing->patterns, NULL, *name, "");
        wanted |= patterns_match(&listing->patterns, NULL, entry.name, entry.description);
        if (!wanted)
            continue;
        entry.unit = pmu_read(machine, pmu, "events", *name, ".unit");
        entry.scale = pmu_read(machine, pmu, "events", *name, ".scale");
        APPEND(arena, section->entries, entry);
    }
}

static void add_sysfs_family(struct listing *listing, const char *name)
{
    struct arena *arena = listing->arena;
    const pmu_family family = machine_family(&listing->context->machine, name);
    struct list_section section = {.kind = ENTRY_SYSFS,
                                   .pmu = family.count == 1 ? family.items[0]->name : name,
                                   .boxes = box_names(arena, family)};
    section.title = arena_printf(arena, "%s: the kernel's events", section.pmu);
    string_list seen = {0};
    EACH (box, family)
        add_sysfs_events(listing, &section, *box, &seen);
    listing_add(listing, &section);
}

void gather_sysfs(struct listing *listing)
{
    struct list_context *context = listing->context;
    const struct pmu_list *pmus = machine_pmus(&context->machine);
    string_list families = {0};
    EACH (pmu, pmus->all) {
        const char *name = pmu->is_core ? pmu->name : pmu_family_name(context->arena, pmu->name);
        list_add_once(context->arena, &families, name);
    }
    EACH (name, families)
        add_sysfs_family(listing, *name);
}

static bool match_tracepoint(pattern_list *patterns, const char *name)
{
    bool any = false;
    EACH (pattern, *patterns)
        any |= pattern->asks_for_tracepoints &&
               patterns_match(&(pattern_list){pattern, 1, 1}, NULL, name, "tracepoints");
    return any;
}

void gather_tracepoints(struct listing *listing)
{
    struct list_context *context = listing->context;
    bool wanted = false;
    EACH (pattern, listing->patterns)
        wanted |= pattern->asks_for_tracepoints;
    struct count_status status = {0};
    const char *events = wanted ? tracefs_events(&context->machine, &status) : NULL;
    tracepoint_list points = {0};
    if (events)
        points = tracefs_match(&context->machine, events, "*", "*", &status);
    listing->why_no_tracepoints = status.reason;

    struct list_section section = {
        .kind = ENTRY_TRACEPOINT, .pmu = "tracepoint", .title = "Tracepoints"};
    EACH (point, points) {
        const char *name = arena_printf(context->arena, "%s:%s", point->subsystem, point->name);
        if (match_tracepoint(&listing->patterns, name))
            APPEND(listing->arena, section.entries,
                   (struct list_entry){.name = name, .description = "", .state = STATE_PRESENT});
    }
    listing_add(listing, &section);
}

static bool all_used(const pattern_list *patterns)
{
    EACH (pattern, *patterns)
        if (!pattern->used)
            return false;
    return true;
}

/* Unit masks are slow to load, so they are searched only if that could change the result. */
static bool match_native(struct listing *listing, const struct list_section *section,
                         struct list_entry *entry)
{
    pattern_list *patterns = &listing->patterns;
    const bool whole = patterns_match(patterns, section->pmu, entry->name, entry->description);
    if (whole && all_used(patterns))
        return true;
    SCOPED_ARENA scratch = {0};
    pmu_event_load_details(section->table, entry->pmu_event);
    EACH (umask, entry->pmu_event->umasks) {
        const char *name = umask_name(&scratch, entry->pmu_event, umask);
        if (patterns_match_umask(patterns, section->pmu, name, umask->description) && !whole)
            APPEND(listing->arena, entry->matched, umask);
    }
    listing->arena->failed |= scratch.failed;
    return whole || entry->matched.count;
}

static struct count_status why_absent(struct list_context *context, const struct event_table *table)
{
    if (table->is_core && !machine_has_core_pmu(&context->machine))
        return no_core_pmu;
    return status_new(STATUS_UNSUPPORTED, arena_printf(context->arena, "this machine has no %s PMU",
                                                       table_stem(table)));
}

void gather_table(struct listing *listing, struct event_table *table)
{
    struct list_context *context = listing->context;
    struct list_section section = {.kind = ENTRY_NATIVE,
                                   .pmu = table_stem(table),
                                   .table = table,
                                   .is_compact = table->is_compact};
    struct list_entry blank = {.state = STATE_PRESENT};
    if (listing->names_only || !list_context_has_table(context, table))
        entry_set_absent(&blank, why_absent(context, table));
    else if (!table->is_core)
        section.boxes = box_names(context->arena, machine_family(&context->machine, table->family));
    section.title = arena_printf(context->arena, "%s: %s", section.pmu, table->description);

    const pmu_event_list *events = table_events(table);
    EACH (event, *events) {
        struct list_entry entry = blank;
        entry.name = event->name;
        entry.description = event->description;
        entry.pmu_event = event;
        entry.counters = event->counters;
        if (!match_native(listing, &section, &entry))
            continue;
        entry.code = code_text(context->arena, event->code);
        listing->shows_states |= entry.state != STATE_KNOWN;
        APPEND(listing->arena, section.entries, entry);
    }
    listing_add(listing, &section);
}
