/*
 * Usage: unpreempted COMMAND [ARG...]
 *
 * Runs a command under SCHED_FIFO, so that each task that it starts runs until it blocks. Linux
 * gives a user-mode top-down group another task's slots if its own task is switched out before it
 * has reached user mode, and a slow emulator makes that common.
 */
#include <err.h>
#include <sched.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "needs a command");
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) != 0)
        err(1, "sched_setscheduler");
    execvp(argv[1], argv + 1);
    err(1, "%s", argv[1]);
}
