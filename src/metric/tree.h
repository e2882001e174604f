/* A CPU's top-down tree: the built-in nodes, and below their leaves the imported ones. */
#pragma once

#include "metric/derived.h"

/* The name of the count of cycles that goes with each tree. */
#define TREE_CYCLES "td_cycles"

struct tree_node {
    struct wanted_name name;
    struct tree_place place;
};

typedef ARRAY(struct tree_node) tree_node_list;

/* Lists the nodes down to that level, depth first, for one kind of core after another. */
bool tree_choose(const struct resolver *resolver, int level, tree_node_list *nodes,
                 struct error *error);
/* Returns the place of a metric that -M named, whose parent is spelled as that metric is. */
struct tree_place tree_place_of(const struct resolver *resolver, const struct wanted_name *name);
