/* A name that stands for a formula over events: a preset, a metric or one of the user's own. */
#pragma once

#include "expr/formula.h"
#include "vendor/catalog.h"

struct definition {
    const char *name;
    string_list cpus; /* tables, globs of them or vendors that it holds for; empty for all */
    struct source_location
        formula; /* its text is NULL where the name has no meaning; note says why */
    const char *note;
    const char *unit; /* replaces the unit that a built-in name was declared with; or NULL */
};

typedef ARRAY(struct definition) definition_list;

/* Whether it is meant for the CPU that we count on. */
bool definition_holds(struct catalog *catalog, const struct definition *definition);
bool definition_parse_formula(struct arena *arena, const struct definition *definition,
                              formula *steps, struct error *error);

/* Adds NAME=FORMULA, as --define gives it. */
bool definition_parse(struct arena *arena, const char *text, definition_list *definitions,
                      struct error *error);
/* Adds those of a file in PAPI's format for user-defined events. */
bool definitions_read(struct arena *arena, const char *path, definition_list *definitions,
                      struct error *error);
