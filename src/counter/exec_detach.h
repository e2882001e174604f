/*
 * Notices when the kernel detaches a process's counters, which it does silently at the exec of a
 * setuid, setgid or unreadable program.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/count.h"
#include "sys/perf.h"

struct exec_watch {
    struct perf_event_mmap_page *ring; /* NULL where counting is not allowed */
};

enum { COMM_SIZE = 16 };

/* Safe in the child of a vfork, where pid is 0. */
void exec_watch_open(struct exec_watch *watch, pid_t pid);
/* The status of a count that ends at the exec of that program. */
struct count_status exec_detach_status(struct arena *arena, const char *program);
