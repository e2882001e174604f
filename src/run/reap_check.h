/*
 * Finds out whether the CPU times that wait4() gave are those of the whole command.
 *
 * A process's times reach its parent only through a wait. If the parent ignores SIGCHLD or has set
 * SA_NOCLDWAIT, the kernel discards them, and nothing else splits them into user and system time.
 * The kernel leaves no record of that, and does not show SA_NOCLDWAIT, so there are three signs:
 *
 * - In a command that forks, a process is seen to ignore SIGCHLD or to lose a child without a wait.
 * - The processes were seen to have more page faults or CPU time than the resource usage has.
 * - An inherited counter, which sees even the briefest process, has more page faults or more time
 *   than the resource usage has.
 */
#pragma once

#include "job/counting.h"
#include "run/workload.h"

/* The whole machine's time that a counter's clock includes, and the resource usage may not. */
struct time_taken {
    uint64_t interrupts_ns, steal_ns;
};

/* A zeroed struct is a check that is not open. */
struct reap_check {
    bool is_thorough;                    /* the job has events that come from the resource usage */
    int fd;                              /* then, counts the command's minor faults; or negative */
    struct time_taken taken;             /* until the start */
    size_t earlier_forks, earlier_execs; /* what a lasting watch had seen of earlier commands */
    struct tree_survey survey;
};

/*
 * Opens the check before the workload starts. Unless the job has user_time, system_time or max_rss,
 * it opens no counter and wakes no one, as that would disturb the counts that were asked for.
 */
void reap_check_open(struct reap_check *check, const struct counting *counting,
                     struct workload *workload);
/* Is due at the survey's deadline. */
void reap_check_survey(struct reap_check *check, const struct workload *workload, uint64_t now);
/* Once the workload has ended: marks the snapshot's CPU times, and returns why; or returns NULL. */
const char *reap_check_mark(const struct reap_check *check, const struct counting *counting,
                            const struct workload *workload);
void reap_check_close(struct reap_check *check);
