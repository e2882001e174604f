/* Arranges the rows of a breakdown by task as a process tree, cut down to the largest tasks. */
#pragma once

#include "result/report.h"

/* A task or a command, or a fold: the small children of one parent, added together. */
struct task_node {
    const struct row *name; /* any of its rows; NULL for a fold */
    size_t folded;          /* how many tasks a fold stands for */
    size_t depth;
    bool is_last;             /* of its parent's children */
    value_t weight;           /* its own value in the leading column */
    value_t with_descendants; /* the same, with the values of all its descendants added */
    struct row *cells;        /* one for each column; a cell whose event is NULL is empty */
};

struct task_tree {
    ARRAY(row_list) columns;       /* the events that are split by task */
    size_t leading;                /* the column that the nodes are ordered by */
    value_t weight;                /* the total of the leading column */
    ARRAY(struct task_node) nodes; /* each after its parent, and the larger of siblings first */
};

/* Keeps about `most` tasks, and folds the rest into one node under each parent. */
struct task_tree task_tree_build(struct arena *arena, const row_list *rows, size_t most);
