/*
 * Notices when the kernel takes a process's counters away, which it does without a word at the
 * exec of a setuid, setgid or unreadable program.
 */
#pragma once

#include <stdbool.h>

#include "sys/perf.h"

struct witness {
    struct perf_event_mmap_page *ring; /* NULL where counting is not allowed */
};

enum { COMM_SIZE = 16 };

/* Safe in the child of a vfork, where pid is 0. */
void witness_open(struct witness *witness, pid_t pid);
/* Whether it has lost its counters, and to which program. An exec under way has not. */
bool witness_saw_escape(const struct witness *witness, char program[COMM_SIZE]);
void witness_close(struct witness *witness);
