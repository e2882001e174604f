#include "counter/exec_detach.h"

#include <unistd.h>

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
