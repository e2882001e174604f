#include "run/regions/task_watch.h"

#include <string.h>

#include "job/region_shm.h"

/* A pid that is used again keeps its count, which can only make two runs seem unlike. */
static void note_thread(struct task_watch *watch, uint32_t pid)
{
    uint32_t *threads = id_map_find(&watch->thread_counts, pid);
    if (!threads) {
        struct arena *arena = &watch->execs->arena;
        threads = NEW(arena, uint32_t, 1);
        if (!threads || !id_map_set(arena, &watch->thread_counts, pid, threads))
            return;
        *threads = 1;
        watch->all_threads++;
    }
    ++*threads;
    watch->all_threads++;
}

void task_watch_note(struct task_watch *watch, const struct sideband_record *record)
{
    if (record->kind == RECORD_FORK && record->tid != record->pid)
        note_thread(watch, record->pid);
    if (record->kind == RECORD_COMM && strcmp(record->name, STRANDED_THREAD_NAME) == 0)
        watch->has_stranded_process = true;
}

uint32_t task_watch_threads_of(const struct task_watch *watch, pid_t pid)
{
    const uint32_t *threads = id_map_find(&watch->thread_counts, (uint32_t)pid);
    return threads ? *threads : watch->all_threads;
}

struct count_status task_watch_status(const struct task_watch *watch)
{
    static const struct count_status stranded = {
        .code = STATUS_PARTIAL,
        .reason = "calls are missing: a process marked a region and could not reach ctrstat, as "
                  "from a container. Let it keep ctrstat's descriptor and " REGIONS_VARIABLE
                  ", or run ctrstat inside the container"};
    static const struct count_status unseen = {
        .code = STATUS_PARTIAL,
        .reason = "calls may be missing: the kernel dropped records of the command's tasks, which "
                  "would show a process that could not reach ctrstat"};
    if (watch->has_stranded_process)
        return stranded;
    return watch->execs->queue.lost_tasks ? unseen : (struct count_status){0};
}
