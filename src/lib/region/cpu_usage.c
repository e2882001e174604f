#include "lib/region/cpu_usage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "lib/fork_mark.h"
#include "machine/tasks.h"

struct process_usage {
    const bool *is_ours; /* from fork_mark() */
    uint32_t serial;
    uint64_t start_ns; /* its CPU time at its first mark */
    _Atomic(struct thread_usage *) threads;
};

struct thread_usage {
    struct thread_usage *next;
    const struct process_usage *process;
    pid_t tid;
    uint64_t offset_ns; /* added to its clock, with wrap-around */
    _Atomic(struct shm_usage *) shared;
    atomic_bool has_ended;
};

static _Atomic(struct process_usage *) this_process;

/* Sets *is_first in the thread that makes the process's first mark. */
static struct process_usage *process_usage(const struct shm_client *client, bool *is_first)
{
    struct process_usage *current = this_process;
    if (current && *current->is_ours)
        return current;
    struct process_usage *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (struct process_usage){.is_ours = fork_mark(true),
                                   .serial = shm_client_new_serial(client),
                                   .start_ns = sys_process_time(0)};
    *is_first = atomic_compare_exchange_strong(&this_process, &current, made);
    if (*is_first)
        return made;
    free(made);
    return current;
}

struct thread_usage *thread_usage_new(const struct shm_client *client)
{
    bool is_first = false;
    struct process_usage *process = process_usage(client, &is_first);
    struct thread_usage *usage = process ? malloc(sizeof *usage) : NULL;
    if (!usage)
        return NULL;
    *usage = (struct thread_usage){.next = process->threads,
                                   .process = process,
                                   .tid = gettid(),
                                   .offset_ns = is_first ? -sys_thread_time(gettid()) : 0};
    while (!atomic_compare_exchange_weak(&process->threads, &usage->next, usage))
        ;
    return usage;
}

uint32_t thread_usage_process(const struct thread_usage *usage)
{
    return usage->process->serial;
}

void thread_usage_add_helper(struct thread_usage *usage, uint64_t helper_ns)
{
    usage->offset_ns += helper_ns;
}

void thread_usage_start(struct thread_usage *usage, struct shm_usage *shared)
{
    prctl(PR_GET_NAME, shared->thread_name);
    usage->shared = shared;
}

/* An exiting thread writes the notes of the others, which may still be running. */
static void note_times(const struct thread_usage *usage, uint64_t process_ns)
{
    struct shm_usage *shared = usage->shared;
    __atomic_store_n(&shared->process_ns, process_ns - usage->process->start_ns, __ATOMIC_RELAXED);
    const uint64_t thread_ns = usage->has_ended ? 0 : sys_thread_time(usage->tid);
    if (thread_ns)
        __atomic_store_n(&shared->thread_ns, thread_ns + usage->offset_ns, __ATOMIC_RELAXED);
}

void thread_usage_note(const struct thread_usage *usage)
{
    if (!usage->shared)
        return;
    prctl(PR_GET_NAME, usage->shared->thread_name);
    note_times(usage, sys_process_time(0));
}

void thread_usage_end(struct thread_usage *usage)
{
    thread_usage_note(usage);
    usage->has_ended = true;
}

/* A process's clock lacks what its running threads did since the last tick, until theirs are read.
 */
static uint64_t exact_process_time(void)
{
    SCOPED_ARENA scratch = {0};
    const id_list tids = process_threads(&scratch, getpid());
    EACH (tid, tids)
        sys_thread_time(*tid);
    return sys_process_time(0);
}

static __attribute__((destructor)) void note_at_exit(void)
{
    const struct process_usage *process = this_process;
    if (!process || !*process->is_ours || __libc_single_threaded)
        return;
    const uint64_t process_ns = exact_process_time();
    for (const struct thread_usage *usage = process->threads; usage; usage = usage->next) {
        if (!usage->shared)
            continue;
        note_times(usage, process_ns);
        usage->shared->is_final = true;
    }
}
