/*
 * The sources of event names. find.c offers a spec to each in turn. The source that knows the name
 * adds an evsel (several for a glob) with its encodings and the modifiers that were typed.
 */
#pragma once

#include "base/text.h"
#include "event/event.h"
#include "vendor/catalog.h"

enum match { MATCH_FAILED, MATCH_FOUND, MATCH_NONE };

struct lookup {
    struct arena *arena;
    struct machine *machine;
    struct catalog *catalog;
    const struct spec *spec;
    struct error *error;
    evsel_list found;
    const struct pmu *core_type; /* the one kind of core that is asked for, or NULL */
};

enum match simulated_find(struct lookup *lookup);
enum match breakpoint_find(struct lookup *lookup);
/* Takes the names that the CPU's catalog settles alone, and leaves the rest to vendor_find(). */
enum match catalog_name_find(struct lookup *lookup);
enum match rapl_find(struct lookup *lookup);
enum match sysfs_find(struct lookup *lookup);
enum match tracepoint_find(struct lookup *lookup);
enum match vendor_find(struct lookup *lookup);
/* These take names that vendor_find() has not found in libpfm4's tables for the CPU. */
enum match catalog_name_find_loosely(struct lookup *lookup);
enum match architectural_find(struct lookup *lookup);
/* The last resort: assumes that the name is a tracepoint if tracefs cannot be read to check. */
enum match tracepoint_assume(struct lookup *lookup);

/* Whether other machines have a PMU of that name, and this one has none. */
bool sysfs_is_absent_pmu(struct machine *machine, const char *name);

void sysfs_suggest(struct machine *machine, struct suggestion *suggestion);
void tracepoint_suggest(struct machine *machine, struct suggestion *suggestion);
void catalog_name_suggest(struct catalog *catalog, struct suggestion *suggestion);
void vendor_suggest(struct catalog *catalog, struct suggestion *suggestion);

static inline enum match match_if(bool succeeded)
{
    return succeeded ? MATCH_FOUND : MATCH_FAILED;
}

/* Adds an evsel with the encoding, if any. The spec has modifiers from part first_modifier on. */
static inline enum match lookup_add(struct lookup *lookup, struct evsel evsel,
                                    const struct encoding *encoding, size_t first_modifier)
{
    if (!modifiers_add_parts(&evsel.modifiers, lookup->spec, first_modifier, lookup->error))
        return MATCH_FAILED;
    if (!evsel.name)
        evsel.name = lookup->spec->whole.text;
    if (encoding)
        APPEND(lookup->arena, evsel.parts, *encoding);
    APPEND(lookup->arena, lookup->found, evsel);
    return match_if(arena_ok(lookup->arena, lookup->error));
}

#define unsupported_because(arena, ...) \
    status_new(STATUS_UNSUPPORTED, arena_printf(arena, __VA_ARGS__))

/* Adds an evsel with no counter, for a real event that cannot be counted on this machine. */
static inline enum match lookup_refuse(struct lookup *lookup, struct count_status status)
{
    const word_list *parts = &lookup->spec->parts;
    size_t first_modifier = parts->count;
    while (first_modifier && is_modifier_text(parts->items[first_modifier - 1].text))
        first_modifier--;
    return lookup_add(lookup, (struct evsel){.status = status}, NULL, first_modifier);
}
