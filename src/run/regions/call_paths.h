/* Makes one tree of call paths from the records of all threads, processes and passes. */
#pragma once

#include "run/regions/regions.h"

/* A region's name inside a chain of enclosing regions. */
struct path_node {
    const struct path_node *parent; /* NULL at the top */
    const char *name;
    string_list inside; /* the names of its ancestors, from the outermost */
    uint32_t order;     /* from 1, by first entry */
};

/*
 * Gives each record its path and its self counts. The records are in order of entry. If is_flat,
 * every path is at the top and no record has self counts. False for lack of memory.
 */
bool call_paths_assign(struct arena *arena, const region_pass_list *passes,
                       const record_list *records, bool is_flat);
