/* The presets, metrics and groups of tables/. They are built in as text, and parsed on demand. */
#pragma once

#include "metric/definition.h"

enum builtin_kind {
    BUILTIN_PRESET,
    BUILTIN_METRIC,
    BUILTIN_TERM, /* a part that top-down formulas share; it is neither listed nor suggested */
    BUILTIN_GROUP,
};

struct builtin {
    enum builtin_kind kind;
    const char *name;
    const char *description;
    const char *unit;   /* "" for a count */
    const char *parent; /* the node above it in a top-down tree, or NULL */
    int level;          /* in that tree, from 1; or 0 */
};

typedef ARRAY(struct builtin) builtin_list;

/* Whether it is a node or a term of the top-down trees, of which each kind of core has its own. */
static inline bool builtin_is_of_tree(const struct builtin *builtin)
{
    return builtin->level || builtin->kind == BUILTIN_TERM;
}

/* What perf puts before the name of each node of Intel's trees. */
#define TMA_PREFIX "tma_"

builtin_list builtin_declarations(struct arena *arena, enum builtin_kind kind);
/* Lists the nodes of all CPUs' top-down trees, depth first. */
builtin_list builtin_nodes(struct arena *arena);
/* Finds a preset, a metric or a term, in any case. tma_retiring finds the node retiring. */
bool builtin_named(struct arena *arena, const char *name, struct builtin *found);
/* Returns a preset's definitions for one vendor's CPUs, or the simulator, the preferred first. */
definition_list builtin_preset_definitions(struct arena *arena, const char *name,
                                           const char *vendor);
/* Returns the definitions of any other name as declared, for all CPUs, the preferred ones first. */
definition_list builtin_definitions(struct arena *arena, const char *name);
/* Searches only metrics.txt, which has every definition that is made of generic events. */
definition_list builtin_generic_metric(struct arena *arena, const char *name);

/* Returns a group's definitions, given its name in any case. Each "formula" is a list of metrics.
 */
definition_list builtin_group_definitions(struct arena *arena, const char *name);
/* Returns what --sweep counts on a family of boxes. Each "formula" is a list of events. */
definition_list builtin_sweeps(struct arena *arena, const char *family);
