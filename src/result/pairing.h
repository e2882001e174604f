/* Finds which row of one report stands for the same thing as a row of the baseline. */
#pragma once

#include "result/comparison.h"

/*
 * Appends a change for each row of the baseline or of that report, with the rows and no figures.
 * They come in the baseline's order, and then those of the functions.
 */
void pairing_add_changes(struct arena *arena, struct comparison *comparison, size_t report);

/*
 * Appends the changes of the functions, by event and then largest first. An event that only one
 * report splits by function gets none.
 */
void pairing_add_functions(struct arena *arena, struct comparison *comparison, size_t report);

/* A program or library that both reports have, or one of them, with its counts of one event. */
struct object_pair {
    struct object_side {
        const char *name; /* NULL if this report lacks it */
        value_t total, nameless;
    } sides[2];
};

typedef ARRAY(struct object_pair) object_pair_list;

/* Adds a function's row, from the baseline (side 0) or the other report, to its object's counts. */
void object_pairs_add(struct arena *arena, object_pair_list *pairs, size_t side,
                      const struct row *row);
/* Joins the objects whose files have different names in the two reports. */
void object_pairs_join_renamed(const object_pair_list *pairs,
                               const struct report *const reports[2]);
/* Returns NULL if the row has no object. */
struct object_pair *object_pairs_find(const object_pair_list *pairs, size_t side,
                                      const struct row *row);
/* Whether the object is stripped on that side and has its symbols on the other. */
bool object_pair_is_stripped(const struct object_pair *pair, size_t side);
