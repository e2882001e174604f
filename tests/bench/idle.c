/* The cost of a region in a program that ctrstat is not running. Exits 1 on a missed target. */
#include "config.h"

#include <stdio.h>
#include <time.h>

#include "ctrstat.h"

enum { ROUNDS = 20, REGIONS = 5000000 };

static double cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void)
{
    double least = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = cpu_ns();
        for (int i = 0; i < REGIONS; i++) {
            ctr_region_begin("idle");
            ctr_region_end("idle");
        }
        const double each = (cpu_ns() - start) / REGIONS;
        least = round == 0 || each < least ? each : least;
    }
    printf("A region outside ctrstat, through the shared library\n\n  time < 5 ns  %.2f  %s\n",
           least, least < 5 ? "met" : "MISSED");
    return least >= 5;
}
