/*
 * Four threads mark their work as regions.
 *
 *     cc -pthread regions.c $(pkg-config --cflags --libs ctrstat)
 *     ctrstat --regions -e instructions,page-faults ./a.out
 */
#include <ctrstat.h>
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, STEPS = 10 };

static long updates;

static void *work(void *unused)
{
    ctr_region_begin("thread");
    for (int step = 1; step <= STEPS; step++) {
        ctr_region_begin("step");
        for (int i = 0; i < step; i++)
            __atomic_fetch_add(&updates, 1, __ATOMIC_RELAXED);
        ctr_region_end("step");
    }
    if (ctr_region_end("thread") < 0)
        (void)fprintf(stderr, "%s\n", ctr_error());
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%ld updates\n", updates);
    return 0;
}
