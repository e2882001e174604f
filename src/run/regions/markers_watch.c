/*
 * Marks that reach PAPI or LIKWID themselves are missing from the regions. The kernel's records of
 * mappings show both ways to that: a process has lost LD_PRELOAD, as the dynamic linker maps
 * preloaded libraries first; or it maps a file that has one of those libraries linked in.
 */
#include <string.h>

#include "base/text.h"
#include "run/regions/embedded_marks.h"
#include "run/regions/markers.h"

struct preload_watch preload_watch_new(struct detach_watch *execs)
{
    struct preload_watch watch = {.execs = execs};
    clock_gettime(CLOCK_REALTIME, &watch.started);
    return watch;
}

static bool is_library(const char *path, const char *stem)
{
    const char *name = basename(path);
    return strncmp(name, stem, strlen(stem)) == 0 && name[strlen(stem)] == '.';
}

static bool is_papi_or_likwid(const char *path)
{
    return is_library(path, "libpapi") || is_library(path, "liblikwid");
}

/* The queue gives one address for each path. Gives NULL without memory. */
static struct watched_file *file_at(struct preload_watch *watch, const char *path)
{
    struct arena *arena = &watch->execs->arena;
    struct watched_file *file = id_map_find(&watch->files_by_path, (uintptr_t)path);
    if (file)
        return file;
    file = NEW(arena, struct watched_file, 1);
    if (!file || !APPEND(arena, watch->files, file) ||
        !id_map_set(arena, &watch->files_by_path, (uintptr_t)path, file))
        return NULL;
    file->path = path;
    return file;
}

/* An exec maps the program before anything else. */
static void note_mapping(struct preload_watch *watch, struct watched_process *process,
                         const char *path)
{
    const struct record_queue *queue = &watch->execs->queue;
    struct watched_file *file = file_at(watch, path);
    if (!process || !file)
        return;
    if (!process->program) {
        process->program = file;
        file->is_program = true;
    }
    process->is_preloaded |= is_library(path, MARKERS_LIBRARY);
    if (!is_papi_or_likwid(path))
        return;
    process->program->loads_shared_marks = true;
    if (!process->is_preloaded && !queue->lost_mmaps && !queue->lost_tasks && !watch->bare_program)
        watch->bare_program = process->program->path;
}

static struct watched_process *find_process(const struct preload_watch *watch, uint32_t pid)
{
    return FIND(process, watch->processes, process->pid == pid);
}

void preload_watch_note(struct preload_watch *watch, const struct sideband_record *record)
{
    struct watched_process *process = find_process(watch, record->pid);
    const bool is_fork = record->kind == RECORD_FORK && record->pid != record->parent.pid;
    const struct watched_process *parent = is_fork ? find_process(watch, record->parent.pid) : NULL;
    if (record->kind == RECORD_EXEC || parent) {
        struct watched_process fresh = parent ? *parent : (struct watched_process){0};
        fresh.pid = record->pid;
        if (process)
            *process = fresh;
        else
            APPEND(&watch->execs->arena, watch->processes, fresh);
    } else if (record->kind == RECORD_MMAP) {
        note_mapping(watch, process, record->path);
    } else if (record->kind == RECORD_EXIT && record->tid == record->pid && process) {
        watch->processes.count--;
        *process = watch->processes.items[watch->processes.count];
    }
}

/* A program that was written during the run may not be the one that ran. */
static enum embedded_marks search(const struct preload_watch *watch, struct arena *arena,
                                  const struct watched_file *file, file_stamp_list *cleared)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return MARKS_UNKNOWN;
    const struct file_stamp stamp = file_stamp_of(&status);
    if (FIND(known, *cleared, file_stamps_match(known, &stamp)))
        return MARKS_ABSENT;
    const enum embedded_marks marks = embedded_marks_in(file->path);
    if (marks != MARKS_ABSENT)
        return marks;
    if (time_is_later(stamp.changed, watch->started))
        return MARKS_UNKNOWN;
    APPEND(arena, *cleared, stamp);
    return MARKS_ABSENT;
}

/* Returns why the file may have marks that were not counted, or NULL. */
static const char *doubt_about(const struct preload_watch *watch, struct arena *arena,
                               const struct watched_file *file, file_stamp_list *cleared)
{
    if (*file->path != '/' || is_papi_or_likwid(file->path))
        return NULL;
    switch (search(watch, arena, file, cleared)) {
    case MARKS_EMBEDDED:
        return arena_printf(arena,
                            "'%s' has PAPI or LIKWID statically linked in, so LD_PRELOAD can't "
                            "replace its marks: " RELINK_ADVICE,
                            basename(file->path));
    case MARKS_UNKNOWN:
        /* Generated code has no file, and a program that loads either library does not embed it. */
        if (!file->is_program || file->loads_shared_marks)
            return NULL;
        return arena_printf(arena,
                            "the program '%s' can't be read or was written during the run, so it "
                            "may have had PAPI or LIKWID statically linked in. Build it "
                            "beforehand and keep it, or run ctrstat inside its container",
                            file->path);
    case MARKS_ABSENT:
        break;
    }
    return NULL;
}

struct count_status preload_watch_status(const struct preload_watch *watch, struct arena *arena,
                                         file_stamp_list *cleared)
{
    const char *doubt = NULL;
    if (watch->bare_program)
        doubt = arena_printf(arena,
                             "'%s' loaded libpapi or liblikwid after losing LD_PRELOAD, so its "
                             "marks were not counted. Pass the variable on, or put ctrstat "
                             "--markers after the launcher",
                             basename(watch->bare_program));
    EACH (file, watch->files)
        doubt = doubt ? doubt : doubt_about(watch, arena, *file, cleared);
    if (!doubt && watch->execs->queue.lost_mmaps)
        doubt = "the kernel dropped records of the command's mappings, which would show a program "
                "whose marks LD_PRELOAD can't replace";
    if (!doubt)
        return (struct count_status){0};
    return status_new(STATUS_PARTIAL, arena_printf(arena, "calls may be missing: %s", doubt));
}
