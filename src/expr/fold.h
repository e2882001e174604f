/*
 * Builds one graph from many parsed formulas. Equal steps are shared, and whatever is constant is
 * worked out, so that the names in a branch that is never taken are not even looked up.
 */
#pragma once

#include "expr/formula.h"

struct graph {
    struct arena *arena;
    struct error *error;
    formula steps;
};

/* Whether the graph may lack room for one more formula and its threshold. */
bool graph_is_crowded(const struct graph *graph);

/* Sets *index to a step that has the given one's value, which is added if there is none. */
bool graph_add(struct graph *graph, struct step step, uint32_t *index);
bool graph_add_number(struct graph *graph, value_t number, uint32_t *index);
/* Replaces *index by the result of an operation on that step and a number. */
bool graph_apply(struct graph *graph, enum operation operation, value_t number, uint32_t *index);

/* Adds what an OP_EVENT or an OP_QUERY stands for to the graph. */
typedef bool leaf_resolver(const struct step *leaf, void *context, uint32_t *index);

bool graph_fold(struct graph *graph, const formula *parsed, leaf_resolver *resolve, void *context,
                uint32_t *index);

/* Copies the steps that the one at index depends on, as a formula that ends with it. */
bool graph_extract(const struct graph *graph, uint32_t index, formula *steps);
