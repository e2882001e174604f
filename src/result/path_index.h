/* The distinct call paths of one or more reports' regions, in one order of entry. */
#pragma once

#include "base/id_map.h"
#include "result/report.h"

/* A region inside given regions. */
struct path_entry {
    const char *name;
    const struct path_entry *parent; /* NULL at the top */
    uint32_t order; /* from 1; 0 if no row has this path, and it only encloses others */

    /* The rest is private to the index. */
    uint64_t hash;
    struct path_entry *collision; /* another entry with the same hash */
    struct path_entry *earlier;   /* the entry before it in the order */
    bool is_listed;
};

/* Zeroed, it is empty. It points to the rows' names, which must outlast it. */
struct path_index {
    struct id_map entries;
    struct path_entry *last;
    uint32_t count; /* of the entries that have an order */
};

/*
 * Adds the paths of one report's rows. One that is new goes before the known path that followed it
 * in that report, so a region that only some ranks enter keeps its place among the others.
 */
void path_index_add(struct arena *arena, struct path_index *index, const row_list *rows);
/* Gives each path its order, once all have been added. */
void path_index_number(const struct path_index *index);
/* Finds a path of a row that was added. It gives NULL only if memory ran out in adding it. */
const struct path_entry *path_index_find(const struct path_index *index, const struct row *row,
                                         const struct call_path *path);
