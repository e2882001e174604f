/* Combines the calls of one region and event: those of a run's repeats, or of a job's ranks. */
#pragma once

#include "result/path_index.h"

/* The row of one repeat or rank. */
struct calls_input {
    const struct row *row;
    const struct scope *rank; /* NULL for a repeat */
    bool is_covered;          /* another rank on the host counted the same sockets */
};

typedef ARRAY(struct calls_input) calls_input_list;

/* The rule by which the row's own value is combined, which its paths' values then follow. */
struct calls_rule {
    size_t repeats; /* that sums are divided by, with those that lack the row; 0 for ranks */
    bool has_sum;   /* otherwise a value is the mean of the inputs that have one */
};

/*
 * Gives NULL if no input is a region's row. The index must have every input's paths. Over ranks, an
 * elapsed time is the slowest rank's. What any input lacks is left out, as it would be short.
 */
const struct calls *calls_combine(struct arena *arena, const struct path_index *index,
                                  const calls_input_list *inputs, struct calls_rule rule);
