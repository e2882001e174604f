#include "run/peak_rss.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/environment.h"

static char *const *copy_vector(struct arena *arena, char *const *vector)
{
    string_list words = {0};
    for (char *const *word = vector; word && *word; word++)
        APPEND(arena, words, arena_copy(arena, *word));
    return vector ? environment_for_exec(arena, words) : NULL;
}

struct workload peak_rss_shrink_launcher(const struct workload *workload)
{
    struct arena kept = {0}; /* until the exec */
    struct workload copy = *workload;
    copy.file = arena_copy(&kept, workload->file);
    copy.argv = copy_vector(&kept, workload->argv);
    copy.environment = copy_vector(&kept, workload->environment);
    if (kept.failed)
        return *workload;
    arena_free(copy.arena);
    malloc_trim(0);
    return copy;
}

/* The code and constants of the loaded objects, as many as there is room for. */
struct segments {
    struct {
        uintptr_t start;
        size_t length;
    } items[64];
    size_t count;
};

static int add_segments(struct dl_phdr_info *object, size_t size, void *context)
{
    struct segments *segments = context;
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum && segments->count < LENGTH(segments->items); i++) {
        const ElfW(Phdr) header = object->dlpi_phdr[i];
        if (header.p_type != PT_LOAD || header.p_flags & PF_W)
            continue;
        const uintptr_t start = object->dlpi_addr + header.p_vaddr;
        const size_t offset = start % (size_t)getpagesize();
        segments->items[segments->count].start = start - offset;
        segments->items[segments->count++].length = header.p_memsz + offset;
    }
    return 0;
}

/*
 * Each function that runs after the pages are dropped brings back the 64 KiB around it, so all goes
 * through syscall(). If a step fails, the launcher's peak is only higher.
 */
void peak_rss_exec(const char *path, char *const *argv, char *const *environment)
{
    struct segments segments = {0};
    const char reset_peak = '5';
    const int clear_refs = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    dl_iterate_phdr(add_segments, &segments);
    EACH (segment, segments)
        syscall(SYS_madvise, segment->start, segment->length, MADV_DONTNEED);
    syscall(SYS_write, clear_refs, &reset_peak, sizeof reset_peak);
    syscall(SYS_execve, path, argv, environment);
}

struct count_status peak_rss_status(const struct workload *workload)
{
    if (workload->max_rss > workload->launcher_rss)
        return (struct count_status){0};
    return status_new(STATUS_NOT_COUNTED,
                      arena_printf(workload->arena,
                                   "at most %" PRIu64 " KiB, which is too little to tell from the "
                                   "process before its exec",
                                   workload->launcher_rss / 1024));
}
