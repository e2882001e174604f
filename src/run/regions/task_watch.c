#include "run/regions/task_watch.h"

#include <string.h>

#include "job/region_shm.h"

static void note_birth(struct task_watch *watch, const struct sideband_record *record)
{
    uint32_t *threads = id_map_find(&watch->thread_counts, record->pid);
    if (record->tid == record->pid) {
        if (threads)
            *threads = 1; /* the pid is being reused */
        return;
    }
    if (!threads) {
        struct arena *arena = &watch->execs->arena;
        threads = NEW(arena, uint32_t, 1);
        if (!threads || !id_map_set(arena, &watch->thread_counts, record->pid, threads))
            return;
        *threads = 1;
    }
    ++*threads;
    watch->most_threads = MAX(watch->most_threads, *threads);
}

void task_watch_note(struct task_watch *watch, const struct sideband_record *record)
{
    if (record->kind == RECORD_FORK)
        note_birth(watch, record);
    if (record->kind == RECORD_COMM && strcmp(record->name, STRANDED_THREAD_NAME) == 0)
        watch->has_stranded_process = true;
}

uint32_t task_watch_most_threads(const struct task_watch *watch)
{
    return watch->execs->queue.lost_tasks ? 0 : watch->most_threads;
}

struct count_status task_watch_status(const struct task_watch *watch)
{
    static const struct count_status stranded = {
        .code = STATUS_PARTIAL,
        .reason = "calls are missing: a process marked a region and could not reach ctrstat, as "
                  "from a container. Let it keep ctrstat's descriptor and " REGIONS_VARIABLE
                  ", or run ctrstat inside the container"};
    return watch->has_stranded_process ? stranded : (struct count_status){0};
}
