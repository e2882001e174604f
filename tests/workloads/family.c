/*
 * Trees of tasks in which each has a count of its own.
 *
 *   family children N BASE    child K of N, named cK, writes K % BASE times to one variable and
 *                             K / BASE times to another; up to eight run at once
 *   family threads N          thread K of N, named tK, writes K times to the first variable
 *   family named NAME N       takes that name, and writes N times
 *   family heir N             writes N times in a second thread, which then execs "named heir N"
 *   family twins              two children with one pid write 1 and 2 times; needs CAP_SYS_ADMIN
 *   family address            prints the two variables' addresses
 */
#include <err.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AT_ONCE = 8 };

/* Has a value so that it is not in .bss, whose start is cleared by a write during loading. */
static volatile uint64_t variables[2] __attribute__((aligned(64))) = {1};

static void write_to(int variable, long times)
{
    for (long i = 0; i < times; i++)
        variables[variable] = (uint64_t)i;
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void take_name(char letter, long index)
{
    char name[24];
    (void)snprintf(name, sizeof name, "%c%ld", letter, index);
    prctl(PR_SET_NAME, name);
}

static void children(long count, long base)
{
    for (long k = 1; k <= count; k++) {
        if (k > AT_ONCE)
            wait(NULL);
        const pid_t child = fork();
        if (child < 0)
            err(1, "fork");
        if (child == 0) {
            take_name('c', k);
            write_to(0, k % base);
            write_to(1, k / base);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
}

static void *thread(void *index)
{
    take_name('t', *(const long *)index);
    write_to(0, *(const long *)index);
    return NULL;
}

static void *heir(void *times)
{
    write_to(0, number(times));
    execl("/proc/self/exe", "family", "named", "heir", (const char *)times, NULL);
    err(1, "exec");
}

static void run_thread(void *(*function)(void *), void *argument)
{
    pthread_t id;
    if (pthread_create(&id, NULL, function, argument) != 0)
        errx(1, "cannot start a thread");
    pthread_join(id, NULL);
}

static void twins(void)
{
    pid_t pid = 0;
    for (long k = 1; k <= 2; k++) {
        const struct clone_args args = {
            .exit_signal = SIGCHLD, .set_tid = pid ? (uintptr_t)&pid : 0, .set_tid_size = pid != 0};
        pid = (pid_t)syscall(SYS_clone3, &args, sizeof args);
        if (pid < 0)
            err(1, "clone3");
        if (pid == 0) {
            write_to(0, k);
            _exit(0);
        }
        wait(NULL);
    }
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    if (argc == 4 && strcmp(kind, "children") == 0 && number(argv[3]) > 0) {
        children(number(argv[2]), number(argv[3]));
    } else if (argc == 3 && strcmp(kind, "threads") == 0) {
        for (long k = 1; k <= number(argv[2]); k++)
            run_thread(thread, &k);
    } else if (argc == 4 && strcmp(kind, "named") == 0) {
        prctl(PR_SET_NAME, argv[2]);
        write_to(0, number(argv[3]));
    } else if (argc == 3 && strcmp(kind, "heir") == 0) {
        run_thread(heir, argv[2]);
    } else if (strcmp(kind, "twins") == 0) {
        twins();
    } else if (strcmp(kind, "address") == 0) {
        printf("%p %p\n", (void *)&variables[0], (void *)&variables[1]);
    } else {
        errx(2, "usage: see the head of family.c");
    }
    return 0;
}
