/*
 * Records which children a process forks itself. Any other new child is an orphan that it has
 * adopted, as a subreaper or a container's first process does, and procfs shows no difference.
 */
#pragma once

#include <linux/perf_event.h>

#include "machine/tasks.h"

struct fork_log {
    ARRAY(struct perf_event_mmap_page *) rings; /* one for each thread */
};

/* Starts the log. It lacks the forks of any thread that can't be watched, and those past its room.
 */
struct fork_log fork_log_open(struct arena *arena, pid_t pid);
/* Tells whether the log has the fork of each child. It waits a while for one that is missing. */
bool fork_log_has_all(const struct fork_log *log, const id_list *children);
void fork_log_close(struct fork_log *log);
