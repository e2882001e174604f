/* Making the board for one run with --regions, and posting there what each thread is to count. */
#pragma once

#include "counter/counters.h"
#include "job/region_shm.h"
#include "result/aggregate.h"

/* Where a row's figures for each call are. */
struct per_call_source {
    size_t column; /* or NOWHERE */
    double scale;
};

/* Zeroed, it is closed. What the target can write is never read back for the layout. */
struct shm_server {
    struct region_shm *shm;
    int fd;
    uint64_t checksum;
    size_t counter_count, columns;
    size_t slots[SHM_COUNTERS];      /* the plan's, for each counter */
    struct per_call_source *sources; /* for each recipe */
};

/* Before the target is forked: it inherits a descriptor, and REGIONS_VARIABLE. */
bool shm_server_open(struct shm_server *server, struct error *error);
/* Posts those of a pass's counters that follow the target and have opened. */
bool shm_server_fill(struct shm_server *server, struct arena *arena,
                     const struct counters *counters, const struct aggregation *aggregation,
                     struct error *error);
void shm_server_close(struct shm_server *server);
