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

struct shared_slot {
    size_t slot, counter;
    uint64_t users; /* a hash of the sums that need the slot */
    bool is_first;  /* of those with that counter */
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
    bool is_of_process;       /* --regions=process; the caller sets it before shm_server_fill() */
    uint64_t socket_counters; /* a bit for each counter that is a sum of uncore boxes */
    /* The plan's slots that regions have. A sum of boxes goes into the first of its own. */
    ARRAY(struct shared_slot) slots;
    struct per_call_source *sources; /* for each row spec */
};

/* Call it before the workload is forked, which inherits a descriptor and REGIONS_VARIABLE. */
bool shm_server_open(struct shm_server *server, struct error *error);
/* Whether regions can have the group's counts. A process's regions also get the uncore's. */
bool regions_can_count(const struct group *group, bool is_of_process);
/* Tells each thread what to count: those counters of the pass that it can, and that have opened. */
bool shm_server_fill(struct shm_server *server, struct arena *arena,
                     const struct counters *counters, const struct aggregation *aggregation,
                     struct error *error);
void shm_server_close(struct shm_server *server);

/* start is ctrstat's own, as in struct lineage. Where sockets are forbidden, the listener is -1. */
void shm_server_listen(struct shm_server *server, uint32_t start);
/* Answers a connection, and returns false if none was waiting. */
bool shm_server_answer(struct shm_server *server);
void shm_server_stop_listening(struct shm_server *server);

/* One call path of one thread. */
struct region_record {
    const struct shm_record *shared; /* a copy, with only the current columns */
    const struct shm_usage *usage;   /* its thread's */
    struct region_record *parent;    /* NULL at the thread's top level */
    size_t pass;
    uint32_t process_threads; /* as task_watch_threads_of() gives them */

    /* call_paths_assign() sets these. */
    struct path_node *path;
    struct shm_column *self; /* the counters without the regions inside; NULL if that is unknown */
};

typedef ARRAY(struct region_record *) record_list;

static inline const char *record_name(const struct region_record *record)
{
    return record->shared->identity.name;
}

/* What one run left. */
struct region_pass {
    struct shm_server server;   /* closed, and kept for the layout of its records */
    record_list records;        /* in order of first entry, so a parent comes before its children */
    struct count_status status; /* it applies to all the regions */
    const struct count_status *doubts; /* for each slot: about the address of its mem:SYMBOL */
    string_list warnings;
};

typedef ARRAY(struct region_pass) region_pass_list;

/* Reads the records after a run, and checks them all: the command could write anything there. */
struct region_pass shm_collect(struct arena *arena, const struct shm_server *server, size_t pass);

/* Whether the regions' core events can all be on the counters at once. */
bool core_events_fit(const struct counters *counters);
/*
 * The whole command's counters and its regions' compete for hardware counters and debug registers,
 * and with is_of_process for the uncore's counters.
 * If there are too few for both, this opens the whole command's again as dummies, which keeps their
 * groups whole, and sets the statuses of their slots. The counters must be open on task, and not
 * yet enabled.
 */
bool yield_to_regions(struct counters *counters, struct machine *machine, pid_t task,
                      bool is_of_process, struct count_status *statuses, struct error *error);
