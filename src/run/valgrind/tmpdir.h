/* The private folder that takes Valgrind's logs and counts, and the processes that it tells of. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

struct sim_process {
    pid_t pid;
    unsigned fork_log; /* the number of the log that it began at its fork, or 0 */
    unsigned programs; /* how many it has started by exec */
};

/* Zeroed, it is closed. */
struct tmpdir {
    struct arena *arena;
    const char *path;
    int watch;                           /* readable when tmpdir_update() has work */
    ARRAY(struct sim_process) processes; /* in order of birth */
    bool has_missed_some;
};

bool tmpdir_open(struct tmpdir *tmpdir, struct arena *arena, struct error *error);
/* The options that send Valgrind's files there. */
const char *tmpdir_log_option(const struct tmpdir *tmpdir);
const char *tmpdir_profile_option(const struct tmpdir *tmpdir);
void tmpdir_update(struct tmpdir *tmpdir);
/* The log of the last program that the process ran. */
const char *tmpdir_log(const struct tmpdir *tmpdir, const struct sim_process *process);
const char *tmpdir_profile(const struct tmpdir *tmpdir, const struct sim_process *process);
/* Removes it: at once, or if it is in use, when the last process under Valgrind has ended. */
void tmpdir_close(struct tmpdir *tmpdir, bool is_in_use);
