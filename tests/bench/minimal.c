/*
 * The least that a counting launcher can do: open, spawn, wait, read, print. It is the floor that
 * ctrstat's own cost is measured against.
 *
 * Usage: minimal software|cycles COMMAND [ARG...]
 */
#include "config.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const uint64_t software_events[] = {
    PERF_COUNT_SW_TASK_CLOCK,
    PERF_COUNT_SW_CONTEXT_SWITCHES,
    PERF_COUNT_SW_CPU_MIGRATIONS,
    PERF_COUNT_SW_PAGE_FAULTS,
};

enum { MAX_EVENTS = sizeof software_events / sizeof software_events[0] };

/* Opens on this process a counter that starts at its child's exec. */
static int open_counter(uint32_t type, uint64_t config)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = type,
        .config = config,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
    };
    long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 && errno == EACCES) {
        attr.exclude_kernel = 1;
        fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    }
    return (int)fd;
}

int main(int argc, char **argv)
{
    if (argc < 3 || (strcmp(argv[1], "software") != 0 && strcmp(argv[1], "cycles") != 0))
        errx(2, "usage: minimal software|cycles COMMAND [ARG...]");

    int fds[MAX_EVENTS];
    size_t count = 0;
    if (strcmp(argv[1], "cycles") == 0) {
        /* Without a PMU ctrstat counts a stand-in, so the floor has one counter either way. */
        const int fd = open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
        fds[count++] = fd >= 0 ? fd : open_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    } else {
        for (; count < MAX_EVENTS; count++)
            fds[count] = open_counter(PERF_TYPE_SOFTWARE, software_events[count]);
    }
    if (fds[count - 1] < 0)
        err(1, "perf_event_open");

    pid_t pid;
    int status;
    errno = posix_spawnp(&pid, argv[2], NULL, NULL, argv + 2, environ);
    if (errno != 0 || waitpid(pid, &status, 0) < 0)
        err(1, "%s", argv[2]);

    for (size_t i = 0; i < count; i++) {
        uint64_t value;
        if (read(fds[i], &value, sizeof value) != sizeof value)
            err(1, "read");
        printf("%" PRIu64 "\n", value);
    }
    return status != 0;
}
