/* Arranges the rows that --topdown asked for as a tree for each scope, and finds its bottleneck. */
#pragma once

#include "result/report.h"

struct topdown_node {
    const struct row *row;
    size_t depth; /* 0 at the top, and less than MOST_TREE_LEVELS */
    bool is_last; /* of its parent's children */
};

struct topdown_tree {
    struct scope scope;               /* on a hybrid CPU, its box is the kind of core */
    const struct row *cycles;         /* the cycles that the tree divides up, or NULL */
    bool is_combined;                 /* it is the mean of other trees, weighted by their cycles */
    ARRAY(struct topdown_node) nodes; /* depth first; there is at least one */
};

typedef ARRAY(struct topdown_tree) topdown_tree_list;

static inline bool row_is_drawn_node(const struct row *row)
{
    return row->tree.level && row->tree.is_drawn;
}

/* Whether the row has the cycles that the tree of its scope divides up. */
bool row_is_topdown_cycles(const struct row *row);

/* Returns the trees in the order of their scopes. They point into rows. */
topdown_tree_list topdown_trees(struct arena *arena, const row_list *rows);
/*
 * Returns those of a report, with the whole's first. Where the report has only parts that can't
 * overlap, such as CPUs, the whole is their mean, weighted by cycles.
 */
topdown_tree_list topdown_report_trees(struct arena *arena, const struct report *report);

/* Gives each node the cycles of its tree as its weight, so that an idle CPU can't sway a mean. */
void topdown_weigh(struct arena *arena, const row_list *rows);

/* Whether the tree is of all that was counted, on one kind of core or on all. */
static inline bool topdown_is_whole(const struct topdown_tree *tree)
{
    return !(tree->scope.keys & ~(1U << SCOPE_BOX));
}

/* Returns the kind of core that the tree is of, or "" unless the CPU is hybrid. */
const char *topdown_core_type(const struct topdown_tree *tree);
/* Returns the tree's cycles, or 0 if they are unknown. */
value_t topdown_cycles(const struct topdown_tree *tree);
bool topdown_has_value(const struct topdown_tree *tree);
/* Whether the tree has no value because not one cycle was spent in its scope. */
bool topdown_is_idle(const struct topdown_tree *tree);
const struct topdown_node *topdown_node_named(const struct topdown_tree *tree, const char *name);
/* Returns a node of level 1 that has no value, or one that no share can have; or NULL. */
const struct topdown_node *topdown_unsound_node(const struct topdown_tree *tree);
/*
 * Starts at the top, and goes down to the largest node that is over its threshold for as long as
 * there is one. Returns the last of them, or NULL if there is none or the tree has an unsound node.
 */
const struct topdown_node *topdown_bottleneck(const struct topdown_tree *tree);
/* Whether any of the node's children is in the tree. */
bool topdown_has_children(const struct topdown_tree *tree, const struct topdown_node *node);
/* Returns the node above this one, or NULL at the top. */
const struct topdown_node *topdown_parent(const struct topdown_node *node);
