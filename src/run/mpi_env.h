/* What an MPI or Slurm launcher says of this process, and file names that are made from it. */
#pragma once

#include "result/report.h"

struct mpi_env {
    struct rank_info rank_info;
    bool shares_host; /* another rank is known to be on this host */
    bool spans_hosts; /* another is known to be on a different one */
};

/* Reads the environment. The result is zeroed when no launcher started us. */
struct mpi_env mpi_env_read(void);
/*
 * Adds what else tells this run of the job from another, which mpi_env_read() leaves out.
 * replaced_at is when the file that the report replaces was written, or zero.
 */
void mpi_env_identify_run(struct arena *arena, struct timespec start, struct timespec replaced_at,
                          struct rank_info *rank_info);

/* Fills in %h, %p, %r, %j and %% in a file's name. Gives NULL on failure. */
const char *mpi_env_expand_name(struct arena *arena, struct source_location location,
                                struct error *error);
/* Fails if other ranks, given the same name, would write the same file. */
bool mpi_env_check_name(struct source_location location, struct error *error);
