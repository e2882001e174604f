/* The counted program's side of the memory that ctrstat --regions shares with it. */
#pragma once

#include "job/region_shm.h"
#include "result/aggregate.h"

/* Does not change after shm_client_attach(). */
struct shm_client {
    struct region_shm *shm;      /* its first SHM_FIRST_BYTES */
    struct shm_config *config;   /* a private copy */
    size_t columns;              /* of a record: the counters', and then the formulas' */
    struct aggregation formulas; /* whose slots are the counters */
    struct arena arena;
};

/* Gives NULL, or the reason why attaching failed. */
const char *shm_client_attach(struct shm_client *client, struct region_shm *shm);
/* Gives a new record, with its pages faulted in, and its index; or NULL when the memory is full. */
struct shm_record *shm_client_add_record(const struct shm_client *client,
                                         const struct shm_identity *identity, uint32_t *index);
/* Gives a number for a process or thread that no other one of this run has. */
uint32_t shm_client_new_serial(const struct shm_client *client);
/* Has ctrstat tell the user of a call that was refused. */
void shm_client_report_error(const struct shm_client *client, enum region_error kind,
                             const char *name);
