/* A name that stands for a formula over events: a preset, a metric or one of the user's own. */
#pragma once

#include "expr/formula.h"
#include "vendor/catalog.h"
#include "vendor/cpu_catalog.h"

struct definition {
    const char *name;
    string_list cpus; /* the tables, table globs or vendors that it is for; empty for all */
    struct source_location formula; /* text is NULL if undefined, and note says why */
    const char *note;
    const char *unit; /* replaces the unit that a built-in name was declared with; or NULL */

    const char *core_type; /* on a hybrid CPU, the PMU of the cores that it is for; or NULL */
    const char *threshold; /* a formula that is true when the value deserves attention; or NULL */
    const char *parent;    /* the metric above it in a top-down tree, or NULL */
    int level;             /* in that tree, from 1; or 0 */
};

typedef ARRAY(struct definition) definition_list;

/* Whether two definitions are for the same kind of core. NULL equals only NULL. */
bool core_types_equal(const char *a, const char *b);
bool definitions_have(const definition_list *definitions, const char *name);
/* Whether the definition applies to the CPU that the catalog describes. */
bool definition_applies(struct catalog *catalog, const struct definition *definition);
bool definition_parse_formula(struct arena *arena, const struct definition *definition,
                              formula *steps, struct error *error);

/* Adds a definition, if its formula parses. */
bool definition_add(struct arena *arena, const struct definition *definition,
                    definition_list *definitions, struct error *error);
/* Adds NAME=FORMULA, as --define gives it. */
bool definition_parse(struct arena *arena, const char *text, definition_list *definitions,
                      struct error *error);
/* Adds the definitions of a file in PAPI's format for user-defined events. */
bool definitions_read(struct arena *arena, const char *path, definition_list *definitions,
                      struct error *error);
