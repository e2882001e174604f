/*
 * The least that a ticking counter can do: each millisecond, one group read for each CPU and one
 * write. It is the floor that the cost of -I is measured against.
 *
 * Usage: timer MILLISECONDS
 */
#include "config.h"

#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

static const uint64_t events[] = {PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES,
                                  PERF_COUNT_SW_CPU_MIGRATIONS, PERF_COUNT_SW_PAGE_FAULTS};
static const char *const names[] = {"cpu-clock", "context-switches", "cpu-migrations",
                                    "page-faults"};

enum { EVENTS = sizeof events / sizeof events[0], MAX_CPUS = 8192 };

static int open_group(int cpu)
{
    int leader = -1;
    for (size_t i = 0; i < EVENTS; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = events[i],
                                       .read_format = PERF_FORMAT_GROUP};
        const long fd = syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);
        if (fd < 0)
            err(1, "perf_event_open on CPU %d", cpu);
        leader = i ? leader : (int)fd;
    }
    return leader;
}

int main(int argc, char **argv)
{
    static int leaders[MAX_CPUS];
    if (argc != 2)
        errx(2, "usage: timer MILLISECONDS");
    const int cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    for (int cpu = 0; cpu < cpus; cpu++)
        leaders[cpu] = open_group(cpu);
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL);
    for (uint64_t time = 0, passed; time < strtoull(argv[1], NULL, 10); time += passed) {
        if (read(timer, &passed, sizeof passed) != sizeof passed)
            err(1, "timer");
        for (int cpu = 0; cpu < cpus; cpu++) {
            uint64_t words[1 + EVENTS];
            if (read(leaders[cpu], words, sizeof words) != sizeof words)
                err(1, "read");
            for (size_t i = 0; i < EVENTS; i++)
                printf("%" PRIu64 " CPU%d %" PRIu64 " %s\n", time, cpu, words[1 + i], names[i]);
        }
        if (fflush(stdout) != 0)
            err(1, "write");
    }
    return 0;
}
