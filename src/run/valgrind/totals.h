/*
 * Adding up a tree of processes from Cachegrind's files. A child starts with a copy of its parent's
 * counts, and an exec or a SIGKILL discards a process's, so the sum may be only a lower bound.
 */
#pragma once

#include "run/valgrind/tmpdir.h"
#include "run/valgrind/profile.h"

/* The counts of some processes. */
struct sim_share {
    const char *program; /* NULL for the whole tree */
    uint32_t processes;
    struct sim_counts counts;
    bool has_counts;
    const char *loss; /* why some are missing, or NULL */
};

struct sim_outcome {
    const char *version; /* Valgrind's; NULL if it never got so far */
    struct sim_share total;
    ARRAY(struct sim_share) programs; /* in order of birth */
    string_list warnings;
};

bool sim_outcome_gather(struct arena *arena, const struct folder *folder, bool has_survivor,
                        struct sim_outcome *outcome, struct error *error);
/* Fills a reading for each enum sim_count. */
void sim_share_read(struct arena *arena, const struct sim_share *share, struct reading *readings);
