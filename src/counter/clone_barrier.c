#include "counter/clone_barrier.h"

#include <unistd.h>

#include "machine/tasks.h"
#include "sys/file.h"
#include "sys/process.h"

static bool begins_process(const thread_list *threads, const struct thread_id *thread)
{
    return thread == threads->items || thread[-1].pid != thread->pid;
}

uint64_t attached_cpu_time(const thread_list *threads)
{
    uint64_t sum = 0;
    EACH (thread, *threads)
        if (begins_process(threads, thread))
            sum += sys_process_time(thread->pid);
    return sum;
}

static void await_tree(pid_t root)
{
    SCOPED_ARENA scratch = {0};
    id_list processes = {0};
    APPEND(&scratch, processes, root);
    for (size_t i = 0; i < processes.count; i++) {
        const pid_t pid = processes.items[i];
        const id_list tids = process_threads(&scratch, pid);
        EACH (tid, tids) {
            /* Opening an event on a thread takes the lock that its clone holds while it copies. */
            (void)sys_perf_try_task(*tid);
            const id_list children = task_children(&scratch, pid, *tid);
            EACH (child, children)
                if (*child != getpid())
                    APPEND(&scratch, processes, *child);
        }
    }
}

/* Every birth changes this, also one in a nested pid namespace. It is -1 if it is not known. */
static long last_pid(void)
{
    return sys_read_long("", "/proc/sys/kernel/ns_last_pid", -1);
}

/*
 * A task that missed one switch may itself be cloning during the next, so the switch is repeated
 * until no task is born around two in a row. Where tasks are born without pause, a copy would have
 * to miss every round, and about 1 in 100 misses one. The caller's own switch cannot be the first
 * round, as it is made without the delay of reading the last pid.
 */
void switch_past_clones(struct counters *counters, enum switching which, bool on,
                        const thread_list *threads, pid_t root)
{
    enum { MOST_ROUNDS = 8 };
    long before_previous = last_pid();
    counters_switch(counters, which, on);
    for (int round = 1; round < MOST_ROUNDS; round++) {
        if (root)
            await_tree(root);
        EACH (thread, *threads)
            if (begins_process(threads, thread))
                await_tree(thread->pid);
        const long before = last_pid();
        counters_switch(counters, which, on);
        if (before_previous >= 0 && last_pid() == before_previous)
            return;
        before_previous = before;
    }
}
