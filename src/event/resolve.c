#include "event/resolve.h"

#include <string.h>

#include "event/domain.h"
#include "event/generic.h"
#include "event/source.h"

/* Cheapest first: only the last two load libpfm4 or can't be sure. */
static enum match (*const sources[])(struct lookup *) = {
    generic_find,    code_find,   watch_find,        sysfs_find,
    tracepoint_find, native_find, tracepoint_assume,
};

static void explain_unknown(const struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const bool two_words = spec->parts.count && !is_modifier_text(spec->parts.items[0].text);
    const char *name = spec->head.text;
    struct suggestion suggestion = {.typed = name};
    generic_suggest(&suggestion);
    sysfs_suggest(lookup->machine, &suggestion);
    native_suggest(lookup->catalog, &suggestion);
    if (two_words) {
        name = arena_printf(lookup->arena, "%s:%s", name, spec->parts.items[0].text);
        struct suggestion tracepoint = {.typed = name};
        tracepoint_suggest(lookup->machine, &tracepoint);
        if (tracepoint.best[0])
            suggestion = tracepoint;
    }
    if (spec->table.text)
        name = arena_printf(lookup->arena, "%s::%s", spec->table.text, name);
    (void)fail_unknown(lookup->error, spec->whole.place, "unknown event '%s'", name);
    const char *gap = catalog_gap(lookup->catalog);
    if (gap && !spec->has_settings && (strchr(spec->head.text, '_') || spec->table.text))
        error_hint(lookup->error, "%s", gap);
    if (!spec->table.text || !same_word(suggestion.best, spec->head.text))
        suggestion_hint(&suggestion, lookup->error);
}

static bool find_terms(struct lookup *lookup)
{
    for (size_t i = 0; i < LENGTH(sources); i++) {
        const enum match match = sources[i](lookup);
        if (match != MATCH_NONE)
            return match == MATCH_FOUND;
    }
    explain_unknown(lookup);
    return false;
}

static void warn_once(const struct resolver *resolver, const char *warning)
{
    if (!list_has(resolver->warnings, warning))
        APPEND(resolver->machine->arena, *resolver->warnings, warning);
}

static bool skip_unknown(const struct resolver *resolver, struct lookup *lookup)
{
    const struct error *error = lookup->error;
    if (!resolver->skip_unknown || error->code != ERROR_UNKNOWN)
        return false;
    const char *reason = arena_printf(lookup->arena, "%s%s%s", error->message,
                                      error->hint[0] ? "; " : "", error->hint);
    warn_once(resolver, reason);
    return lookup_refuse(lookup, (struct verdict){STATUS_UNSUPPORTED, reason}) == MATCH_FOUND;
}

/* However it was spelt, a generic event is known by its encoding. */
static void recognise(struct term *term)
{
    const struct encoding *first = term->parts.items;
    const struct generic *generic = first ? generic_encoded(first->type, first->config[0]) : NULL;
    if (generic)
        term->meaning = generic->name;
    if (term_is_cpu_time(term))
        term->unit = "ns";
    term->kernel_only |= term_means(term, "context-switches") ||
                         term_means(term, "cpu-migrations") || term_means(term, "cgroup-switches");
}

static bool resolve_spec(const struct resolver *resolver, const struct spec *spec,
                         event_list *events, struct error *error)
{
    struct machine *machine = resolver->machine;
    struct lookup lookup = {machine->arena, machine, resolver->catalog, spec, error, {0}};
    if (!find_terms(&lookup) && !skip_unknown(resolver, &lookup))
        return false;
    EACH (term, lookup.found) {
        if (!modifiers_add(&term->modifiers, &spec->group_modifiers, error))
            return false;
        recognise(term);
        domain_settle(machine, term, resolver->domain, resolver->system_wide);
        if (events->count >= EVENT_LIMIT)
            return fail(error, ERROR_INVALID, "more than %d events", EVENT_LIMIT);
        APPEND(machine->arena, *events,
               (struct event){.name = term->name, .group = spec->group, .term = *term});
    }
    return arena_ok(machine->arena, error);
}

static bool resolve_text(const struct resolver *resolver, const char *text, event_list *events,
                         struct error *error)
{
    struct spec_list list = {0};
    return spec_parse(resolver->machine->arena, (struct place){.text = text}, &list, error) &&
           resolve_spec(resolver, list.specs.items, events, error);
}

/* Something that grows with cycles and needs no PMU. It is never shown under their name. */
static bool add_stand_in(const struct resolver *resolver, event_list *events, struct error *error)
{
    struct machine *machine = resolver->machine;
    const char *wanted = events->items[events->count - 1].name;
    const struct pmu *msr = machine_pmu(machine, "msr");
    const bool use_tsc =
        msr && pmu_find_entry(machine, msr, "events", "tsc") && domain_is_open(machine);
    if (!resolve_text(resolver, use_tsc ? "msr/tsc/" : "task-clock", events, error))
        return false;

    struct event *event = &events->items[events->count - 1];
    event->stands_in_for = wanted;
    event->term.note = arena_printf(
        machine->arena, "not cycles: %s, %s",
        use_tsc ? "ticks at a fixed rate whatever the CPU's speed"
                : "time whatever the CPU's speed",
        resolver->system_wide ? "idle time included" : "while on a CPU in user or kernel mode");
    return true;
}

bool resolve_events(const struct resolver *resolver, const struct spec_list *specs,
                    event_list *events, struct error *error)
{
    EACH (spec, specs->specs) {
        if (!resolve_spec(resolver, spec, events, error))
            return false;
        const struct term *term = &events->items[events->count - 1].term;
        const bool is_cycles = term_means(term, "cycles") || term_means(term, "ref-cycles");
        if (is_cycles && !machine_has_core_pmu(resolver->machine) &&
            !add_stand_in(resolver, events, error))
            return false;
    }
    return arena_ok(resolver->machine->arena, error);
}
