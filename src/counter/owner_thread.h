/*
 * The kernel takes the thread that opens a counter for its owner, and PR_TASK_PERF_EVENTS_DISABLE
 * and PR_TASK_PERF_EVENTS_ENABLE switch all that the calling thread owns. So the library has its
 * counters opened by a thread that then ends, which leaves them out of the program's reach.
 */
#pragma once

#include "sys/perf.h"

/* The reason for a count whose counter the program's own thread had to open. */
#define CALLER_OWNS_COUNTERS                                                                      \
    "perhaps a lower bound: the library could not start a thread, being out of memory or at the " \
    "limit on processes, so prctl(PR_TASK_PERF_EVENTS_DISABLE) could stop the counters"

/*
 * Between these two, the calling thread's owner_thread_open() is done by an owner thread. They do
 * not nest. If the kernel refuses a new thread, the first gives false and the caller is the owner.
 */
bool owner_thread_start(void);
void owner_thread_end(void);
/* The CPU time that the caller's owner thread has used so far, or 0 if it has none. */
uint64_t owner_thread_cpu_time(void);

/* As sys_perf_open(). A pid of 0 is still the caller, and the owner thread's own gives -ESRCH. */
int owner_thread_open(const union perf_attr *attr, pid_t pid, int cpu, int leader);
