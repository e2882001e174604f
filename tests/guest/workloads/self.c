/*
 * Uses libctrstat on a guest's PMU, and prints what it finds as lines of NAME VALUE.
 *
 * Usage: self costs | self reads | self paths | self hop | self count [kernel|software] EVENTS... |
 * self box BOX CPU EVENTS PROGRAM | self inherit EVENTS PROGRAM | self overflow EVENTS INDEX PERIOD
 * [blocked] | self realtime PROGRAM [ARG...]
 */
#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctrstat.h"

enum { MOST_VALUES = 32, TIMES = 1000 };

static ctr_set *started(const char *events, struct ctr_options options)
{
    ctr_set *set = NULL;
    options.size = sizeof options;
    if (ctr_create(&set, &options) < 0 || ctr_add(set, events) < 0 || ctr_start(set) < 0)
        errx(1, "%s", ctr_error());
    return set;
}

static __attribute__((noinline)) void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        __asm__ volatile("");
}

/* The least that a set of instructions sees from one of its reads to the next: one whole read. */
static void time_reads(const char *name, unsigned flags)
{
    ctr_set *set = started("instructions", (struct ctr_options){.flags = flags});
    struct ctr_value first;
    struct ctr_value second;
    int64_t least = INT64_MAX;
    for (int i = 0; i < TIMES; i++) {
        ctr_read(set, &first, 1);
        ctr_read(set, &second, 1);
        least = second.count - first.count < least ? second.count - first.count : least;
    }
    printf("%s_cost %" PRId64 "\n%s_in_user_space %d\n", name, least, name,
           ctr_read_path(set) == CTR_PATH_USER);
    ctr_destroy(set);
}

/* How much more a longer loop counts, on every counter. */
static void compare_paths(void)
{
    static const char events[] = "cycles,instructions,r8,r8,r8,r8,r8";
    ctr_set *set = started(events, (struct ctr_options){.domain = CTR_USER});
    struct ctr_value values[3][MOST_VALUES];
    struct ctr_value stopped[MOST_VALUES];
    int count = 0;
    for (long i = 0; i < 3; i++) {
        spin(1000 + 1000000 * (i / 2));
        count = ctr_read(set, values[i], MOST_VALUES);
    }
    printf("all_in_user_space %d\n", ctr_read_path(set) == CTR_PATH_USER);
    ctr_stop(set, stopped, MOST_VALUES);
    for (int i = 1; i < count; i++)
        printf("more_%d %" PRId64 "\nafter_stop_%d %" PRId64 "\n", i,
               values[2][i].count - 2 * values[1][i].count + values[0][i].count, i,
               stopped[i].count - values[2][i].count);
    ctr_destroy(set);
}

/*
 * How much more a longer loop counts by one way of reading. Intel gives the first two events fixed
 * counters, and the third a general one.
 */
static void count_loop(const char *name, unsigned flags)
{
    ctr_set *set = started("cycles,instructions,instructions",
                           (struct ctr_options){.domain = CTR_USER, .flags = flags});
    struct ctr_value values[4][MOST_VALUES];
    int count = 0;
    for (long i = 0; i < 4; i++) {
        spin(1000 + 1000000 * (i / 3));
        count = ctr_read(set, values[i], MOST_VALUES);
    }
    printf("%s_in_user_space %d\n", name, ctr_read_path(set) == CTR_PATH_USER);
    for (int i = 0; i < count; i++)
        printf("%s_%d %" PRId64 "\n", name, i,
               values[3][i].count - 2 * values[2][i].count + values[1][i].count);

    /* A stopped set is read by system call, which must go on from the last read. */
    ctr_read(set, values[0], MOST_VALUES);
    ctr_stop(set, values[1], MOST_VALUES);
    printf("stopped_less_%s %" PRId64 "\n", name, values[1][1].count - values[0][1].count);
    ctr_destroy(set);
}

static void move_to_cpu(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0)
        err(1, "cannot move to CPU %d", cpu);
}

static volatile int calls;

static void count_call(const struct ctr_overflow *overflow)
{
    (void)overflow;
    calls++;
}

/* Runs the same loop on CPUs 0 and 1 in turn, under a set that is read and one that overflows. */
static void hop(void)
{
    const struct ctr_options options = {.domain = CTR_USER};
    ctr_set *set = started("instructions", options);
    struct ctr_value value;
    for (int i = 0; i < 4; i++) {
        move_to_cpu(i % 2);
        spin(1000000);
        ctr_read(set, &value, 1);
        printf("count_%d %" PRId64 "\nstatus_%d %d\nin_user_space_%d %d\n", i, value.count, i,
               value.status, i, ctr_read_path(set) == CTR_PATH_USER);
    }
    ctr_stop(set, NULL, 0);
    if (ctr_on_overflow(set, 0, 1000000, CTR_INTERRUPT, count_call, NULL) < 0 || ctr_start(set) < 0)
        errx(1, "%s", ctr_error());
    for (int i = 0; i < 4; i++) {
        move_to_cpu(i % 2);
        spin(875000);
    }
    const int calls_while_running = calls;
    ctr_stop(set, &value, 1);
    printf("overflowed %" PRId64 "\ncalls_while_running %d\ncalls %d\n", value.count,
           calls_while_running, calls);
}

static void print_values(ctr_set *set, int number)
{
    struct ctr_value values[MOST_VALUES];
    const int count = ctr_stop(set, values, MOST_VALUES);
    for (int i = 0; i < count; i++)
        printf("set%d_value%d %" PRId64 "\nset%d_status%d %d\n", number, i, values[i].count, number,
               i, values[i].status);
}

static void count(int sets, char **lists, enum ctr_multiplex multiplex)
{
    ctr_set *running[MOST_VALUES];
    for (int i = 0; i < sets; i++)
        running[i] = started(lists[i], (struct ctr_options){.multiplex = multiplex, .slice_ms = 1});
    spin(multiplex ? 30000000 : 1000000);
    for (int i = 0; i < sets; i++)
        print_values(running[i], i);
}

static void count_child(const char *events, struct ctr_options options, char **command)
{
    ctr_set *set = started(events, options);
    pid_t child = 0;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0)
        errx(1, "cannot run %s", command[0]);
    waitpid(child, NULL, 0);
    print_values(set, 0);
}

static void ignore(const struct ctr_overflow *overflow)
{
    (void)overflow;
}

/* Set 0 is a long run with that period. Set 1 is the same set after a reset, with no interrupt. */
static void overflow(const char *events, size_t index, uint64_t period, bool is_blocked)
{
    ctr_set *set = started(events, (struct ctr_options){.domain = CTR_USER});
    sigset_t all;
    sigfillset(&all);
    ctr_stop(set, NULL, 0);
    if (ctr_on_overflow(set, index, period, CTR_INTERRUPT, ignore, NULL) < 0 || ctr_start(set) < 0)
        errx(1, "%s", ctr_error());
    sigprocmask(is_blocked ? SIG_BLOCK : SIG_UNBLOCK, &all, NULL);
    spin(20000000);
    print_values(set, 0);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    ctr_reset(set);
    ctr_start(set);
    print_values(set, 1);
}

int main(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "costs") == 0 || strcmp(argv[1], "reads") == 0)) {
        time_reads("default", 0);
        time_reads("syscall", CTR_SYSCALL_READS);
        if (strcmp(argv[1], "reads") == 0)
            compare_paths();
    } else if (argc == 2 && strcmp(argv[1], "paths") == 0) {
        count_loop("rdpmc", 0);
        count_loop("syscall", CTR_SYSCALL_READS);
    } else if (argc == 2 && strcmp(argv[1], "hop") == 0) {
        hop();
    } else if (argc > 2 && strcmp(argv[1], "realtime") == 0) {
        if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) == 0)
            execvp(argv[2], argv + 2);
        err(1, "cannot run %s with real-time priority", argv[2]);
    } else if (argc == 4 && strcmp(argv[1], "inherit") == 0) {
        count_child(argv[2],
                    (struct ctr_options){.flags = CTR_INHERIT, .multiplex = CTR_MULTIPLEX_KERNEL},
                    argv + 3);
    } else if (argc >= 5 && strcmp(argv[1], "overflow") == 0) {
        overflow(argv[2], strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10), argc > 5);
    } else if (argc == 6 && strcmp(argv[1], "box") == 0) {
        const int cpu = (int)strtol(argv[3], NULL, 10);
        count_child(argv[4],
                    (struct ctr_options){.scope = CTR_SCOPE_BOX, .box = argv[2], .id = cpu},
                    argv + 5);
    } else if (argc > 2 && argc < MOST_VALUES && strcmp(argv[1], "count") == 0) {
        const enum ctr_multiplex multiplex = strcmp(argv[2], "kernel") == 0 ? CTR_MULTIPLEX_KERNEL
                                             : strcmp(argv[2], "software") == 0
                                                 ? CTR_MULTIPLEX_USER
                                                 : CTR_MULTIPLEX_NONE;
        const int first = multiplex ? 3 : 2;
        count(argc - first, argv + first, multiplex);
    } else {
        errx(2, "see the head of self.c for the usage");
    }
    return 0;
}
