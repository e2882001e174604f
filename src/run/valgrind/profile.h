/* Reading the file of counts that Cachegrind writes when a process ends. */
#pragma once

#include "event/simulated.h"

struct sim_counts {
    uint64_t of[SIM_COUNTS];
};

struct source_line {
    uint64_t key; /* a hash of its file, function and number */
    struct sim_counts counts;
};

struct profile {
    struct sim_counts total;
    ARRAY(struct source_line) lines; /* by key */
};

/* False for a file that is missing, cut short, or without one of the counts. */
bool profile_read(struct arena *arena, const char *path, bool with_lines, struct profile *profile);
/* Lowers each line's counts to what they exceed those of the same line in other by. */
void profile_keep_excess(struct profile *excess, const struct profile *whole,
                         const struct profile *other);
