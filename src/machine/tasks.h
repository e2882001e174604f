/* Other processes and their threads, as procfs shows them at this moment. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

typedef ARRAY(pid_t) id_list;

struct thread_id {
    pid_t pid;
    pid_t tid; /* in a list of wanted threads, 0 means every thread of the process */
};

typedef ARRAY(struct thread_id) thread_list;

struct process_stat {
    pid_t parent;               /* 0 if the process has gone, or has none */
    uint64_t start_ticks;       /* tells it from an earlier process with the same pid */
    uint64_t page_faults;       /* of its own threads */
    uint64_t waited_faults;     /* the minor ones of the children that it has waited for */
    bool is_exiting, is_zombie; /* a zombie is both */
    bool ignores_sigchld;
};

enum procfs_view {
    PROCFS_OURS,
    PROCFS_OUTER, /* it is an outer pid namespace's, as after "unshare --pid" without --mount-proc
                   */
    PROCFS_NONE,  /* it is not mounted, or does not show this process */
};

/*
 * Unless /proc is ours, a pid there names another process than it does in a system call. Of the
 * functions below, only task_process() and those that list our own threads allow for that.
 */
enum procfs_view procfs_view(void);

struct process_stat process_stat(pid_t pid);
/* Returns the process that a thread belongs to, or 0 if /proc shows no such thread. */
pid_t task_process(pid_t tid);
/* Lists the processes that a thread has started or adopted. */
id_list task_children(struct arena *arena, pid_t pid, pid_t tid);
/* The same for the calling thread, by the ids that they have in /proc. */
id_list own_children(struct arena *arena);
/* Lists the children of a process's threads, of which it asks at most that many. */
id_list process_children(struct arena *arena, pid_t pid, size_t most_threads);
/* Tells whether the kernel has the files that those read. */
bool procfs_lists_children(void);
/* Returns once no fork is copying the process's address space, which can take long. */
void process_await_fork(pid_t pid);
/* Returns the words of a process's command line, or none if it has ended. */
string_list process_arguments(struct arena *arena, pid_t pid);
/* Lists every process, in ascending order. */
id_list process_list(struct arena *arena);
/* Returns the thread's effective user ID, or -1. */
long task_user(pid_t tid);
/* Returns the process's id in its own pid namespace, or 0 if it has ended. */
pid_t process_own_pid(pid_t pid);
/* Returns how many threads the process has, or 0 if it has ended. */
size_t process_thread_count(pid_t pid);
/* Returns how many seconds ago the process started, rounded up; or -1. */
long process_age(pid_t pid);
/* Returns the name of the thread, or of its process if the thread has ended, or else "". */
const char *task_name(struct arena *arena, pid_t pid, pid_t tid);
/* Returns the address of the code of a process's program, or 0 if this user may not know it. */
uint64_t process_code_start(pid_t pid);
/* Tells whether the thread is seen to sleep, be stopped or have ended, and so cannot be inside
 * clone(). */
bool task_is_idle(pid_t pid, pid_t tid);

/*
 * Lists a process's threads, oldest first. While threads start and end, the list may stop early but
 * has no gaps. So it is complete if it holds the thread that process_newest_thread() returns
 * afterwards.
 */
id_list process_threads(struct arena *arena, pid_t pid);
/* Returns 0 if the process has ended, and -1 if the newest thread ended during the call. */
pid_t process_newest_thread(pid_t pid);
