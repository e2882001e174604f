/*
 * An x86-64 program for the simulator. Usage: steps ROUNDS STEP...
 *
 * It spins for twice ROUNDS instructions at its start and after each step. A step that starts a
 * child leaves the rest to the child, and the parent spins once more when that has ended.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static long rounds;

static void spin(void)
{
    long left = rounds;
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));
}

static void on_signal(int number)
{
    (void)number;
    spin();
}

/* Does the step. rest is the command line of the steps after it. Gives a child's pid, or 0. */
static pid_t take(const char *step, char **rest)
{
    pid_t child = 0;
    if (!strcmp(step, "fork")) {
        child = fork();
    } else if (!strcmp(step, "raw-fork")) {
        child = (pid_t)syscall(SYS_fork);
    } else if (!strcmp(step, "vfork-exec")) {
        child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        if (!child) {
            spin(); /* NOLINT(clang-analyzer-unix.Vfork): shells and Python work here too */
            execv(*rest, rest);
        }
    } else if (!strcmp(step, "spawn")) {
        posix_spawn(&child, *rest, NULL, NULL, rest, environ);
    } else if (!strcmp(step, "exec")) {
        execv(*rest, rest);
    } else if (!strcmp(step, "fexec")) {
        fexecve(open(*rest, O_RDONLY), rest, environ);
    } else if (!strcmp(step, "failed-exec")) {
        execv("/no/such/program", rest);
    } else if (!strcmp(step, "failed-spawn")) {
        posix_spawn(NULL, "/no/such/program", NULL, NULL, rest, environ);
        wait(NULL);
    } else if (!strcmp(step, "raw-exec")) {
        syscall(SYS_execve, *rest, rest, environ);
    } else if (!strcmp(step, "signal")) {
        signal(SIGUSR1, on_signal);
        raise(SIGUSR1);
    } else if (!strcmp(step, "zero")) {
        CALLGRIND_ZERO_STATS;
    } else if (!strcmp(step, "stop")) {
        CALLGRIND_STOP_INSTRUMENTATION;
#ifdef TOGGLES
    } else if (!strcmp(step, "toggle")) {
        CALLGRIND_TOGGLE_COLLECT;
#endif
    } else {
        abort();
    }
    return child;
}

int main(int argc, char **argv)
{
    rounds = strtol(argv[1], NULL, 10);
    bool is_parent = false;
    spin();
    for (int i = 2; i < argc && !is_parent; i++) {
        const char *step = argv[i];
        argv[i] = argv[i - 1];
        argv[i - 1] = argv[i - 2];
        is_parent = take(step, argv + i - 1) > 0;
        if (is_parent)
            wait(NULL);
        spin();
    }
    return 0;
}
