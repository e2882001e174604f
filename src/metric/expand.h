/* Expands a name that stands for a formula, through any other such names, down to evsels. */
#pragma once

#include "expr/fold.h"
#include "metric/resolver.h"

/* Who wrote a formula, which decides what the names in it mean. */
enum origin { ORIGIN_USER, ORIGIN_BUILTIN, ORIGIN_IMPORTED };

/* Why a formula's events count on one kind of core. */
enum core_role {
    CORE_TYPE_IS_CHOSEN, /* the row is for that kind */
    CORE_TYPE_IS_SHARE,  /* the row adds the other kinds, by formulas of their own */
    CORE_TYPE_IS_ALONE,  /* the row is for all kinds, and the others lack the events */
};

/* What the names in a formula inherit from the name that the formula defines. */
struct inherited {
    enum origin origin;
    struct modifiers modifiers;
    const char *suffix;    /* those modifiers as typed */
    const char *core_type; /* the kind of core that its events count on, or NULL for all */
    enum core_role core_role;
    int instance; /* the chip or core that a '?' in an event stands for */
};

/* A name that has been expanded, and need not be again. */
struct expanded_name {
    uint64_t hash;
    const char *text;
    struct inherited context;
    uint32_t step;
    string_list notes;
};

/* The graph of the names expanded so far. Names that share an expansion share that work. */
struct expansion {
    const struct resolver *resolver;
    struct arena *arena;
    struct error *error;
    struct graph graph;
    evsel_list operands; /* of the graph's OP_EVENT steps */
    ARRAY(struct expanded_name) names;

    /* These are about the name that is being expanded. */
    int depth;
    string_list notes;
    struct definition definition; /* the one that was chosen for the outermost name */
};

struct expansion expansion_new(const struct resolver *resolver, struct error *error);
/* Sets *context to the outer one with the modifiers of the spec. */
bool expand_inherit(struct expansion *self, const struct spec *spec, const struct inherited *outer,
                    struct inherited *context);

/* These set *index to the step of the graph that has the value. */

/* Expands the imported metric or, if that is NULL, the user's or built-in name that spec has. */
bool expand_name(struct expansion *self, const struct spec *spec,
                 const struct catalog_metric *imported, const struct inherited *outer,
                 uint32_t *index);
/* defined is the name that the formula defines, or NULL if the formula is a threshold. */
bool expand_formula(struct expansion *self, const char *defined, struct source_location source,
                    const struct inherited *context, uint32_t *index);
bool expand_definition(struct expansion *self, const struct definition *definition,
                       struct inherited context, uint32_t *index);
bool expand_builtin(struct expansion *expansion, const struct builtin *builtin,
                    struct inherited context, uint32_t *index);
/* Adds a step that says that the user's file, or the built-in tables, lack the name for this CPU.
 */
bool expand_undefined(struct expansion *self, const char *name, enum origin origin,
                      uint32_t *index);
