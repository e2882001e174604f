#include "counter/clone_barrier.h"

#include <unistd.h>

#include "machine/tasks.h"
#include "sys/process.h"

/* The caller's own process is left out, since the work done here would be among its counts. */
static bool begins_other_process(const thread_list *threads, const struct thread_id *thread)
{
    return (thread == threads->items || thread[-1].pid != thread->pid) && thread->pid != getpid();
}

uint64_t attached_cpu_time(const thread_list *threads)
{
    uint64_t sum = 0;
    EACH (thread, *threads)
        if (begins_other_process(threads, thread))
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

void await_clones(const thread_list *threads, pid_t workload)
{
    if (workload)
        await_tree(workload);
    EACH (thread, *threads)
        if (begins_other_process(threads, thread))
            await_tree(thread->pid);
}
