/* Learns from the kernel's records what the shared memory cannot show about a command's tasks. */
#pragma once

#include "base/id_map.h"
#include "counter/detach_watch.h"

struct task_watch {
    struct detach_watch *execs;
    struct id_map thread_counts; /* a uint32_t for each process that has started threads */
    uint32_t most_threads;       /* of one process, over its life; 0 while none has had two */
    bool has_stranded_process;   /* one marked a region, and could not reach ctrstat */
};

void task_watch_note(struct task_watch *watch, const struct sideband_record *record);
/* Gives most_threads, or 0 if the kernel has dropped records. */
uint32_t task_watch_most_threads(const struct task_watch *watch);
/* The status that applies to all the regions, after the last read of the counters. */
struct count_status task_watch_status(const struct task_watch *watch);
