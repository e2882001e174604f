/*
 * An MPI and OpenMP program whose work is badly shared: rank 2 has four times the others' pages.
 *
 *     mpicc -O2 -fopenmp mpi.c $(pkg-config --cflags --libs ctrstat)
 *     mpirun -n 4 ctrstat --regions=process --quiet --save 'run.%r.json' -e page-faults ./a.out
 *     ctrreport merge run.*.json
 */
#include <ctrstat.h>
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 2, MOST_PAGES = 8000, PAGE_SIZE = 4096 };

static volatile char memory[STEPS][MOST_PAGES][PAGE_SIZE] __attribute__((aligned(PAGE_SIZE)));

static void solve(int step, int pages)
{
    ctr_region_begin("solve");
#pragma omp parallel for
    for (int page = 0; page < pages; page++)
        memory[step][page][0] = 1;
    ctr_region_end("solve");
}

static int exchange(int pages)
{
    int total = 0;
    ctr_region_begin("exchange");
    MPI_Allreduce(&pages, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    ctr_region_end("exchange");
    return total;
}

int main(int argc, char **argv)
{
    int provided, rank, total = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int pages = rank == 2 ? MOST_PAGES : MOST_PAGES / 4;

    for (int step = 0; step < STEPS; step++) {
        ctr_region_begin("step");
        solve(step, pages);
        total += exchange(pages);
        ctr_region_end("step");
    }

    if (rank == 0)
        printf("%d pages\n", total);
    MPI_Finalize();
    return 0;
}
