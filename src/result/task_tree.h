/* A breakdown's rows as a tree of tasks, cut down to the largest. Made from the rows alone. */
#pragma once

#include "result/report.h"

/* A task or a command, or several that were folded into one. */
struct task_node {
    const struct row *name; /* any of its rows; NULL for a fold */
    size_t folded;          /* how many a fold stands for */
    size_t depth;
    bool is_last;             /* of its parent's children */
    value_t weight;           /* its own, in the leading column */
    value_t with_descendants; /* and that of all below it too */
    struct row *cells;        /* for each column. Those with no event are empty */
};

struct task_tree {
    ARRAY(row_list) columns;       /* the events that are split by task */
    size_t leading;                /* the one that the branches are ordered by */
    value_t weight;                /* of all of them */
    ARRAY(struct task_node) nodes; /* each after its parent, and the larger of siblings first */
};

/* Keeps about that many tasks, and folds the rest into a branch under each parent. */
struct task_tree task_tree_build(struct arena *arena, const row_list *rows, size_t most);
