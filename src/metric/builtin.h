/*
 * The presets and metrics in tables/. They are built in as text, which costs a run that needs none
 * of them nothing.
 */
#pragma once

#include "metric/definition.h"

enum builtin_kind { BUILTIN_PRESET, BUILTIN_METRIC };

struct builtin {
    enum builtin_kind kind;
    const char *name;
    const char *description;
    const char *unit; /* "" for a count */
};

typedef ARRAY(struct builtin) builtin_list;

builtin_list builtin_declarations(struct arena *arena, enum builtin_kind kind);
/* Finds a name of either kind, in any case. */
bool builtin_named(struct arena *arena, const char *name, struct builtin *found);
/* Its definitions for every CPU, the preferred ones first. */
definition_list builtin_definitions(struct arena *arena, const char *name);
/* The same for a metric, from metrics.txt alone, which has every one made of generic events. */
definition_list builtin_generic_metric(struct arena *arena, const char *name);

/* Likewise for what --sweep counts on a family of boxes. Each "formula" is a list of events. */
definition_list builtin_sweeps(struct arena *arena, const char *family);
