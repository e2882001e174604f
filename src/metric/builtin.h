/* The presets and metrics of tables/. They are built in as text, and parsed only on demand. */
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
/* Returns the name's definitions for all CPUs, the preferred ones first. */
definition_list builtin_definitions(struct arena *arena, const char *name);
/* Searches only metrics.txt, which has every definition that is made of generic events. */
definition_list builtin_generic_metric(struct arena *arena, const char *name);

/* Returns what --sweep counts on a family of boxes. Each "formula" is a list of events. */
definition_list builtin_sweeps(struct arena *arena, const char *family);
