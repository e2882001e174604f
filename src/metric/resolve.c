#include "metric/resolve.h"

#include <fnmatch.h>
#include <string.h>

#include "event/domain.h"
#include "event/filter.h"
#include "machine/access.h"
#include "metric/derived.h"
#include "metric/imported.h"

struct event event_of(const struct evsel *evsel, int group)
{
    return (struct event){.name = evsel->name, .group = group, .evsel = *evsel};
}

bool resolve_add_event(const struct resolver *resolver, struct event event, event_list *events,
                       struct error *error)
{
    if (events->count >= EVENT_LIMIT)
        return fail(error, ERROR_INVALID, "more than %d events", EVENT_LIMIT);
    return APPEND(resolver->machine->arena, *events, event) || fail_memory(error);
}

bool resolve_skip_unknown(const struct resolver *resolver, const struct spec *spec,
                          event_list *events, struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    if (!resolver->skip_unknown || error->code != ERROR_UNKNOWN)
        return false;
    const char *reason =
        arena_printf(arena, "%s%s%s", error->message, error->hint[0] ? "; " : "", error->hint);
    list_add_once(arena, resolver->warnings, reason);
    const struct evsel evsel = {.name = spec->whole.text,
                                .modifiers.domain =
                                    resolver->domain ? resolver->domain : DOMAIN_ALL,
                                .status = status_new(STATUS_UNSUPPORTED, reason)};
    return resolve_add_event(resolver, event_of(&evsel, spec->group), events, error);
}

static bool resolve_defined(const struct resolver *resolver, const struct spec *spec,
                            const struct catalog_metric *imported, event_list *events,
                            struct error *error)
{
    struct expansion expansion = expansion_new(resolver, error);
    struct event event;
    return derive_event(&expansion, &(struct wanted_name){*spec, .imported = imported}, &event)
               ? resolve_add_event(resolver, event, events, error)
               : resolve_skip_unknown(resolver, spec, events, error);
}

static bool resolve_spec(const struct resolver *resolver, const struct spec *spec,
                         event_list *events, struct error *error)
{
    if (resolver_defines(resolver, spec))
        return resolve_defined(resolver, spec, NULL, events, error);
    const struct catalog_metric *prefixed =
        spec->table.text ? imported_named_by(resolver, spec, NULL) : NULL;
    if (prefixed)
        return resolve_defined(resolver, spec, prefixed, events, error);
    evsel_list evsels;
    if (!resolver_find(resolver, spec, true, &evsels, error)) {
        const struct catalog_metric *imported =
            error->code == ERROR_UNKNOWN ? imported_named_by(resolver, spec, NULL) : NULL;
        return imported ? resolve_defined(resolver, spec, imported, events, error)
                        : resolve_skip_unknown(resolver, spec, events, error);
    }
    EACH (evsel, evsels) {
        if (!modifiers_add(&evsel->modifiers, &spec->group_modifiers, error))
            return false;
        domain_settle(resolver->machine, evsel, resolver->domain, resolver->system_wide);
        struct event event = event_of(evsel, spec->group);
        if (text_starts_with_nocase(spec->head.text, "PAPI_"))
            event.definition = evsel->meaning;
        if (!resolve_add_event(resolver, event, events, error))
            return false;
    }
    return arena_ok(resolver->machine->arena, error);
}

/* Resolves spec once for each preset that its glob matches, or else as it stands. */
static bool resolve_matches(const struct resolver *resolver, const struct spec *spec,
                            event_list *events, struct error *error)
{
    struct arena *arena = resolver->machine->arena;
    const char *glob = spec->head.text;
    const size_t before = events->count;
    if (text_is_glob(glob) && text_starts_with_nocase(glob, "PAPI_")) {
        const builtin_list names = builtin_declarations(arena, BUILTIN_PRESET);
        EACH (builtin, names) {
            if (fnmatch(glob, builtin->name, FNM_CASEFOLD) != 0)
                continue;
            struct spec match = *spec;
            match.head.text = builtin->name;
            match.whole.text =
                arena_printf(arena, "%s%s", builtin->name, spec->whole.text + strlen(glob));
            if (!resolve_spec(resolver, &match, events, error))
                return false;
        }
    }
    return events->count > before || resolve_spec(resolver, spec, events, error);
}

bool resolve_text(const struct resolver *resolver, const char *text, event_list *events,
                  struct error *error)
{
    struct spec_list list = {0};
    if (!spec_parse(resolver->machine->arena, (struct source_location){.text = text}, &list, error))
        return false;
    EACH (spec, list.specs)
        if (!resolve_matches(resolver, spec, events, error))
            return false;
    return true;
}

/* The TSC is event 0 of every msr PMU. Looking it up in sysfs would add 5% to a short run. */
static bool add_tsc(const struct resolver *resolver, const struct pmu *msr, event_list *events,
                    struct error *error)
{
    struct evsel evsel = {.name = "msr/tsc/", .modifiers.domain = DOMAIN_ALL};
    APPEND(resolver->machine->arena, evsel.parts, encoding_on_pmu(msr));
    return resolve_add_event(resolver, event_of(&evsel, NO_GROUP), events, error);
}

/* Without a core PMU, adds the TSC or task-clock beside cycles, under its own name. */
static bool add_cycles_substitute(const struct resolver *resolver, event_list *events,
                                  struct error *error)
{
    struct machine *machine = resolver->machine;
    const char *wanted = events->items[events->count - 1].name;
    const struct pmu *msr = machine_pmu(machine, "msr");
    const bool use_tsc = msr && !resolver->takes_samples && machine_permits(machine, PERMIT_KERNEL);
    const bool added = use_tsc ? add_tsc(resolver, msr, events, error)
                               : resolve_text(resolver, "task-clock", events, error);
    if (!added)
        return false;

    struct event *event = &events->items[events->count - 1];
    event->stands_in_for = wanted;
    event->evsel.note = arena_printf(
        machine->arena, "not cycles: %s, %s",
        use_tsc ? "ticks at a fixed rate whatever the CPU's speed"
                : "time, which does not depend on the CPU's speed",
        resolver->system_wide ? "idle time included" : "while on a CPU in user or kernel mode");
    return true;
}

void events_tie_to_cgroup(const struct spec *spec, const event_list *events, size_t first)
{
    for (size_t i = first; spec->cgroup && i < events->count; i++) {
        events->items[i].evsel.cgroup = spec->cgroup;
        EACH (evsel, events->items[i].operands)
            evsel->cgroup = spec->cgroup;
    }
}

bool resolve_events(const struct resolver *resolver, const struct spec_list *specs,
                    event_list *events, struct error *error)
{
    EACH (spec, specs->specs) {
        const size_t first = events->count;
        if (!resolve_matches(resolver, spec, events, error))
            return false;
        for (size_t i = first; spec->filter && i < events->count; i++)
            if (!filter_attach(resolver->machine->arena, &events->items[i], spec->filter, error))
                return false;
        const struct evsel *evsel = &events->items[events->count - 1].evsel;
        const bool is_cycles = evsel_means(evsel, "cycles") || evsel_means(evsel, "ref-cycles");
        if (is_cycles && !resolver->machine->is_simulated &&
            !machine_has_core_pmu(resolver->machine) &&
            !add_cycles_substitute(resolver, events, error))
            return false;
        events_tie_to_cgroup(spec, events, first);
    }
    return arena_ok(resolver->machine->arena, error);
}
