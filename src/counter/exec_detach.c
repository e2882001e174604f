#include "counter/exec_detach.h"

#include <string.h>
#include <unistd.h>

#include "counter/ring_buffer.h"

/*
 * An ordinary exec writes a COMM record and then an MMAP for the new program's code. One that
 * detaches counters writes the COMM and then an EXIT. Only the newest records matter, so the
 * ring is written backwards and overwritten, and needs no attention while the target runs.
 */
void exec_watch_open(struct exec_watch *watch, pid_t pid)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.comm = attr.fields.comm_exec = attr.fields.mmap = 1;
    attr.fields.write_backward = 1;
    const int fd = sys_perf_open(&attr, pid, -1, -1);
    if (fd < 0)
        return;
    watch->ring = sys_perf_map(fd, (size_t)getpagesize(), false);
    sys_perf_close(fd);
}

bool exec_watch_saw_detach(const struct exec_watch *watch, char program[COMM_SIZE])
{
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        char comm[COMM_SIZE];
    } record = {0};
    if (!watch->ring)
        return false;
    struct ring_reader reader = ring_read_backward(watch->ring);
    if (!ring_next(&reader, &record, sizeof record) || record.header.type != PERF_RECORD_EXIT ||
        !ring_next(&reader, &record, sizeof record))
        return false;
    memcpy(program, record.comm, COMM_SIZE);
    program[COMM_SIZE - 1] = '\0';
    return record.header.type == PERF_RECORD_COMM &&
           (record.header.misc & PERF_RECORD_MISC_COMM_EXEC);
}

void exec_watch_close(struct exec_watch *watch)
{
    ring_unmap(&watch->ring, (size_t)getpagesize());
}

struct count_status exec_detach_status(struct arena *arena, const char *program)
{
    return status_new(
        STATUS_PARTIAL,
        arena_printf(arena,
                     "a lower bound: the kernel stopped counting at the exec of '%s', as it "
                     "does for a setuid, setgid or unreadable (execute-only) program. Count "
                     "a plain copy of it, or use -a",
                     program));
}
