/*
 * An MPI program whose rank R writes to "updates" 100 * (R + 1) times in the region "solve", from
 * all its OpenMP threads. Rank 1 is the slowest under any load: barriers make it enter the region
 * before the other ranks do, and leave it after they have.
 */
#include <ctrstat.h>
#include <mpi.h>
#include <stdbool.h>

long updates;

static void barrier_if(bool is_wanted)
{
    if (is_wanted)
        MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool is_slow = rank == 1;

    ctr_region_begin("step");
    barrier_if(!is_slow);
    ctr_region_begin("solve");
    barrier_if(is_slow);
#pragma omp parallel for
    for (int i = 0; i < 100 * (rank + 1); i++) {
#pragma omp atomic
        updates++;
    }
    barrier_if(is_slow);
    ctr_region_end("solve");
    barrier_if(!is_slow);
    updates = 0;
    ctr_region_end("step");

    MPI_Finalize();
    return 0;
}
