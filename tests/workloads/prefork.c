/*
 * A pre-forking server to attach to, whose processes wait for SIGUSR1 to the master and then store
 * to one variable.
 *
 *   prefork still|growing|guarded|deserted|adopting WORKERS
 *
 * Once its workers exist, it prints the variable's address. The Kth is named wK and stores K times,
 * and w1 has a child, named helper, that stores 100 times. At the signal the master forks a process
 * that stores 1,000 times; when all are done it prints how many stores there were, and exits.
 *
 *   growing    until the signal, the master and w1 keep forking processes, of which every other one
 *              exits at once and the rest will store once
 *   guarded    w1 is not dumpable, so only root may count it
 *   deserted   the master exits at the signal, and the others store only then
 *   adopting   the master is a subreaper. At SIGUSR2 it forks a process that will store once, and
 *              at SIGUSR2 to w2 it gets an orphan that will too
 */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_GROWTH = 400, HELPER_STORES = 100, LATE_STORES = 1000 };

static volatile uint64_t watched __attribute__((aligned(64))) = 1;
static atomic_long *stores;
static int gate[2], ready[2]; /* pipes, which signal by being closed */
static const char *mode;

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static void await_close(int fd)
{
    char byte;
    if (read(fd, &byte, 1) != 0)
        errx(1, "a pipe was not closed");
}

/* Returns 1 in the child. */
static int is_new_child(void)
{
    const pid_t pid = fork();
    if (pid < 0)
        err(1, "fork");
    if (pid == 0 && gate[1] >= 0) {
        close(gate[1]);
        gate[1] = -1;
    }
    return pid == 0;
}

static void reap_all(void)
{
    while (wait(NULL) > 0)
        ;
}

static _Noreturn void serve(long times)
{
    await_close(gate[0]);
    for (long i = 0; i < times; i++)
        watched = (uint64_t)i;
    *stores += times;
    reap_all();
    _exit(0);
}

static void grow(void)
{
    static int forks;
    if (forks < MOST_GROWTH && (++forks, is_new_child())) {
        if (forks % 2)
            _exit(0);
        serve(1);
    }
    waitpid(-1, NULL, WNOHANG);
}

static void leave_orphan(void)
{
    sigset_t order;
    sigemptyset(&order);
    sigaddset(&order, SIGUSR2);
    sigwaitinfo(&order, NULL);
    if (!is_new_child())
        return;
    if (is_new_child())
        serve(1);
    _exit(0);
}

static _Noreturn void work(long number)
{
    char name[16];
    if (number == 1 && is_new_child()) {
        prctl(PR_SET_NAME, "helper");
        close(ready[1]);
        serve(HELPER_STORES);
    }
    (void)snprintf(name, sizeof name, "w%d", (int)number);
    prctl(PR_SET_NAME, name);
    if (number == 1 && is("guarded"))
        prctl(PR_SET_DUMPABLE, 0);
    close(ready[1]);
    while (number == 1 && is("growing") && !poll(&(struct pollfd){.fd = gate[0]}, 1, 2))
        grow();
    if (number == 2 && is("adopting"))
        leave_orphan();
    serve(number);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: prefork still|growing|guarded|deserted|adopting WORKERS");
    mode = argv[1];
    sigset_t orders;
    sigemptyset(&orders);
    sigaddset(&orders, SIGUSR1);
    sigaddset(&orders, SIGUSR2);
    sigprocmask(SIG_BLOCK, &orders, NULL);
    if (is("adopting"))
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    stores = mmap(NULL, sizeof *stores, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (stores == MAP_FAILED || pipe(gate) != 0 || pipe(ready) != 0)
        err(1, "cannot set up");
    for (long i = 1; i <= strtol(argv[2], NULL, 10); i++)
        if (is_new_child())
            work(i);
    close(ready[1]);
    await_close(ready[0]);
    printf("%p\n", (const void *)&watched);
    (void)fflush(stdout);

    const struct timespec pause = {is("growing") ? 0 : 3600, 2000000};
    for (int signal; (signal = sigtimedwait(&orders, NULL, &pause)) != SIGUSR1;) {
        if (is("growing"))
            grow();
        if (signal == SIGUSR2 && is_new_child())
            serve(1);
    }
    if (is("deserted"))
        return 0;
    if (is_new_child())
        serve(LATE_STORES);
    close(gate[1]);
    reap_all();
    printf("%ld\n", (long)*stores);
    return 0;
}
