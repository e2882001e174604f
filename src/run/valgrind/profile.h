/*
 * Callgrind's profiles: when it writes one, and reading it. Each holds what a process did since its
 * last one. A forked child inherits the counts not yet written, and an exec discards them, so a
 * profile is asked for on either side of the C library's functions that fork and exec.
 */
#pragma once

#include "event/simulated.h"

struct sim_counts {
    uint64_t of[SIM_COUNTS];
};

/* Where the process was when it wrote a profile. */
enum profile_trigger {
    TRIGGER_OTHER,
    TRIGGER_BEFORE_FORK,
    TRIGGER_AFTER_FORK, /* in a child, none of the program's own code has run yet */
    TRIGGER_BEFORE_EXEC,
    TRIGGER_EXIT,
};

struct profile {
    enum profile_trigger trigger;
    /* The basic blocks run since the exec, at its start and its end. A child inherits the count. */
    uint64_t first_block, last_block;
    struct sim_counts total; /* 0 for the counts of a model that did not run */
};

/* The options that make Callgrind write profiles around each fork and exec. */
string_list profile_options(struct arena *arena);
/* False for a file that is missing, cut short, or without one of the needed counts. */
bool profile_read(const char *path, sim_count_set needed, struct profile *profile);
