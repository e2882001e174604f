/* Reading the board after a run. The target could write anything there, so all of it is checked. */
#pragma once

#include "run/regions/shm_create.h"

/* One region in one run, over all its threads. */
struct crop {
    const char *name;
    uint64_t calls, open;
    uint64_t missing; /* a bit for each counter that some thread lacked */
    uint64_t present; /* and that some thread had */
    int cause;        /* the errno behind the first */
    bool was_refused;
    struct board_column *columns;
};

struct harvest {
    ARRAY(struct crop) crops; /* in the order of their scopes */
    struct verdict verdict;   /* on them all */
    string_list warnings;
};

struct harvest harvest_take(struct arena *arena, const struct posting *posting);
