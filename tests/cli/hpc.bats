#!/usr/bin/env bats
# Regions in OpenMP and MPI programs, and the commands of docs/hpc.md.

load helper
load installed
load library
load mpi

EXAMPLES=$INSTALLED/share/doc/ctrstat/examples

setup_file() {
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
    need_plain_build
    build_against_library openmp -fopenmp "$EXAMPLES/openmp.c"
    counts_the_loop ./openmp
}

@test "an OpenMP loop in Fortran reads 8,000 faults and writes on 1, 2 and 8 threads" {
    need_plain_build
    need_fortran
    build_fortran openmp "$EXAMPLES/openmp.f90"
    counts_the_loop ./openmp
}

@test "four ranks of two threads merge into one tree of regions that names the slow rank" {
    need_plain_build
    need watchpoints
    local_mpi
    need mpicc
    COMPILER=mpicc build_against_library ranks -fopenmp "$SOURCE/tests/workloads/ranks.c"
    OMP_NUM_THREADS=2 exits 0 "${via[@]}" mpirun -n 4 \
        ctrstat --regions=process --quiet --save 'run.%r.json' -e mem:updates:w ./ranks
    exits 0 ctrreport merge --json -o report.json run.{0,1,2,3}.json
    keep report.json
    regions_are mem:updates:w '{step: [4, 1004], solve: [4, 1000]}'
    check '[.counts[] | .scope.region as $name | .paths[]? | [.inside, $name, .total, .self]] | sort ==
            [[[], "step", 1004, 4], [["step"], "solve", 1000, 1000]]' \
        '.counts[] | select(.scope.region == "solve") | .elapsed_over_ranks.max_at.rank == 1 and
            (.over_ranks | [.min, .max, .max_at.rank] == [100, 400, 3])' '.warnings == []'
    exits 0 ctrreport merge run.{0,1,2,3}.json
    says '^  step +4 .* 1,004 +4$' out
    says '^  `-solve +4 .* rank 1 +1,000 +1,000$' out
}

@test "the commands of the guide" {
    need_plain_build
    need kernel watchpoints
    gcc -E -x c -include papi.h /dev/null &>/dev/null || skip "PAPI's header is not installed"
    need_fortran
    need_python
    local_mpi
    need mpicc
    with_small_pages
    cp "$EXAMPLES"/* .
    awk '/^```/ { on = /sh$/; next } on' "$SOURCE/docs/hpc.md" |
        sed '/^ctrreport diff/i cp job.json base.json' >guide
    PATH=$INSTALLED/bin:${PYTHON%/*}:$PATH exits 0 "${via[@]}" sh -e guide
    says '^  `-touch +2 .* 4,0[0-3][0-9]$' python.txt
    says '^  touch +1 .* 1,00[0-9]$' papi.txt
    says '^  touch +1 .* (7,999|8,0[0-7][0-9]) +8,000$' process.txt
    says '^  touch \[1\] .* 4,0[0-3][0-9]$' thread.txt
    says 'one thread' thread.txt
    same "$(grep -Ec '^  regions [0-9]+ +10 .* 55$' threads.txt)" 4
    says '^  touch +1 .* 8,0[0-7][0-9] +[0-9]+$' pinned.txt
    says '^  solve page-faults +4,0[0-9]{2} +7,0[0-9]{2} +16,0[0-9]{2} +rank 2$' out
    says '4 ranks on 1 host' out
    says '^28000 pages$' out
    says 'within the limit' out
    says '^ctrstat_region_events_total\{region="solve",event="page-faults"\} 28[01][0-9]{2}$' job.prom
    says '^ctrstat_events_total\{app="solver",event="page-faults"\} 8[0-9]{3}$' app.prom
    says 'solve' job.html
}
