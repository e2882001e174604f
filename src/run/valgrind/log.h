/* What Valgrind's log of one program tells. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

struct sim_log {
    const char *command; /* with its arguments; "" if the log does not say */
    const char *program; /* the first word of that, without its folder */
    const char *version; /* Valgrind's, or NULL */
    pid_t parent;
    const char *refused_call; /* a system call that Valgrind does not know, or NULL */
};

/* Fails if Valgrind could not run the program as it is. */
bool log_read(struct arena *arena, const char *path, struct sim_log *log, struct error *error);
