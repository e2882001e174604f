/* ctrstat's side of the memory that it shares with a command under --regions. */
#pragma once

#include "counter/counters.h"
#include "job/region_shm.h"
#include "result/aggregate.h"

/* Where in a region's record the per-call statistics of a row are. */
struct per_call_source {
    size_t column; /* or NOWHERE */
    double scale;
};

/*
 * The shared memory of one run; closed when zeroed. The layout is kept here too, because the
 * command could overwrite it there.
 */
struct shm_server {
    struct region_shm *shm;
    int fd;
    int listener;     /* the socket of job/region_socket.h, or -1 */
    uint64_t callers; /* the connections to it that may be the command's */
    uint64_t checksum;
    size_t counter_count, columns;
    size_t slots[SHM_COUNTERS];      /* the plan's slot for each counter */
    struct per_call_source *sources; /* for each row spec */
};

/* Call it before the workload is forked, which inherits a descriptor and REGIONS_VARIABLE. */
bool shm_server_open(struct shm_server *server, struct error *error);
/* Tells each thread what to count: those counters of the pass that follow tasks and have opened. */
bool shm_server_fill(struct shm_server *server, struct arena *arena,
                     const struct counters *counters, const struct aggregation *aggregation,
                     struct error *error);
void shm_server_close(struct shm_server *server);

/* start is ctrstat's own, as in struct lineage. Where sockets are forbidden, the listener is -1. */
void shm_server_listen(struct shm_server *server, uint32_t start);
/* Answers a connection, and returns false if none was waiting. */
bool shm_server_answer(struct shm_server *server);
void shm_server_stop_listening(struct shm_server *server);

/* One region in one run, over all its threads. */
struct region_total {
    const char *name;
    uint64_t calls, open;
    uint64_t missing; /* a bit for each counter that some thread lacked */
    uint64_t present; /* a bit for each counter that some thread had */
    int cause;        /* the errno behind a missing counter */
    bool was_refused;
    struct shm_column *columns;
};

struct region_totals {
    ARRAY(struct region_total) totals; /* sorted by name, with strverscmp() */
    struct count_status status;        /* it applies to all the regions */
    string_list warnings;
};

/* Reads the records after a run, and checks them all: the command could write anything there. */
struct region_totals shm_collect(struct arena *arena, const struct shm_server *server);

/*
 * The whole command's counters and its regions' compete for hardware counters and debug registers.
 * If there are too few for both, this opens the whole command's again as dummies, which keeps their
 * groups whole, and sets the statuses of their slots. The counters must be open on task, and not
 * yet enabled.
 */
bool yield_to_regions(struct counters *counters, struct machine *machine, pid_t task,
                      struct count_status *statuses, struct error *error);
