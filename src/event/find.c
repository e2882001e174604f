#include "event/find.h"

#include <string.h>

#include "event/builtin.h"
#include "event/generic.h"
#include "event/source.h"

/* Cheapest first: only the last two load libpfm4 or can't be sure. */
static enum match (*const sources[])(struct lookup *) = {
    generic_find,    code_find,   watch_find,        sysfs_find,
    tracepoint_find, native_find, tracepoint_assume,
};

static void suggest_defined(const struct resolver *resolver, struct suggestion *suggestion)
{
    EACH (definition, resolver->definitions)
        suggestion_offer(suggestion, definition->name);
    for (enum builtin_kind kind = BUILTIN_PRESET; kind <= BUILTIN_METRIC; kind++) {
        const builtin_list names = builtin_declarations(resolver->machine->arena, kind);
        EACH (builtin, names)
            suggestion_offer(suggestion, builtin->name);
    }
}

static void explain_unknown(const struct resolver *resolver, const struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const bool two_words = spec->parts.count && !is_modifier_text(spec->parts.items[0].text);
    const char *name = spec->head.text;
    struct suggestion suggestion = {.typed = name};
    suggest_defined(resolver, &suggestion);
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

bool find_terms(const struct resolver *resolver, const struct spec *spec, bool quiet,
                term_list *terms, struct error *error)
{
    struct machine *machine = resolver->machine;
    struct lookup lookup = {machine->arena, machine, resolver->catalog, spec, error, {0}};
    enum match match = MATCH_NONE;
    for (size_t i = 0; i < LENGTH(sources) && match == MATCH_NONE; i++)
        match = sources[i](&lookup);
    if (match == MATCH_NONE && quiet)
        return fail_unknown(error, spec->whole.place, "unknown event '%s'", spec->whole.text);
    if (match == MATCH_NONE)
        explain_unknown(resolver, &lookup);
    *terms = lookup.found;
    EACH (term, *terms)
        recognise(term);
    return match == MATCH_FOUND;
}
