#!/usr/bin/env bats
# Regions in OpenMP and MPI programs, and the commands of docs/hpc.md.

load helper
load installed
load library
load mpi

EXAMPLES=$INSTALLED/share/doc/ctrstat/examples

setup_file() {
    need_plain_build
    install_all
    use_install
}

# The examples take a fault for each 4 KiB, so transparent huge pages are turned off for them.
with_small_pages() {
    need "$PYTHON"
    (($(getconf PAGESIZE) == 4096)) || skip "needs pages of 4 KiB"
    via+=("$PYTHON" -Sc 'import ctypes, os, sys
PR_SET_THP_DISABLE = 41
assert ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_long, (1, 0, 0, 0))) == 0
os.execvp(sys.argv[1], sys.argv[1:])')
}

# counts_the_loop PROGRAM
counts_the_loop() {
    need user watchpoints
    with_small_pages
    for threads in 1 2 8; do
        OMP_NUM_THREADS=$threads count --regions=process -e page-faults,mem:touched:w "$1"
        regions_are mem:touched:w '{touch: [1, 8000]}'
        check '.counts[] | select(.event == "page-faults" and .scope.region == "touch") |
            .status == "counted" and .value >= 7920 and .value <= 8080' '.warnings == []'
    done
}

@test "an OpenMP loop in C reads 8,000 faults and writes on 1, 2 and 8 threads" {
    build_against_library openmp -fopenmp "$EXAMPLES/openmp.c"
    counts_the_loop ./openmp
}

@test "an OpenMP loop in Fortran reads 8,000 faults and writes on 1, 2 and 8 threads" {
    need_fortran
    build_fortran openmp "$EXAMPLES/openmp.f90"
    counts_the_loop ./openmp
}
