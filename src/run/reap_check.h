/*
 * Finds out whether the CPU times that wait4() gave are those of the whole command.
 *
 * A process's times reach its parent only through a wait. If the parent ignores SIGCHLD or has set
 * SA_NOCLDWAIT, the kernel discards them, and nothing else splits them into user and system time.
 * An inherited counter still sees such a process, and so has more than the resource usage has.
 */
#pragma once

#include "job/counting.h"
#include "run/workload.h"

/* A zeroed struct is a check that is not open. */
struct reap_check {
    bool is_open;
    int fd;             /* counts the command's minor faults */
    uint64_t stolen_ns; /* on the whole machine, until the start */
};

/*
 * Opens a counter on the workload before it starts, if the job has user_time, system_time or
 * max_rss. Otherwise the job's own counters serve, which cost nothing more and show only a large
 * loss.
 */
void reap_check_open(struct reap_check *check, const struct job *job,
                     const struct workload *workload);
/* Once the workload has ended: marks the snapshot's CPU times, and returns why; or returns NULL. */
const char *reap_check_mark(const struct reap_check *check, const struct counting *counting,
                            const struct workload *workload);
void reap_check_close(struct reap_check *check);
