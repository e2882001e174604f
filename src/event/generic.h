/* The generic events, whose names mean the same on every machine and need no vendor table. */
#pragma once

#include "base/text.h"

struct generic {
    const char *name;
    const char *aliases[3];
    uint32_t type; /* PERF_TYPE_*, or GENERIC_TOOL with an enum tool_clock as config */
    uint64_t config;
};

#define GENERIC_TOOL UINT32_MAX

extern const struct generic generic_events[];
extern const size_t generic_event_count;

const struct generic *generic_named(const char *name);
/* Finds a cache event by any of perf's other spellings, such as l1d-read-miss or d-tlb-loads. */
const struct generic *generic_cache_alias(const char *name);
const struct generic *generic_encoded(uint32_t type, uint64_t config);
void generic_suggest(struct suggestion *suggestion);

/* Whether generic_named() knows the word. Formulas ask this of each word with a hyphen. */
bool generic_is_name(const char *word);
