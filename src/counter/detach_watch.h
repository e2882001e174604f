/*
 * Notices when the kernel takes the counters from any counted task, which it does silently at the
 * exec of a setuid, setgid, setcap or unreadable program. Opening a watch never fails: where it
 * cannot see every exec, it reports a loss unless it has other proof that there was none.
 */
#pragma once

#include "base/count.h"
#include "base/id_map.h"
#include "counter/record_queue.h"
#include "machine/tasks.h"

/* Which of a task's descendants its counters follow. */
enum inheritance { INHERIT_NOTHING, INHERIT_THREADS, INHERIT_ALL };

/* A running thread that the watch was opened on. It stands for its later descendants too. */
struct watched_thread {
    struct thread_id id;
    int tripwire;             /* an event that any exec enables; or negative */
    ARRAY(int) trackers;      /* none for the thread whose trackers have the rings */
    bool is_tracked;          /* it has a tracker on every CPU */
    struct count_status loss; /* as of the last detach_watch_judge() */
};

/* A task that has begun an exec, and has not yet mapped the program's code. */
struct loading_task {
    uint32_t tid;
    char program[COMM_SIZE];
};

struct loaded_program {
    char name[COMM_SIZE];
    const char *path; /* it lasts until the watch is closed */
    struct code_mapping code;
};

/* Another reader of the watch's records. */
struct record_observer {
    void (*note)(void *context, const struct sideband_record *record); /* NULL for none */
    void *context;
};

/* Zeroed, it is closed. It must not be moved while it is open. */
struct detach_watch {
    bool is_open;
    enum inheritance inheritance;
    struct arena arena; /* its own, as the library drains it from another thread */
    struct record_queue queue;
    bool splits_rings; /* each CPU has a second ring, for mappings */
    int present_cpus;  /* how many there were at the start, if more can be added; else 0 */
    size_t forks;      /* how many processes have been started; threads are left out */
    size_t execs;
    ARRAY(struct loading_task) loading;
    char program[COMM_SIZE]; /* the first at whose exec a task seemed to lose its counters */
    bool has_detach;
    bool is_detach_certain;     /* no record had been lost by then */
    struct count_status detach; /* the status that names the program, once it has been needed */
    struct count_status loss;   /* of all the tasks, as of the last detach_watch_judge() */

    /* For mem:SYMBOL. The caller sets the first before the watch is opened, and empties the list.
     */
    bool keeps_programs;
    ARRAY(struct loaded_program) programs;

    /* For running tasks. */
    ARRAY(struct watched_thread *) threads;
    struct id_map threads_by_tid;
    const struct cpuset *cpus; /* those that get a ring */

    /* For a launched command. */
    bool is_launch;
    struct record_observer observer; /* the caller may set it before the watch is opened */
    bool misses_cpus;                /* some CPUs have no ring */
    int timekeeper;  /* with misses_cpus: an event that runs on every CPU; or negative */
    bool is_lasting; /* it may serve for the next command too */
    int swap_guard;  /* then, an event that the commands don't inherit */
};

/* Watches a command from its exec on. task is its held process, or 0 if it inherits from us. */
void detach_watch_open_launch(struct detach_watch *watch, pid_t task, enum inheritance inheritance);
/* Lets a watch that the command will inherit from us serve for later commands, if it can. */
void detach_watch_make_lasting(struct detach_watch *watch);
/* Whether it can do so now that all tasks of the last command have ended: it saw nothing amiss. */
bool detach_watch_is_reusable(struct detach_watch *watch);
/* Begins a watch of running threads, which are then added one by one. */
void detach_watch_open_running(struct detach_watch *watch, enum inheritance inheritance);
/*
 * Adds a thread, unless it is watched already. The caller expects that many threads in all, and
 * needs that many descriptors for them, which the trackers will not take.
 */
void detach_watch_add_thread(struct detach_watch *watch, struct thread_id id, size_t expected,
                             uint64_t reserved_descriptors);
/* Gives back the descriptors of the process's threads that have ended, and have no counters. */
void detach_watch_forget_ended(struct detach_watch *watch, pid_t pid);
/* Follows the last thread that is added. */
void detach_watch_finish_opening(struct detach_watch *watch);

/* Gives a launch its descriptor. That adds 3% to a command too short to fill a ring. */
void detach_watch_listen(struct detach_watch *watch);
/* How long a launched command may run before that call. A flood can soon fill a shared ring. */
static inline uint64_t detach_watch_grace_ns(const struct detach_watch *watch)
{
    return watch->splits_rings ? 2 * NS_PER_MS : 0;
}

/* A descriptor that is readable when the rings should be drained, or -1. */
static inline int detach_watch_fd(const struct detach_watch *watch)
{
    return watch->queue.rings.count ? watch->queue.ready : -1;
}

void detach_watch_drain(struct detach_watch *watch);
/* Drains the rings, and sets each loss, with its reason in the arena. */
void detach_watch_judge(struct detach_watch *watch, struct arena *arena);

/* The status of a count that ends at the exec of that program. */
struct count_status exec_detach_status(struct arena *arena, const char *program);

/* For a forked child, to which the kernel does not copy the rings. It must still be closed. */
void detach_watch_disown(struct detach_watch *watch);
void detach_watch_close(struct detach_watch *watch);
