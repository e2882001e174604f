/* The counted program's side of the memory that ctrstat --regions shares with it. */
#pragma once

#include "job/region_shm.h"
#include "result/aggregate.h"

/* Does not change after shm_client_attach(). */
struct shm_client {
    struct region_shm *shm;
    struct shm_config *config;   /* a private copy */
    size_t columns;              /* of a record: the counters', and then the formulas' */
    struct aggregation formulas; /* whose slots are the counters */
    struct arena arena;
};

/* Gives NULL, or the reason why attaching failed. */
const char *shm_client_attach(struct shm_client *client, struct region_shm *shm);
/* Gives a new record with its pages faulted in, or NULL when the shared memory is full. */
struct shm_record *shm_client_add_record(const struct shm_client *client, const char *name);
/* Has ctrstat tell the user of a call that was refused. */
void shm_client_report_error(const struct shm_client *client, enum region_error kind,
                             const char *name);
