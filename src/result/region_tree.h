/* A report's regions, arranged for people: by call path, by name, and by thread. */
#pragma once

#include "result/report.h"

/* An array named rows or paths has an element for each event of the tree, which may be NULL. */

struct region_thread {
    const struct row *any; /* one of its rows, for its scope and its calls */
    const struct row **rows;
};

/* A region over all its call paths. */
struct region {
    const char *name;
    const struct calls *calls; /* of the row that has the most, as passes may differ */
    const struct row **rows;
    uint32_t order;                      /* of its first path; UINT32_MAX if it has none */
    ARRAY(struct region_thread) threads; /* with --per-thread, by pid and tid */
};

struct region_node {
    const struct region *region;
    const struct call_path *path; /* of the row that has the most calls there */
    const struct call_path **paths;
    size_t depth;
    bool is_last;      /* of its parent's children */
    bool lacks_parent; /* the report has no row for it, so the node is under a further ancestor */
};

struct region_tree {
    ARRAY(const struct row *) events; /* the first region's row of each event or metric */
    ARRAY(struct region) regions;     /* in order of entry */
    ARRAY(struct region_node) nodes;  /* each before its children, and those in order of entry */
};

/* The tree is empty if the report has no region, or if memory ran out. */
struct region_tree region_tree_build(struct arena *arena, const struct report *report);
