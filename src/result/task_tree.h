/* A breakdown's rows as a tree of tasks, cut down to the largest. Made from the rows alone. */
#pragma once

#include "result/report.h"

/* A task or a command, or several that were folded into one. */
struct branch {
    const struct row *name; /* any of its rows; NULL for a fold */
    size_t folded;          /* how many a fold stands for */
    size_t depth;
    bool is_last;      /* of its parent's children */
    amount weight;     /* its own, in the leading column */
    amount with_heirs; /* and that of all below it too */
    struct row *cells; /* for each column. Those with no event are empty */
};

struct family {
    ARRAY(row_list) columns;       /* the events that are split by task */
    size_t leading;                /* the one that the branches are ordered by */
    amount weight;                 /* of all of them */
    ARRAY(struct branch) branches; /* each after its parent, and the larger of siblings first */
};

/* Keeps about that many tasks, and folds the rest into a branch under each parent. */
struct family family_of(struct arena *arena, const row_list *rows, size_t most);
