#!/usr/bin/env bats
# shellcheck disable=SC2016 # The ranks' shells expand these.
# ctrstat under a launcher: ranks and file names.

load helper
load mpi

@test "four Open MPI ranks give a merged report with exact totals" {
    need watchpoints
    local_mpi
    exits 0 "${via[@]}" mpirun -n 4 ctrstat --quiet --save 'run.%h.%r.json' -e "$(watchpoint)" \
        sh -c 'exec work writes $((100 * (OMPI_COMM_WORLD_RANK + 1)))'
    exits 0 ctrreport merge --json -o report.json run."$(uname -n)".{0,1,2,3}.json
    keep report.json
    check '.counts[0] | .value == 1000 and .status == "counted" and .scope == {}' \
        '.counts[0].over_ranks | [.n, .min, .mean, .max, .max_at.rank] == [4, 100, 250, 400, 3]' \
        '[.runs[] | [.scope.rank, .counts[0].value]] == [[0, 100], [1, 200], [2, 300], [3, 400]]' \
        '.launch.size == 4' '.launch.job | length > 0' '.warnings == []'
}

# launched NAME LAUNCH VARIABLE=VALUE...
launched() {
    exits 0 env "${@:3}" ctrstat --quiet -e faults --save '%j.%r' true
    same "$(jq -c '.launch | del(.start_fraction_ns, .replaced_age_ms, .parent_start_ticks, .parent_pid, .pid)' "$1")" "$2"
    keep "$1"
}

@test "each launcher's variables give the rank, the size and the job" {
    need user
    launched 77.3 '{"rank":3,"size":8,"job":"77","step":"2"}' \
        SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=8 SLURM_NTASKS=64 SLURM_JOB_ID=77 SLURM_STEP_ID=2
    launched 78.5 '{"rank":5,"size":6,"job":"78","step":"n"}' SLURM_PROCID=1 SLURM_NTASKS=2 \
        SLURM_JOB_ID=78 OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=6 PMIX_NAMESPACE=n
    launched 9.1 '{"rank":1,"size":2,"job":"9","step":"9"}' 'PMI_RANK= 1 ' PMI_SIZE=2 PMI_JOBID=9
    launched a_b.2 '{"rank":2,"job":"a/b","step":"a/b"}' PMIX_RANK=2 PMIX_NAMESPACE=a/b
    launched 4.6 '{"rank":6,"size":8,"job":"4"}' MV2_COMM_WORLD_RANK=6 MV2_COMM_WORLD_SIZE=8 SLURM_JOB_ID=4
    launched ab.7 '{"rank":7,"job":"ab","step":"ab"}' PALS_RANKID=7 PALS_LOCAL_RANKID=3 PALS_APID=ab
    launched f1.2 '{"rank":2,"size":4,"job":"f1","step":"f1"}' FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4 FLUX_JOB_ID=f1
    count -e faults true
    check 'has("launch") | not'
}

@test "a name takes the host, the pid and a percent sign, and nothing unknown" {
    need user
    exits 0 ctrstat -e faults -o '%h-%p-%%r' sh -c 'echo $PPID'
    says faults "$(uname -n)-$(<out)-%r"
    refused '%r needs a rank' -o 'run.%r'
    refused '%j needs a job' --save 'run.%j'
    refused 'write %% for a percent sign' -o '100%'
    via=(env PMI_RANK=first)
    refused '%r needs a rank' -o 'run.%r'
}

@test "a name that ranks would share is refused" {
    need user
    via=(env OMPI_COMM_WORLD_RANK=7 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_SIZE=4)
    for name in run 'run.%h' 'run.%p' 'run.%%r'; do
        refused 'other ranks would write the same file' -o "$name"
    done
    refused 'put %r in the name' --save run
    for name in 'run.%r' 'run.%h.%p' run.007 /dev/null -; do
        table -e faults -o "$name" true
    done
    table -e faults --append -o run true
    says 'true, rank 7' run
    via=(env SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_NUM_NODES=2)
    refused 'same file' -o run
    table -e faults -o 'run.%h' true
    via=(env SLURM_PROCID=0 SLURM_NTASKS=64) # A batch script runs alone.
    table -e faults -o run true
}
