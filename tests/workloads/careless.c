/*
 * careless ignore|nocldwait [COMMAND [ARG...]]
 *
 * Runs the command as a child whose resource usage is discarded, as SIGCHLD is ignored or has
 * SA_NOCLDWAIT. It first takes CARELESS_HIDDEN_FAULTS page faults (500) that no counter sees, so
 * that the resource usage has more than the counters in spite of the loss. After the child it
 * sleeps for CARELESS_PAUSE_MS.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void populate_pages(void)
{
    const char *faults = getenv("CARELESS_HIDDEN_FAULTS");
    const size_t bytes = (faults ? strtoul(faults, NULL, 10) : 500) * (size_t)sysconf(_SC_PAGESIZE);
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0 ||
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
             0) == MAP_FAILED)
        err(1, "cannot populate pages");
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: careless ignore|nocldwait [COMMAND [ARG...]]");
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    const struct sigaction no_wait = {.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT};
    sigaction(SIGCHLD, strcmp(argv[1], "ignore") == 0 ? &ignore : &no_wait, NULL);
    populate_pages();
    if (argc == 2)
        return EXIT_SUCCESS;
    const pid_t child = fork();
    if (child < 0)
        err(1, "fork");
    if (child == 0) {
        (void)signal(SIGCHLD, SIG_DFL);
        execvp(argv[2], argv + 2);
        err(127, "%s", argv[2]);
    }
    /* This fails once the last child has ended. */
    wait(NULL);
    const char *pause_ms = getenv("CARELESS_PAUSE_MS");
    if (pause_ms)
        usleep((useconds_t)strtoul(pause_ms, NULL, 10) * 1000);
    return EXIT_SUCCESS;
}
