/* careless COMMAND [ARG...]: runs the command as a child whose resource usage is discarded. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: careless COMMAND [ARG...]");
    (void)signal(SIGCHLD, SIG_IGN);
    const pid_t child = fork();
    if (child < 0)
        err(1, "fork");
    if (child == 0) {
        (void)signal(SIGCHLD, SIG_DFL);
        execvp(argv[1], argv + 1);
        err(127, "%s", argv[1]);
    }
    /* With SIGCHLD ignored, this fails once the last child has ended. */
    wait(NULL);
    return EXIT_SUCCESS;
}
