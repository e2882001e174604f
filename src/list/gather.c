#include "list/gather.h"

#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "list/describe.h"
#include "machine/tracefs.h"

static void add_section(struct gathering *gathering, const struct section *section)
{
    if (section->entries.count)
        APPEND(gathering->view->arena, gathering->listing.sections, *section);
}

static void set_absent(struct entry *entry, struct count_status status)
{
    entry->state = STATE_KNOWN;
    entry->status = status;
}

static void look_up_formula(struct view *view, struct entry *entry)
{
    event_list events;
    struct error error;
    if (!view_resolve(view, entry->name, DOMAIN_ALL, &events, &error)) {
        set_absent(entry, status_new(STATUS_UNSUPPORTED, arena_copy(view->arena, error.message)));
        return;
    }
    const struct event *event = events.items;
    entry->state = STATE_PRESENT;
    entry->formula = event->definition;
    entry->caveat = event->evsel.note;
    const evsel_list evsels = event_evsels(event);
    EACH (evsel, evsels) {
        if (entry->formula)
            APPEND(view->arena, entry->evsels, counted_name(event, evsel));
        EACH (part, evsel->parts)
            if (encoding_is_core(part) && !machine_has_core_pmu(&view->machine))
                set_absent(entry, no_core_pmu);
    }
    if (event->evsel.status.code == STATUS_UNSUPPORTED)
        set_absent(entry, event->evsel.status);
}

void gather_builtins(struct gathering *gathering, enum builtin_kind kind)
{
    struct view *view = gathering->view;
    struct section section = {.kind = kind == BUILTIN_PRESET ? ENTRY_PRESET : ENTRY_METRIC,
                              .title = kind == BUILTIN_PRESET ? "Presets" : "Metrics"};
    section.pmu = entry_kind_name(section.kind);
    if (view->catalog.pmu)
        section.title = arena_printf(view->arena, "%s of %s", section.title,
                                     catalog_cpu(&view->catalog)->title);
    const builtin_list builtins = builtin_declarations(view->arena, kind);
    EACH (builtin, builtins) {
        if (!patterns_match(&gathering->patterns, NULL, builtin->name, builtin->description))
            continue;
        struct entry entry = {.name = builtin->name,
                              .description = builtin->description,
                              .unit = *builtin->unit ? builtin->unit : NULL};
        if (!gathering->bare)
            look_up_formula(view, &entry);
        APPEND(view->arena, section.entries, entry);
    }
    add_section(gathering, &section);
}

void gather_users(struct gathering *gathering, struct view *view)
{
    struct section section = {.kind = ENTRY_USER, .pmu = "user", .title = "Your own events"};
    string_list seen = {0};
    EACH (definition, view->resolver.definitions) {
        struct entry entry = {.name = definition->name, .description = ""};
        if (!list_add_once(view->arena, &seen, entry.name) ||
            !patterns_match(&gathering->patterns, NULL, entry.name, ""))
            continue;
        if (!gathering->bare)
            look_up_formula(view, &entry);
        gathering->listing.states_differ = true;
        APPEND(view->arena, section.entries, entry);
    }
    add_section(gathering, &section);
}

void gather_generic(struct gathering *gathering)
{
    struct view *view = gathering->view;
    struct section section = {.kind = ENTRY_GENERIC, .pmu = "generic", .title = "Generic events"};
    for (size_t i = 0; i < generic_event_count; i++) {
        const struct generic *event = &generic_events[i];
        struct entry entry = {.name = event->name,
                              .description = describe_generic(view->arena, event),
                              .state = STATE_PRESENT};
        bool wanted = patterns_match(&gathering->patterns, NULL, entry.name, entry.description);
        for (const char *const *alias = event->aliases; *alias; alias++) {
            wanted |= patterns_match(&gathering->patterns, NULL, *alias, "");
            APPEND(view->arena, entry.aliases, *alias);
        }
        if (encoding_is_core(&(struct encoding){.type = event->type}) &&
            !machine_has_core_pmu(&view->machine))
            set_absent(&entry, no_core_pmu);
        if (wanted)
            APPEND(view->arena, section.entries, entry);
    }
    add_section(gathering, &section);
}

static string_list box_names(struct arena *arena, const pmu_family *family)
{
    string_list names = {0};
    EACH (box, *family)
        APPEND(arena, names, (*box)->name);
    return names;
}

/* Boxes mostly have the same events, but a client's clock is on its first box alone. */
static void add_sysfs_events(struct gathering *gathering, struct section *section,
                             const struct pmu *pmu, string_list *seen)
{
    struct arena *arena = gathering->view->arena;
    const struct machine *machine = &gathering->view->machine;
    const string_list names = pmu_entries(machine, pmu, "events");
    EACH (name, names) {
        if (!list_add_once(arena, seen, *name))
            continue;
        const char *terms = pmu_read(machine, pmu, "events", *name, "");
        struct entry entry = {.name = arena_printf(arena, "%s/%s/", section->pmu, *name),
                              .description = terms ? terms : "",
                              .state = STATE_PRESENT};
        const bool by_own_name = patterns_match(&gathering->patterns, NULL, *name, "");
        if (!patterns_match(&gathering->patterns, NULL, entry.name, entry.description) &&
            !by_own_name)
            continue;
        entry.unit = pmu_read(machine, pmu, "events", *name, ".unit");
        entry.scale = pmu_read(machine, pmu, "events", *name, ".scale");
        APPEND(arena, section->entries, entry);
    }
}

static void add_sysfs_family(struct gathering *gathering, const char *name)
{
    struct arena *arena = gathering->view->arena;
    const pmu_family family = machine_family(&gathering->view->machine, name);
    struct section section = {.kind = ENTRY_SYSFS,
                              .pmu = family.count == 1 ? family.items[0]->name : name,
                              .boxes = box_names(arena, &family)};
    section.title = arena_printf(arena, "%s: the kernel's events", section.pmu);
    string_list seen = {0};
    EACH (box, family)
        add_sysfs_events(gathering, &section, *box, &seen);
    add_section(gathering, &section);
}

void gather_sysfs(struct gathering *gathering)
{
    struct view *view = gathering->view;
    const struct pmu_list *pmus = machine_pmus(&view->machine);
    string_list families = {0};
    EACH (pmu, pmus->all) {
        const char *name = pmu->is_core ? pmu->name : pmu_family_name(view->arena, pmu->name);
        list_add_once(view->arena, &families, name);
    }
    EACH (name, families)
        add_sysfs_family(gathering, *name);
}

static bool match_tracepoint(pattern_list *patterns, const char *name)
{
    bool any = false;
    EACH (pattern, *patterns)
        any |= pattern->asks_for_tracepoints &&
               patterns_match(&(pattern_list){pattern, 1, 1}, NULL, name, "tracepoints");
    return any;
}

void gather_tracepoints(struct gathering *gathering)
{
    struct view *view = gathering->view;
    bool wanted = false;
    EACH (pattern, gathering->patterns)
        wanted |= pattern->asks_for_tracepoints;
    struct count_status status = {0};
    const char *events = wanted ? tracefs_events(&view->machine, &status) : NULL;
    const tracepoint_list points =
        events ? tracefs_match(&view->machine, events, "*", "*", &status) : (tracepoint_list){0};
    gathering->why_no_tracepoints = status.reason;

    struct section section = {
        .kind = ENTRY_TRACEPOINT, .pmu = "tracepoint", .title = "Tracepoints"};
    EACH (point, points) {
        const char *name = arena_printf(view->arena, "%s:%s", point->subsystem, point->name);
        if (match_tracepoint(&gathering->patterns, name))
            APPEND(view->arena, section.entries,
                   (struct entry){.name = name, .description = "", .state = STATE_PRESENT});
    }
    add_section(gathering, &section);
}

static bool all_used(const pattern_list *patterns)
{
    EACH (pattern, *patterns)
        if (!pattern->used)
            return false;
    return true;
}

/* Unit masks are slow to read, so they are left alone when they could tell nothing more. */
static bool match_native(struct gathering *gathering, const struct section *section,
                         struct entry *entry)
{
    pattern_list *patterns = &gathering->patterns;
    const bool whole = patterns_match(patterns, section->pmu, entry->name, entry->description);
    if (whole && all_used(patterns))
        return true;
    SCOPED_ARENA scratch = {0};
    pmu_event_load_details(section->table, entry->pmu_event);
    EACH (umask, entry->pmu_event->umasks)
        if (patterns_match_umask(patterns, section->pmu,
                                 umask_name(&scratch, entry->pmu_event, umask),
                                 umask->description) &&
            !whole)
            APPEND(gathering->view->arena, entry->matched, umask);
    gathering->view->arena->failed |= scratch.failed;
    return whole || entry->matched.count;
}

static struct count_status why_absent(struct view *view, const struct event_table *table)
{
    if (table->is_core && !machine_has_core_pmu(&view->machine))
        return no_core_pmu;
    return status_new(STATUS_UNSUPPORTED,
                      arena_printf(view->arena, "this machine has no %s PMU", table_stem(table)));
}

static void add_table(struct gathering *gathering, struct event_table *table)
{
    struct view *view = gathering->view;
    struct section section = {.kind = ENTRY_NATIVE, .pmu = table_stem(table), .table = table};
    struct entry blank = {.state = STATE_PRESENT};
    if (gathering->bare || !view_has_table(view, table)) {
        set_absent(&blank, why_absent(view, table));
    } else if (!table->is_core) {
        const pmu_family family = machine_family(&view->machine, table->family);
        section.boxes = box_names(view->arena, &family);
    }
    section.title = arena_printf(view->arena, "%s: %s", section.pmu, table->description);

    const pmu_event_list *events = table_events(table);
    EACH (event, *events) {
        struct entry entry = blank;
        entry.name = event->name;
        entry.description = event->description;
        entry.pmu_event = event;
        if (!match_native(gathering, &section, &entry))
            continue;
        entry.code = code_text(view->arena, event->code);
        gathering->listing.states_differ |= entry.state != STATE_KNOWN;
        APPEND(view->arena, section.entries, entry);
    }
    add_section(gathering, &section);
}

void gather_natives(struct gathering *gathering, const table_list *tables)
{
    EACH (table, *tables)
        add_table(gathering, *table);
}
