/*
 * Reports each INT, TERM, HUP and QUIT that it receives, a line each, to show doubled or lost ones.
 *
 * The first line, "PID PARENT", says that it is ready. It exits 42 at the second kind of signal.
 */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    static const char *const names[] = {
        [SIGINT] = "INT", [SIGTERM] = "TERM", [SIGHUP] = "HUP", [SIGQUIT] = "QUIT"};
    sigset_t wanted;
    sigemptyset(&wanted);
    for (int number = 1; number < (int)(sizeof names / sizeof *names); number++)
        if (names[number])
            sigaddset(&wanted, number);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    alarm(60); /* A failed test leaves no process behind. */
    dprintf(STDOUT_FILENO, "%d %d\n", getpid(), getppid());

    for (int first = 0, number; sigwait(&wanted, &number) == 0; first = number) {
        dprintf(STDOUT_FILENO, "%s\n", names[number]);
        if (first != 0 && number != first)
            return 42;
    }
    return 1;
}
