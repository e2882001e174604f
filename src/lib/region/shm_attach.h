/* This process's side of the board that ctrstat --regions shares with it. */
#pragma once

#include "job/region_shm.h"
#include "result/aggregate.h"

/* It does not change once it has been found. */
struct shm_client {
    struct region_shm *shm;
    struct shm_config *config;   /* a private copy */
    size_t columns;              /* of a record: the counters', and then the formulas' */
    struct aggregation formulas; /* whose slots are the counters */
    struct arena arena;
};

/* From the value of REGIONS_VARIABLE. Gives NULL, or why ctrstat is out of reach. */
const char *shm_client_attach(struct shm_client *client, const char *address);
/* A new record with all its pages present, or NULL when the board is full. */
struct shm_record *shm_client_add_record(const struct shm_client *client, const char *name);
/* Has ctrstat tell the user of a call that was refused. */
void shm_client_report_error(const struct shm_client *client, enum region_error kind,
                             const char *name);
