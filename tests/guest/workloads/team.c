/*
 * One thread marks regions around the work of a team, for ctrstat --regions=process.
 *
 *   pool    threads that were there before each spin TURNS turns, of three instructions
 *   born    as many threads start, spin as long and end
 *   pulse   on x86, the uncore is pulsed twice; it is also pulsed once outside any region
 *   timed   ROUNDS empty regions, while the pool sleeps
 *
 * Usage: team THREADS TURNS, where THREADS includes the main thread
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

#include "../plugin/planted.h"
#include "ctrstat.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { MOST_THREADS = 64, ROUNDS = 20 };

static long threads, turns;
static pthread_barrier_t barrier;

static __attribute__((noinline)) void *spin(void *unused)
{
    for (long i = 0, last = turns; i < last; i++)
        __asm__ volatile("");
    return unused;
}

static void spin_together(void)
{
    pthread_barrier_wait(&barrier);
    spin(NULL);
    pthread_barrier_wait(&barrier);
}

static _Noreturn void *serve(void *unused)
{
    (void)unused;
    for (;;)
        spin_together();
}

static void start(pthread_t *team, void *(*function)(void *))
{
    for (long i = 1; i < threads; i++)
        if (pthread_create(&team[i], NULL, function, NULL) != 0)
            errx(1, "cannot start a thread");
}

static void pulse(void)
{
#ifdef __x86_64__
    unsigned words[4];
    __cpuid(PULSE_ONCE, words[0], words[1], words[2], words[3]);
#endif
}

int main(int argc, char **argv)
{
    threads = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (threads < 1 || threads > MOST_THREADS)
        errx(2, "usage: team THREADS TURNS");
    turns = strtol(argv[2], NULL, 10);
    pthread_t team[MOST_THREADS] = {0};
    pthread_barrier_init(&barrier, NULL, (unsigned)threads);
    start(team, serve);
    spin_together();

    int failed = ctr_region_begin("pool");
    spin_together();
    failed |= ctr_region_end("pool");

    failed |= ctr_region_begin("born");
    start(team, spin);
    spin(NULL);
    for (long i = 1; i < threads; i++)
        pthread_join(team[i], NULL);
    failed |= ctr_region_end("born");

    pulse();
    failed |= ctr_region_begin("pulse");
    pulse();
    spin_together();
    pulse();
    failed |= ctr_region_end("pulse");

    for (int round = 0; round < 5; round++) {
        failed |= ctr_region_begin("timed");
        for (int i = 0; i < ROUNDS; i++) {
            failed |= ctr_region_begin("empty");
            failed |= ctr_region_end("empty");
        }
        failed |= ctr_region_end("timed");
    }
    return failed != 0;
}
