/* Adds up some records of one region: all of them, or those of a call path or of a thread. */
#pragma once

#include "run/regions/regions.h"

/* Over the records of one pass. */
struct region_total {
    const char *name; /* NULL if the pass has none of the records */
    uint64_t calls, open;
    uint64_t missing; /* a bit for each counter that some thread lacked */
    uint64_t present; /* a bit for each counter that some thread had */
    int cause;        /* the errno behind a missing counter */
    bool was_refused, may_miss_threads, is_open_to_prctl;
    bool lacks_self;
    size_t threads, processes;
    uint64_t elapsed_ns; /* as in struct calls */
    bool is_concurrent;  /* some of its threads may have been in it at the same time */
    /* The CPU time of its processes, and the part that went to threads which never entered it. */
    uint64_t process_cpu_ns, other_threads_cpu_ns;
    uint32_t process_threads; /* as in struct other_threads */
    struct shm_column columns[SHM_COUNTERS + SHM_FORMULAS];
    struct shm_column self[SHM_COUNTERS];
};

/* Fills totals, which has one for each pass. It reorders the records. False for lack of memory. */
bool region_totals_add_up(const region_pass_list *passes, const record_list *records,
                          struct region_total *totals);
/* Why some of its calls are missing, if any are. */
struct count_status region_total_status(struct arena *arena, const struct region_total *total);
/* Puts columns, which are the total's own or its self counts, into their slots of a snapshot. */
void region_total_fill(struct arena *arena, const struct region_pass *pass,
                       const struct region_total *total, const struct shm_column *columns,
                       struct reading *snapshot);
