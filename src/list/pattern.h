/* The patterns that narrow a listing: text to find anywhere, or a glob for the whole; any case. */
#pragma once

#include "base/arena.h"

struct pattern {
    const char *typed;
    const char *table;    /* what came before "::", or NULL */
    const char *text;     /* the rest */
    const char *as_umask; /* the same without Intel's dots */
    bool is_glob;
    bool asks_for_tracepoints; /* it has a colon, or is perf list's word for them all */
    bool used;                 /* it has matched something */
};

typedef ARRAY(struct pattern) pattern_list;

pattern_list patterns_make(struct arena *arena, const string_list *words);
/*
 * Whether any pattern matches, or there is none. Each that does is marked as used. table is the one
 * that the name is in, or NULL.
 */
bool patterns_match(pattern_list *patterns, const char *table, const char *name,
                    const char *description);
/* The same for a unit mask, which a glob may name with or without its event. */
bool patterns_match_umask(pattern_list *patterns, const char *table, const char *name,
                          const char *description);
