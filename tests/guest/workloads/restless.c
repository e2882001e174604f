/*
 * The main thread marks many short regions, each with a name of its own, while other threads run
 * without pause and move between CPUs 0 and 1. So their counters advance during each read.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "ctrstat.h"

enum { THREADS = 3, REGIONS = 100, TURNS = 300000, PAUSE_US = 2000 };

static void spin(void)
{
    for (long i = 0; i < TURNS; i++)
        __asm__ volatile("");
}

static _Noreturn void *hop(void *unused)
{
    (void)unused;
    for (size_t cpu = 0;; cpu = !cpu) {
        cpu_set_t mask;
        CPU_ZERO(&mask);
        CPU_SET(cpu, &mask);
        if (sched_setaffinity(0, sizeof mask, &mask) != 0)
            err(1, "cannot move to CPU %zu", cpu);
        spin();
    }
}

int main(void)
{
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread = 0;
        if (pthread_create(&thread, NULL, hop, NULL) != 0)
            errx(1, "cannot start a thread");
    }
    int failed = 0;
    for (int i = 0; i < REGIONS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "step%d", i);
        failed |= ctr_region_begin(name);
        usleep(PAUSE_US);
        failed |= ctr_region_end(name);
    }
    return failed != 0;
}
