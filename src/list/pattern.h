/* The patterns that filter a listing. Each is a substring or a glob, and ignores case. */
#pragma once

#include "base/arena.h"

struct pattern {
    const char *typed;
    const char *table;    /* what came before "::", or NULL */
    const char *text;     /* the rest */
    const char *as_umask; /* text, with Intel's dots changed to libpfm4's spelling */
    bool is_glob;
    bool asks_for_tracepoints; /* it has a colon, or is "tracepoint" as in perf list */
    bool used;                 /* it has matched something */
};

typedef ARRAY(struct pattern) pattern_list;

pattern_list patterns_make(struct arena *arena, const string_list *words);
/*
 * Returns true if there are no patterns or if any matches, and marks those that match as used.
 * table is the event table that has the name, or NULL.
 */
bool patterns_match(pattern_list *patterns, const char *table, const char *name,
                    const char *description);
/* Like patterns_match(), for a unit mask, which a glob may name with or without its event. */
bool patterns_match_umask(pattern_list *patterns, const char *table, const char *name,
                          const char *description);
