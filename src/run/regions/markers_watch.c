/*
 * A process that has lost LD_PRELOAD sends its marks to PAPI or LIKWID, and the regions lack them.
 * The dynamic linker maps preloaded libraries first, so the kernel's records of mappings show it.
 */
#include <string.h>

#include "run/regions/markers.h"

static bool maps(const struct sideband_record *record, const char *library)
{
    return record->kind == RECORD_MMAP && record->file_stem == file_stem_hash(library);
}

void preload_watch_note(struct preload_watch *watch, const struct sideband_record *record)
{
    struct loading_task *process = FIND(each, watch->bare, each->tid == record->pid);
    if (record->kind == RECORD_EXEC) {
        if (!process)
            process = APPEND(&watch->execs->arena, watch->bare,
                             (struct loading_task){.tid = record->pid});
        if (process)
            memcpy(process->program, record->name, COMM_SIZE);
        return;
    }
    if (!process)
        return;
    const struct record_queue *queue = &watch->execs->queue;
    const bool has_all_records = !queue->lost_mmaps && !queue->lost_tasks;
    if ((maps(record, "libpapi") || maps(record, "liblikwid")) && has_all_records &&
        !watch->program[0])
        memcpy(watch->program, process->program, COMM_SIZE);
    if (maps(record, MARKERS_LIBRARY) ||
        (record->kind == RECORD_EXIT && record->tid == record->pid)) {
        watch->bare.count--;
        *process = watch->bare.items[watch->bare.count];
    }
}

struct count_status preload_watch_status(const struct preload_watch *watch, struct arena *arena)
{
    if (!watch->program[0])
        return (struct count_status){0};
    return status_new(STATUS_PARTIAL,
                      arena_printf(arena,
                                   "calls may be missing: '%s' loaded libpapi or liblikwid after "
                                   "losing LD_PRELOAD, so its marks were not counted. Pass the "
                                   "variable on, or put ctrstat --markers after the launcher",
                                   watch->program));
}
