/* Reading the board after a run. The target could write anything there, so all of it is checked. */
#pragma once

#include "run/regions/shm_create.h"

/* One region in one run, over all its threads. */
struct region_total {
    const char *name;
    uint64_t calls, open;
    uint64_t missing; /* a bit for each counter that some thread lacked */
    uint64_t present; /* and that some thread had */
    int cause;        /* the errno behind the first */
    bool was_refused;
    struct shm_column *columns;
};

struct region_totals {
    ARRAY(struct region_total) totals; /* in the order of their scopes */
    struct count_status status;        /* on them all */
    string_list warnings;
};

struct region_totals shm_collect(struct arena *arena, const struct shm_server *server);
