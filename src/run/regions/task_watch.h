/* Learns from the kernel's records what the shared memory cannot show about a command's tasks. */
#pragma once

#include "base/id_map.h"
#include "counter/detach_watch.h"

struct task_watch {
    struct detach_watch *execs;
    struct id_map thread_counts; /* a uint32_t for each process that has started threads */
    uint32_t all_threads;        /* the sum of those */
    bool has_stranded_process;   /* one marked a region, and could not reach ctrstat */
};

void task_watch_note(struct task_watch *watch, const struct sideband_record *record);
/*
 * How many threads a process had over its life. One in a pid namespace of its own knows itself by
 * another pid, and gets the threads of the whole command, so that no change in them is missed.
 */
uint32_t task_watch_threads_of(const struct task_watch *watch, pid_t pid);
/* The status that applies to all the regions, after the last read of the counters. */
struct count_status task_watch_status(const struct task_watch *watch);
