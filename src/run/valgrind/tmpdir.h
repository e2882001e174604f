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
struct folder {
    struct arena *arena;
    const char *path;
    int watch;                           /* readable when folder_update() has work */
    ARRAY(struct sim_process) processes; /* in order of birth */
    bool has_missed_some;
};

bool folder_open(struct folder *folder, struct arena *arena, struct error *error);
/* The options that send Valgrind's files there. */
const char *folder_log_option(const struct folder *folder);
const char *folder_profile_option(const struct folder *folder);
void folder_update(struct folder *folder);
/* The log of the last program that the process ran. */
const char *folder_log(const struct folder *folder, const struct sim_process *process);
const char *folder_profile(const struct folder *folder, const struct sim_process *process);
/* Removes it: at once, or if it is in use, when the last process under Valgrind has ended. */
void folder_close(struct folder *folder, bool is_in_use);
