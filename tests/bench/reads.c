/*
 * The cost of ctr_read() by system call, beside a bare read() of a like group of counters.
 *
 * Usage: reads [ROUNDS]. Exits 1 if the target is missed.
 */
#include "config.h"

#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "ctrstat.h"

enum { EVENTS = 4, READS = 1000, MOST_ROUNDS = 10000 };

static const char names[] = "page-faults:u,minor-faults:u,major-faults:u,alignment-faults:u";
static const uint64_t configs[EVENTS] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN,
                                         PERF_COUNT_SW_PAGE_FAULTS_MAJ,
                                         PERF_COUNT_SW_ALIGNMENT_FAULTS};

static int open_group(void)
{
    int leader = -1;
    for (size_t i = 0; i < EVENTS; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = configs[i],
                                       .exclude_kernel = 1,
                                       .read_format = PERF_FORMAT_GROUP |
                                                      PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                      PERF_FORMAT_TOTAL_TIME_RUNNING};
        const long fd = syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
        if (fd < 0)
            err(2, "perf_event_open");
        leader = i ? leader : (int)fd;
    }
    return leader;
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}

int main(int argc, char **argv)
{
    static double bare[MOST_ROUNDS];
    static double ours[MOST_ROUNDS];
    const size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 500;
    const int group = open_group();
    ctr_set *set = NULL;
    if (rounds < 1 || rounds > MOST_ROUNDS)
        errx(2, "ROUNDS is from 1 to %d", MOST_ROUNDS);
    if (ctr_create(&set, NULL) < 0 || ctr_add(set, names) != EVENTS || ctr_start(set) < 0)
        errx(2, "%s", ctr_error());
    for (size_t round = 0; round < rounds; round++) {
        uint64_t words[3 + EVENTS];
        struct ctr_value values[EVENTS];
        const double start = now_ns();
        for (int i = 0; i < READS; i++)
            if (read(group, words, sizeof words) != sizeof words)
                err(2, "read");
        const double middle = now_ns();
        for (int i = 0; i < READS; i++)
            if (ctr_read(set, values, EVENTS) != EVENTS)
                errx(2, "%s", ctr_error());
        ours[round] = (now_ns() - middle) / READS;
        bare[round] = (middle - start) / READS;
    }
    const double ratio = median(ours, rounds) / median(bare, rounds);
    printf("Reading %d counters by system call\n\n  read      %6.1f ns\n  ctr_read  %6.1f ns\n\n"
           "  time ctr_read / read <= 1.1  %.3f  %s\n",
           EVENTS, median(bare, rounds), median(ours, rounds), ratio,
           ratio <= 1.1 ? "met" : "MISSED");
    ctr_destroy(set);
    return ratio > 1.1;
}
