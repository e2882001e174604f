/*
 * One pair of marks around an OpenMP loop, which touches 8,000 new pages.
 *
 *     cc -O2 -fopenmp openmp.c $(pkg-config --cflags --libs ctrstat)
 *     ctrstat --regions=process -e page-faults,mem:touched:w ./a.out
 */
#include <ctrstat.h>
#include <stdio.h>

enum { PAGES = 8000, PAGE_SIZE = 4096 };

static volatile char memory[PAGES][PAGE_SIZE] __attribute__((aligned(PAGE_SIZE)));
long touched;

int main(void)
{
    ctr_region_begin("touch");
#pragma omp parallel for
    for (int page = 0; page < PAGES; page++) {
        memory[page][0] = 1;
#pragma omp atomic
        touched++;
    }
    ctr_region_end("touch");
    printf("%ld pages\n", touched);
    return 0;
}
