/*
 * The sources of event names. The resolver offers a spec to each in turn; the one that knows it
 * adds a term (a glob may add many) with its encodings and the modifiers that were typed.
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
};

enum match generic_find(struct lookup *lookup);
enum match simulated_find(struct lookup *lookup);
enum match raw_find(struct lookup *lookup);
enum match breakpoint_find(struct lookup *lookup);
enum match sysfs_find(struct lookup *lookup);
enum match tracepoint_find(struct lookup *lookup);
enum match vendor_find(struct lookup *lookup);
/* For when the error points at an unknown word before or between slashes. MATCH_NONE leaves it. */
enum match vendor_find_with_terms(struct lookup *lookup);
/* For when nothing else knows the name: takes it for a tracepoint if tracefs can't be asked. */
enum match tracepoint_assume(struct lookup *lookup);

void generic_suggest(struct suggestion *suggestion);
void sysfs_suggest(struct machine *machine, struct suggestion *suggestion);
void tracepoint_suggest(struct machine *machine, struct suggestion *suggestion);
void vendor_suggest(struct catalog *catalog, struct suggestion *suggestion);

/* Adds term with one encoding, or none; the spec's parts from first_modifier on are modifiers. */
enum match lookup_add(struct lookup *lookup, struct evsel evsel, const struct encoding *encoding,
                      size_t first_modifier);
/* Adds a term for a real event that can't be counted here. */
enum match lookup_refuse(struct lookup *lookup, struct count_status status);

static inline enum match match_if(bool succeeded)
{
    return succeeded ? MATCH_FOUND : MATCH_FAILED;
}
