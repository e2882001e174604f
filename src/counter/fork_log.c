#include "counter/fork_log.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/count.h"
#include "counter/ring_buffer.h"
#include "sys/perf.h"
#include "sys/process.h"

enum { MOST_THREADS = 32, RING_PAGES = 4, RECORD_WAIT_NS = 100 * NS_PER_MS };

static size_t ring_bytes(void)
{
    return RING_PAGES * (size_t)getpagesize();
}

/* An event that is not inherited can have a ring without being bound to a CPU. */
struct fork_log fork_log_open(struct arena *arena, pid_t pid)
{
    struct fork_log log = {0};
    union perf_attr attr = sys_perf_dummy();
    attr.fields.task = 1;
    const id_list tids = process_threads(arena, pid);
    for (size_t i = 0; i < MIN(tids.count, MOST_THREADS); i++) {
        const int fd = sys_perf_open(&attr, tids.items[i], -1, -1);
        if (fd < 0)
            continue;
        struct perf_event_mmap_page *ring = sys_perf_map(fd, ring_bytes(), true);
        sys_perf_close(fd);
        if (ring && !APPEND(arena, log.rings, ring))
            ring_unmap(&ring, ring_bytes());
    }
    return log;
}

static bool has_fork_of(const struct fork_log *log, pid_t child)
{
    struct {
        struct perf_event_header header;
        uint32_t pid;
    } record;
    EACH (ring, log->rings)
        for (struct ring_reader reader = ring_read_from(*ring, 0);
             ring_next(&reader, &record, sizeof record);)
            if (record.header.type == PERF_RECORD_FORK && record.pid == (uint32_t)child)
                return true;
    return false;
}

/* procfs lists a child a moment before the kernel records its fork. */
bool fork_log_has_all(const struct fork_log *log, const id_list *children)
{
    const uint64_t deadline = sys_now_ns() + RECORD_WAIT_NS;
    EACH (child, *children) {
        while (!has_fork_of(log, *child)) {
            if (sys_now_ns() >= deadline)
                return false;
            usleep(100);
        }
    }
    return true;
}

void fork_log_close(struct fork_log *log)
{
    EACH (ring, log->rings)
        ring_unmap(ring, ring_bytes());
}
