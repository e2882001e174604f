/*
 * A process to attach to, whose threads wait for SIGUSR1 and then store to one variable.
 *
 *   crowd still|growing|churning|relay|leaderless THREADS
 *
 * Once its THREADS threads exist beside the first, it prints the variable's address. The Kth is
 * named wK and stores K times. At the signal, one thread starts another that stores 1,000 times;
 * when all are done it prints how many stores there were, and exits. Until the signal:
 *
 *   growing     it starts a thread every millisecond, each of which will store once
 *   churning    it starts threads that end at once, as fast as it can
 *   relay       a thread starts its successor and ends, over and over; the last stores once
 *   leaderless  the first thread has exited
 *
 * SIGUSR2 lets w1 alone store and end.
 */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_GROWTH = 3000, LATE_STORES = 1000, STACK = 128 * 1024 };

static volatile uint64_t watched __attribute__((aligned(64))) = 1;
static atomic_long stores;
static atomic_bool is_released;
static sem_t named, gate, first_gate, done;
static const char *mode;
static long threads;

static void start(void *(*body)(void *), long argument)
{
    pthread_t thread;
    pthread_attr_t attr;
    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, STACK);
    pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (pthread_create(&thread, &attr, body, (void *)argument) != 0)
        errx(1, "cannot start a thread");
}

static void *store(void *times)
{
    for (long i = 0; i < (long)times; i++)
        watched = (uint64_t)i;
    stores += (long)times;
    sem_post(&done);
    return NULL;
}

static void *wait_and_store(void *times)
{
    sem_wait(&gate);
    return store(times);
}

static void *worker(void *number)
{
    char name[16];
    (void)snprintf(name, sizeof name, "w%d", (int)(long)number);
    prctl(PR_SET_NAME, name);
    sem_post(&named);
    sem_wait((long)number == 1 ? &first_gate : &gate);
    return store(number);
}

static void *pass(void *unused)
{
    sem_post(&named);
    return unused;
}

static void *relay(void *times)
{
    if (is_released)
        return store(times);
    start(relay, (long)times);
    return NULL;
}

static sigset_t orders(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGUSR2);
    return set;
}

/* Returns how many threads it has started that will store. */
static long await_release(void)
{
    const sigset_t set = orders();
    const int grows = strcmp(mode, "growing") == 0;
    const int churns = strcmp(mode, "churning") == 0;
    const struct timespec pause = {grows || churns ? 0 : 3600, grows ? 1000000 : 0};
    long grown = 0;
    for (int order; (order = sigtimedwait(&set, NULL, &pause)) != SIGUSR1;) {
        if (order == SIGUSR2) {
            sem_post(&first_gate);
        } else if (grows && grown < MOST_GROWTH) {
            start(wait_and_store, 1);
            grown++;
        } else if (churns) {
            start(pass, 0);
            sem_wait(&named);
        }
    }
    return grown;
}

static void *conduct(void *unused)
{
    (void)unused;
    const int relays = strcmp(mode, "relay") == 0;
    if (relays)
        start(relay, 1);
    printf("%p\n", (const void *)&watched);
    (void)fflush(stdout);
    const long waiting = threads + await_release();
    is_released = 1;
    start(store, LATE_STORES);
    sem_post(&first_gate);
    for (long i = 0; i < waiting; i++)
        sem_post(&gate);
    for (long i = 0; i < waiting + relays + 1; i++)
        sem_wait(&done);
    printf("%ld\n", (long)stores);
    exit(0);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: crowd still|growing|churning|relay|leaderless THREADS");
    mode = argv[1];
    threads = strtol(argv[2], NULL, 10);
    const sigset_t set = orders();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    sem_init(&named, 0, 0);
    sem_init(&gate, 0, 0);
    sem_init(&first_gate, 0, 0);
    sem_init(&done, 0, 0);
    for (long i = 1; i <= threads; i++)
        start(worker, i);
    for (long i = 1; i <= threads; i++)
        sem_wait(&named);
    if (strcmp(mode, "leaderless") != 0)
        conduct(NULL);
    start(conduct, 0);
    pthread_exit(NULL);
}
