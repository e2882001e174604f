/*
 * Runs named commands side by side, and holds their time and peak memory to targets.
 *
 * Usage: compare [-n ROUNDS] [-w WARMUPS] -c 'NAME=COMMAND'... [-t TARGET]...
 *
 * COMMAND is split into words as a shell would, and then run without one. A TARGET bounds a ratio
 * of medians, as in 'time ours / theirs <= 1.25' or 'memory theirs / ours >= 4', or one median in
 * milliseconds or KiB, as in 'time ours <= 50'. 'cpu' is user and system time. Exits 1 if a target
 * is missed, and 2 on an error.
 */
#include "config.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wordexp.h>

enum { EXIT_MISSED = 1, EXIT_ERROR = 2 };
enum { MAX_COMMANDS = 16, MAX_TARGETS = 32, MAX_ROUNDS = 100000, MAX_MEMORY_ROUNDS = 21 };

enum measure { TIME, MEMORY, CPU, MEASURES };

static const char *const measure_names[MEASURES] = {"time", "memory", "cpu"};

struct command {
    const char *name;
    wordexp_t words;
    double *samples[MEASURES]; /* milliseconds; KiB; milliseconds */
};

struct target {
    const char *text;
    enum measure measure;
    const struct command *subject;
    const struct command *peer; /* NULL when the bound is not on a ratio */
    bool at_most;
    double bound;
};

struct benchmark {
    struct command commands[MAX_COMMANDS];
    size_t command_count;
    struct target targets[MAX_TARGETS];
    size_t target_count;
    size_t rounds[MEASURES];
    size_t warmups;
    int null_fd;
};

static size_t parse_count(const char *text, size_t least)
{
    char *end;
    const unsigned long count = strtoul(text, &end, 10);
    if (end == text || *end != '\0' || count < least || count > MAX_ROUNDS)
        errx(EXIT_ERROR, "'%s' is not a number from %zu to %d", text, least, MAX_ROUNDS);
    return count;
}

static void add_command(struct benchmark *bench, char *text)
{
    if (bench->command_count == MAX_COMMANDS)
        errx(EXIT_ERROR, "more than %d commands", MAX_COMMANDS);
    struct command *command = &bench->commands[bench->command_count++];
    command->name = strsep(&text, "=");
    if (!text || wordexp(text, &command->words, WRDE_NOCMD | WRDE_UNDEF) != 0 ||
        command->words.we_wordc == 0)
        errx(EXIT_ERROR, "'%s' needs '=' and a command with no shell operator", command->name);
}

static const struct command *find_command(const struct benchmark *bench, const char *name)
{
    for (size_t i = 0; i < bench->command_count; i++)
        if (strcmp(bench->commands[i].name, name) == 0)
            return &bench->commands[i];
    errx(EXIT_ERROR, "a target names '%s', which no earlier -c does", name);
}

static void add_target(struct benchmark *bench, const char *text)
{
    if (bench->target_count == MAX_TARGETS)
        errx(EXIT_ERROR, "more than %d targets", MAX_TARGETS);
    char measure[16], subject[64], peer[64], sign[2], bound[32];
    const bool ratio = sscanf(text, "%15s %63[^ /] / %63[^ <>] %1[<>]=%31s", measure, subject, peer,
                              sign, bound) == 5;
    if (!ratio && sscanf(text, "%15s %63[^ <>] %1[<>]=%31s", measure, subject, sign, bound) != 4)
        errx(EXIT_ERROR, "'%s' is not like 'time ours / theirs <= 1.25'", text);

    char *end;
    struct target *target = &bench->targets[bench->target_count++];
    *target = (struct target){
        .text = text,
        .measure = strcmp(measure, measure_names[TIME]) == 0  ? TIME
                   : strcmp(measure, measure_names[CPU]) == 0 ? CPU
                                                              : MEMORY,
        .subject = find_command(bench, subject),
        .peer = ratio ? find_command(bench, peer) : NULL,
        .at_most = sign[0] == '<',
        .bound = strtod(bound, &end),
    };
    if (*end != '\0' || strcmp(measure, measure_names[target->measure]) != 0)
        errx(EXIT_ERROR, "'%s' must begin with time, cpu or memory, and end with a number", text);
}

/* A command that failed has measured nothing. */
static struct rusage reap(const struct command *command, pid_t pid)
{
    int status;
    struct rusage usage;
    if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
        err(EXIT_ERROR, "%s", command->name);
    if (status != 0)
        errx(EXIT_ERROR, "%s failed; run it alone to see why", command->name);
    return usage;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* posix_spawn is the cheapest start, and any cost common to all pulls the ratios towards 1. */
static void sample_times(const struct command *command, int null_fd, size_t round)
{
    char *const *argv = command->words.we_wordv;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_adddup2(&actions, null_fd, fd);

    pid_t pid;
    const double start = now_ms();
    errno = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
    if (errno != 0)
        err(EXIT_ERROR, "%s", argv[0]);
    const struct rusage usage = reap(command, pid);
    command->samples[TIME][round] = now_ms() - start;
    command->samples[CPU][round] = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
                                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
    posix_spawn_file_actions_destroy(&actions);
}

/*
 * ru_maxrss includes the address space that a process had before its exec. After posix_spawn that
 * is all of this program's; after fork it is only the few pages that this program has written.
 */
static void sample_memory(const struct command *command, int null_fd, size_t round)
{
    const pid_t pid = fork();
    if (pid == 0) {
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            dup2(null_fd, fd);
        execvp(command->words.we_wordv[0], command->words.we_wordv);
        _exit(127);
    }
    command->samples[MEMORY][round] = (double)reap(command, pid).ru_maxrss;
}

static int compare_samples(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/*
 * Fills the samples of MEMORY, or of TIME and CPU. Each round runs every command once, in a new
 * order, so that none always finds the caches as the same neighbour left them.
 */
static void run_rounds(struct benchmark *bench, enum measure measure)
{
    const size_t rounds = bench->rounds[measure], count = bench->command_count;
    const size_t warmups = measure == TIME ? bench->warmups : 0;
    unsigned short seed[3] = {1, 2, 3};
    struct command *order[MAX_COMMANDS];
    for (size_t i = 0; i < count; i++)
        order[i] = &bench->commands[i];
    for (size_t round = 0; round < warmups + rounds; round++) {
        for (size_t left = count; left > 0; left--) {
            const size_t pick = (size_t)nrand48(seed) % left;
            struct command *command = order[pick];
            order[pick] = order[left - 1];
            order[left - 1] = command;
            (measure == TIME ? sample_times : sample_memory)(command, bench->null_fd,
                                                             round < warmups ? 0 : round - warmups);
        }
    }
}

static void take_samples(struct benchmark *bench)
{
    const struct command *end = bench->commands + bench->command_count;
    for (struct command *command = bench->commands; command < end; command++)
        for (enum measure measure = 0; measure < MEASURES; measure++)
            if (!(command->samples[measure] = calloc(bench->rounds[measure], sizeof(double))))
                err(EXIT_ERROR, "calloc");
    run_rounds(bench, TIME);
    run_rounds(bench, MEMORY);
    for (struct command *command = bench->commands; command < end; command++)
        for (enum measure measure = 0; measure < MEASURES; measure++)
            qsort(command->samples[measure], bench->rounds[measure], sizeof(double),
                  compare_samples);
}

static double percentile(const struct benchmark *bench, const struct command *command,
                         enum measure measure, size_t percent)
{
    return command->samples[measure][bench->rounds[measure] * percent / 100];
}

static void print_samples(const struct benchmark *bench)
{
    printf("  %-16s %10s %10s %10s %10s %10s\n", "", "median ms", "least ms", "90% ms", "CPU ms",
           "peak KiB");
    for (size_t i = 0; i < bench->command_count; i++) {
        const struct command *command = &bench->commands[i];
        printf("  %-16s %10.3f %10.3f %10.3f %10.3f %10.0f\n", command->name,
               percentile(bench, command, TIME, 50), percentile(bench, command, TIME, 0),
               percentile(bench, command, TIME, 90), percentile(bench, command, CPU, 50),
               percentile(bench, command, MEMORY, 50));
    }
    putchar('\n');
}

static bool judge(const struct benchmark *bench, const struct target *target)
{
    double value = percentile(bench, target->subject, target->measure, 50);
    if (target->peer)
        value /= percentile(bench, target->peer, target->measure, 50);
    const bool met = target->at_most ? value <= target->bound : value >= target->bound;
    printf("  %-38s %10.3f  %s\n", target->text, value, met ? "met" : "MISSED");
    return met;
}

int main(int argc, char **argv)
{
    static struct benchmark bench = {.rounds[TIME] = 500, .warmups = 20};
    for (int option; (option = getopt(argc, argv, "n:w:c:t:")) != -1;) {
        if (option == 'n')
            bench.rounds[TIME] = parse_count(optarg, 1);
        else if (option == 'w')
            bench.warmups = parse_count(optarg, 0);
        else if (option == 'c')
            add_command(&bench, optarg);
        else if (option == 't')
            add_target(&bench, optarg);
        else
            return EXIT_ERROR;
    }
    if (bench.command_count == 0 || optind < argc)
        errx(EXIT_ERROR,
             "usage: compare [-n ROUNDS] [-w WARMUPS] -c NAME=COMMAND... [-t TARGET]...");
    bench.rounds[CPU] = bench.rounds[TIME];
    bench.rounds[MEMORY] =
        bench.rounds[TIME] < MAX_MEMORY_ROUNDS ? bench.rounds[TIME] : MAX_MEMORY_ROUNDS;
    bench.null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (bench.null_fd < 0)
        err(EXIT_ERROR, "/dev/null");

    take_samples(&bench);
    print_samples(&bench);
    bool all_met = true;
    for (size_t i = 0; i < bench.target_count; i++)
        all_met = judge(&bench, &bench.targets[i]) && all_met;
    return all_met ? EXIT_SUCCESS : EXIT_MISSED;
}
