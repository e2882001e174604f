#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq expands these.
# ctrreport merge, on reports with chosen numbers.

load helper

# ranks COUNT [FILTER]: writes 0.json and on, two ranks to a host. Rank $r counts 100 * ($r + 1).
ranks() {
    rm -f ./?.json
    jq -nc --argjson size "$1" '
        def row($event; $value): {event: $event, scope: {}, domain: ["user"], status: "counted",
            value: $value, raw: $value, unit: "", enabled_ns: 10, running_ns: 10};
        range($size) as $r | {format: "ctrstat", version: 1, command: ["./app"], labels: {},
            started: "2026-01-31T12:00:00Z", machine: {host: "n\($r / 2 | floor)", kernel: "6", cpu: "c"},
            launch: {rank: $r, size: $size, job: "1"}, counts: [row("a"; 100 * ($r + 1))], metrics: [],
            runs: [{elapsed_ns: (1e9 * ($r + 1)), exit: {code: 0}, counts: []}], warnings: []} | '"${2:-.}" |
        awk '{ print > (NR - 1 ".json") }'
}

merged() {
    (($# > 0)) || set -- ./?.json
    exits 0 ctrreport merge --json -o report.json "$@"
    keep report.json
}

@test "totals, spread and the slowest, whatever the order of the files" {
    ranks 4 '.counts += [row("a"; 9007199254740001 + 2 * $r)] | .labels = {all: "x", own: "\($r)"}'
    merged
    says '"value": 36028797018960016,' report.json
    check '.counts[0] | .value == 1000 and .status == "counted"' '.labels == {all: "x"}' \
        '.counts[0].over_ranks | [.min, .mean, .max, .min_at.rank] == [100, 250, 400, 0]' \
        '.slowest == {host: "n1", rank: 3}' '.runs[2].counts[0] | .value == 300 and .scope.rank == 2'
    ctrreport merge --json {2,0,3,1}.json | diff - report.json
    for format in --format={table,json,csv,gnuplot,markdown,html,prometheus} -j --table; do
        diff <(ctrreport merge "$format" ./?.json) <(ctrreport show "$format" report.json)
    done
    exits 0 ctrreport merge ./?.json
    says '4 ranks on 2 hosts' out
    says 'a +100 +250$' out # The second event's figures are so long that the table is folded.
    says 'a +400 +rank 3' out
    says 'slowest is rank 3 on n1: 4.000000 s, 60.0% above' out
}

@test "sockets and whole CPUs are taken once for each host" {
    ranks 4 '.counts += [row("uncore"; 10 + $r) | .socket_wide = true]'
    merged
    check 'value("a") == 1000' 'row("uncore") | .value == 24 and .over_ranks.n == 2' \
        'row("uncore") | .status == "counted" and (.note | mentions("once for each host"))'
    ranks 4 '.cpus = "0-3"'
    merged
    check 'value("a") == 600'
    ranks 4 '.cpus = "\($r)"'
    merged
    check 'row("a") | .value == 1000 and .status == "counted"'
    ranks 2 '.cpus = "\($r)-\($r + 1)"'
    merged
    check 'row("a") | .value == 200 and .status == "partial"'
    ranks 2 '.cpus = "\($r)-\($r + 1)" | .counts = [row("a"; 5) | .scope.cpu = ($r, $r + 1)]'
    merged
    check 'row("a") | .value == 15 and .status == "counted"'
    ranks 2 '.cpus = "0" | .started = "2026-01-31T1\($r):00:00Z"'
    merged
    check 'row("a").status == "partial"'
}

@test "a host is not counted twice when its reports are split in different ways, or count tasks" {
    ranks 2 '.cpus = "0-1" | if $r == 1 then .counts = [row("a"; 5) | .scope.cpu = (0, 1)] else . end'
    merged
    check 'row("a") | .value == 10 and .status == "counted"'
    ranks 2 '.counts[0].socket_wide = true | if $r == 0 then .counts[0].scope.socket = 0 else . end'
    merged
    check 'row("a") | .value == 200 and .status == "counted"'
    ranks 2 '.cpus = "0-\($r + 1)" | if $r == 0 then .counts[0].scope.cpu = 0 else . end'
    merged
    check 'row("a") | .value == 200 and .status == "partial"'
    ranks 4 'if $r == 0 then .cpus = "0" else . end'
    merged
    check 'row("a") | .value == 800 and .status == "partial"'
}

@test "a total is partial where a rank lacks the region's event, or --cutoff may have hidden a part" {
    ranks 2 '.counts += [row("b"; 1) | select($r == 0)]
        | .counts += [.counts[] | .scope.region = "r" | .calls = 1]'
    merged
    check '[.counts[].status] == ["counted", "counted", "partial", "partial"]'
    ctrstat --quiet --save cut.json --cutoff 1e18 -e duration_time true
    local -r cut=".hidden = $(jq .hidden cut.json)"
    ranks 2 "$cut"' | .counts += [(row("a"; 7) | .scope.region = ("both", "only\($r)") | .calls = 1),
        (row("b"; 7) | .scope.cpu = $r)]'
    merged
    check '[.counts[].status] == ["counted", "counted", "partial", "partial", "partial"]' '.hidden == 1'
}

@test "ranks that left out their children are named, unless all did" {
    ranks 3 'if $r == 1 then .no_inherit = true else . end'
    merged
    check '.no_inherit' '.warnings == ["-i left out threads and children in rank 1"]'
    ranks 3 '.no_inherit = true'
    merged
    check '.no_inherit' '.warnings == []'
}

@test "a name with two formulas has no total, unless the CPUs differ" {
    ranks 2 '.counts[0].formula = ["2*x", "2 * X"][$r]'
    merged
    check 'value("a") == 300'
    ranks 2 '.counts[0].formula = "\($r + 2) * x"'
    merged
    check 'row("a").status == "not-counted"'
    ranks 2 '.counts[0].formula = "\($r + 2) * x" | .machine.cpu = "\($r)"'
    merged
    check 'value("a") == 300'
}

@test "live ranks that count one CPU give that CPU's time once" {
    need system
    for rank in 0 1; do
        PMI_RANK=$rank PMI_SIZE=2 ctrstat --quiet --save %r.json -a -e cpu-clock,duration_time true
    done
    merged
    check '.counts[0].value == (.runs | max_by(.elapsed_ns).counts[0].value)' '.counts[1].averaged'
}

@test "ratios and metrics are never summed" {
    ranks 2 '.counts += [row("f"; 3 + $r) | .formula = "a/b" | .ratio = true]
        | .metrics = [(row("m"; 1 + $r) | .name = "m" | del(.event)),
            {name: "ipc", scope: {}, status: "counted", value: [1, 4][$r], unit: "", row: 0}]'
    merged
    check 'value("f") == 3.5' '[.metrics[] | [.name, .value]] == [["m", 1.5], ["ipc", 2]]' \
        '.runs[1].metrics[1].value == 4'
}

@test "whether a formula is summed follows from what it does, and not from how it is spelt" {
    need user watchpoints
    for rank in 0 1; do
        PMI_RANK=$rank PMI_SIZE=2 ctrstat --quiet --save %r.json --define "w=[$(watchpoint)]" \
            --define 'half=-w/-(1+1)' --define 'inverse=1000/w' --define 'nested=2*inverse' \
            --define 'square=w*w' --define 'least=min(w,1000)' work writes $((100 + 300 * rank))
    done
    merged
    check 'value("w") == 500' 'value("half") == 250' 'value("inverse") == 6.25' \
        'value("nested") == 12.5' 'value("square") == 85000' 'value("least") == 250'
}

@test "the imbalance of sweeps is the mean of the machines' own" {
    ranks 2 '.metrics = [row("imbalance(a)"; 0) | .name = .event | del(.event)
        | (.scope.socket = (0, 1)), .value = 30 + 20 * $r]'
    merged
    check '[.metrics[] | [.name, .value]] == [["imbalance(a)", 40]]'
}

@test "regions are added by name, with their calls" {
    ranks 2 '.counts += [row("a"; 7) | .scope.region = ("both", "only\($r)") | .calls = 2
        | .per_call = {n: 2, min: (3 - $r), mean: 3.5, max: (4 + $r), stddev: 1}] + [row("b"; 1)]'
    merged
    check '[.counts[] | [.scope.region, .value, .calls]] == [[null, 300, null], ["both", 14, 4],
        ["only0", 7, 2], ["only1", 7, 2], [null, 2, null]]' '.warnings == []' \
        '.counts[1].per_call | [.n, .min, .mean, .max] == [4, 2, 3.5, 5]'
    exits 0 ctrreport show report.json
    says only1 out
}

@test "the weakest status wins, and says whose it is" {
    ranks 3 '.counts += [row("b"; 1), row("c"; 1), row("d"; 1), row("e"; 1)] | if $r == 1 then
        .counts[0] += {status: "scaled", reason: "turns"} | .counts[1] += {status: "denied", reason: "no"}
        | .counts[2].domain += ["kernel"] | .counts[3] += {status: "simulated", reason: "s"}
        | del(.counts[4]) else . end'
    merged
    check '[.counts[] | [.status, .value]] == [["scaled", 600], ["denied", null], ["partial", 3],
        ["not-counted", null], ["partial", 2]]' 'row("a").reason == "rank 1: turns"'
    says "event lists differ: 'e' is not in rank 1"
}

@test "missing, duplicate and failed ranks and other jobs are reported, and a gate does not pass" {
    ranks 8
    merged
    mv report.json base
    exits 0 ctrreport diff --limit a=+1% base base
    merged {1,2,5}.json
    says 'ranks 0, 3-4, 6-7 are missing'
    check 'row("a") | .value == 1100 and .status == "partial"'
    exits 2 ctrreport diff --limit a=+1% base report.json

    jq '.started = "2026-01-31T11:00:00Z" | .counts[0].value = 1' 3.json >earlier
    jq '.launch.job = "0"' earlier >stale
    merged earlier stale ./?.json
    says 'duplicate reports of rank 3: the latest is used, and not earlier'
    says 'not of the latest job, 1: stale'
    check 'value("a") == 3600'
    ranks 2 '.launch.step = "1"'
    jq '.launch.step = "0"' 0.json >stale
    merged stale 0.json 1.json
    says 'not of the latest job step, 1\.1: stale'

    ranks 8 '.counts[0].value *= 1.02'
    merged
    exits 1 ctrreport diff --limit a=+1% base report.json
    ranks 8 'if $r == 2 then .runs[0].exit = {signal: 11} | .command = ["./other"] else . end'
    merged
    says 'command failed in rank 2'
    says 'another program .* rank 2'
    exits 2 ctrreport diff --limit a=+1% base report.json
    exits 0 ctrreport show report.json
    says 'signal 11 .* in rank 2 on n1' out
}

@test "a dead rank is not filled from an older run, and other arguments are named" {
    local -r older='if $r == 2 then .started = "2026-01-31T11:59:55Z" else . end'
    for launch in 'del(.launch.job)' . 'del(.launch.size)'; do
        ranks 3 "$launch | $older"
        merged
        says 'ended before the latest began: \./2\.json'
        says 'rank 2 is missing'
        check 'row("a") | .value == 300 and .status == "partial"'
    done
    ranks 3 ".launch.step = \"0\" | $older"
    merged
    check 'row("a") | .value == 600 and .status == "counted"'
    ranks 3 '.launch.step = "0" | if $r == 0 then .started = "2026-01-31T11:00:00Z" else . end'
    merged
    check 'row("a") | .value == 500 and .status == "partial"'
    ranks 3 '.started = "2026-01-31T12:00:0\([0, 1, 3][$r])Z" | .command += ["\($r % 2)"]'
    merged
    check 'row("a") | .value == 600 and .status == "counted"' \
        '.warnings == ["the command had other arguments than those named in rank 1"]'
}

@test "runs with no id are told apart by what they replace, however soon one follows another" {
    need user
    # No rank ends until all have begun.
    job() {
        local rank
        rm -f ./*.begun
        for rank; do
            PMI_RANK=$rank PMI_SIZE=3 ctrstat --quiet --save "$name" -e page-faults:u sh -c \
                'touch $PMI_RANK.begun; until [ "$(ls ./*.begun | wc -l)" = "$0" ]; do :; done; sleep 0.05' $# 3>&- &
        done
        wait
    }
    for name in %r.json %r.%p.json; do
        rm -f ./*.json
        job 0 1 2
        job 0 1 2
        merged ./[0-2].*json
        check '.counts[0].status == "counted"' '.runs | length == 3'
        job 0 1
        merged ./[0-2].*json
        says 'ended before the latest began: \./2\.'
        check '.counts[0].status == "partial"' '[.runs[].scope.rank] == [0, 1]'
    done
    keep 0.*json
}

@test "ranks with no id that run one after another are told apart by their order" {
    need user
    job() {
        local rank
        for rank; do
            PMI_RANK=$rank PMI_SIZE=4 ctrstat --quiet --save "$name" -e page-faults:u true
        done
    }
    has_ranks() {
        merged ./[0-3].*json
        check "[.runs[].scope.rank] == $1" ".counts[0].status == \"$2\""
    }
    for name in %r.json %r.%p.json; do
        rm -f ./*.json
        job 0 1 2 3
        job 0 1
        has_ranks '[0, 1]' partial
        says 'before a lower rank was run again: \./2\..*, \./3\..*PMI_JOBID'
        job 0 1 2 3
        has_ranks '[0, 1, 2, 3]' counted
        job 0 1 2
        has_ranks '[0, 1, 2]' partial
        job 0 1 2 3
        job 0 2 3
        has_ranks '[0, 2, 3]' partial
        job 0 1 2 3
        job 1 2 3
        has_ranks '[1, 2, 3]' partial
    done
    keep "$(find . -name '0.*json' -print -quit)"
}

@test "a rerun also shows in reports that a shell redirects, and across pid namespaces" {
    need user
    cat >job <<'SCRIPT'
for rank; do
    PMI_RANK=$rank PMI_SIZE=3 ctrstat --json -e page-faults:u sleep 0.02 2>"$rank.json"
done
exit
SCRIPT
    touch born
    [[ $(stat -c %W born) != 0 ]] || skip "this file system keeps no birth times"
    local -a launcher=()
    ! unshare -pf --mount-proc true || launcher=(unshare -pf --mount-proc)
    "${launcher[@]}" sh job 0 1 2
    merged
    check '.counts[0].status == "counted"'
    "${launcher[@]}" sh job 0 1
    merged
    check '.counts[0].status == "partial"' '[.runs[].scope.rank] == [0, 1]'
    "${launcher[@]}" sh job 0 1 2
    merged
    check '.counts[0].status == "counted"' '.runs | length == 3'
}

@test "ranks whose wrappers were launched together may start in any order" {
    need user
    mkfifo 0.go 1.go 2.go
    for _ in first again; do
        echo >2.go &
        for rank in 0 1 2; do
            (
                read -r _ <"$rank.go"
                PMI_RANK=$rank PMI_SIZE=3 ctrstat --quiet --save %r.json -e page-faults:u true
                ((rank == 0)) || echo >"$((rank - 1)).go"
            ) 3>&- &
        done
        wait
    done
    merged
    check '.counts[0].status == "counted"' '.runs | length == 3'
}

@test "short ranks that were launched in rising order may run in any" {
    # Each rank has ended before the next lower one begins, and has replaced a file.
    local -r reversed='.launch |= del(.job) + {start_fraction_ns: (1e7 * (4 - $r)), replaced_age_ms: 9000}
        | .machine.host = "n0" | .runs[0].elapsed_ns = 1e6'
    ranks 3 "$reversed | .launch.pid = 500 + \$r"
    merged
    check 'row("a") | .value == 600 and .status == "counted"'
    ranks 3 "$reversed | .launch.pid = 500 - \$r | del(.launch.replaced_age_ms)"
    merged
    check 'row("a") | .value == 600 and .status == "counted"'
    # The pids show the same order, or have wrapped, or are of other hosts.
    for order in '.launch.pid = 500 - $r' '.launch.pid = [400, 32767, 32766][$r]' \
        '.launch.pid = 500 + $r | .machine.host = "n\($r)"'; do
        ranks 3 "$reversed | $order"
        merged
        check 'row("a") | .value == 100 and .status == "partial"'
    done
}

@test "MPICH's runs are told apart by their launcher, however soon one follows another" {
    need user
    # A rank's socket leads to its proxy, which has the launcher's address among its arguments.
    local -r proxy='import os, socket, subprocess, sys
ends = socket.socketpair()
for rank in range(int(sys.argv[3])):
    subprocess.run(["ctrstat", "--quiet", "--save", "%r.json", "-e", "page-faults:u", "true"],
                   check=True, pass_fds=[ends[1].fileno()],
                   env=dict(os.environ, PMI_RANK=str(rank), PMI_SIZE="3", PMI_FD=str(ends[1].fileno())))'
    "$PYTHON" -c "$proxy" --control-port login1:40001 3
    merged
    check '.counts[0].status == "counted"' '.runs | length == 3'
    "$PYTHON" -c "$proxy" --control-port login1:40002 2
    keep 0.json
    same "$(jq -r .launch.launcher 0.json)" login1:40002
    merged
    says 'not of the latest job: \./2\.json'
    check '.counts[0].status == "partial"' '.runs | length == 2'
}

@test "so are those of Intel MPI and MVAPICH" {
    need user
    rank() { env "$1" PMI_RANK="$2" PMI_SIZE=2 ctrstat --quiet --save %r.json -e page-faults:u true; }
    for id in I_MPI_HYDRA_UUID MPIRUN_ID; do
        rank "$id=1" 0
        rank "$id=1" 1
        merged
        check '.counts[0].status == "counted"' '.runs | length == 2'
        rank "$id=2" 0
        merged
        check '.counts[0].status == "partial"' '.runs | length == 1'
    done
}

@test "merged reports of launched tasks, attached ones and whole CPUs are not compared" {
    ranks 2
    merged
    mv report.json base
    for target in '.attached = [{comm: "app", pid: (7 + $r)}]' '.cpus = "0-\(3 + $r)" | .all_cpus = true'; do
        ranks 2 "$target"
        merged
        exits 2 ctrreport diff --limit a=+1% base report.json
        says 'attached tasks|all CPUs' out
    done
}

@test "a merged report keeps what a gate needs: filters, delays, interruptions and spread" {
    local -r alike='.delay_ns = 5 | .runs[0].paused_ns = 5 | .counts[0].filter = "x"'
    ranks 2 "$alike"
    merged
    check '.delay_ns == 5' '.counts[0] | .filter == "x" and .status == "counted"'
    mv report.json base
    for change in '.delay_ns += $r' '.counts[0].filter += "\($r)"' '.runs[0].interrupted = 2 * $r' \
        '.launch.size = 1 | select($r == 0)'; do
        ranks 2 "$alike | $change"
        merged
        exits 2 ctrreport diff --limit a=+1% base report.json
    done
    says 'numbers of ranks differ: 2 and 1' out
    ranks 2 "$alike"' | .repeats = 5 | .counts[0] |= . +
        {stats: {n: 5, min: 1, max: 999, median: .value, stddev: 5, ci95: [1, 999]}}'
    merged
    exits 2 ctrreport diff --limit a=+10% base report.json
    exits 0 ctrreport diff --limit a=+11% base report.json
}

@test "a region's calls are read back" {
    ranks 1 '.counts += [row("a"; 7) | .scope.region = "r" | .calls = 2 | .open_calls = 1
        | .per_call = {n: 2, min: 3, mean: 3.5, max: 4, stddev: 0.5}]'
    exits 0 ctrreport show --json 0.json
    same "$(jq -S '.counts' out)" "$(jq -S '.counts' 0.json)"
}

@test "plain reports of hosts merge, and so do the jobs of an array" {
    for filter in 'del(.launch)' '.launch = {rank: 0, job: "\($r)"}'; do
        ranks 3 "$filter"
        merged ./?.json 1.json
        says 'duplicate of another report'
        check 'value("a") == 600' '[.runs[].scope] == [{host: "n0"}, {host: "n0"}, {host: "n1"}]'
    done
}

@test "what can't be merged is named, and nothing is written" {
    ranks 2
    merged
    echo '{' >cut.json
    for bad in 'report.json:merged report already' 'cut.json:truncated' \
        "$SOURCE/tests/cli/samples/comparison-v1.json:is a comparison"; do
        exits 2 ctrreport merge -o result 0.json "${bad%:*}"
        says "${bad#*:}"
        [[ ! -e result ]]
    done
    exits 2 ctrreport merge
    says 'merge takes the files'
}

@test "of two jobs that began in one second, the later is used, whatever their ids" {
    ranks 4 '.launch = {rank: ($r % 2), size: 2, job: (9 - ($r / 2 | floor) | tostring),
        start_fraction_ns: (1e8 * ($r + 1))}'
    merged
    check 'value("a") == 700' '.counts[0].status == "counted"'
    SLURM_PROCID=0 SLURM_JOB_ID=1 SLURM_STEP_ID=0 ctrstat -e duration_time --json -o - true >report.json
    check '.launch.start_fraction_ns > 0'
}

@test "a metric that is added to a merged report is partial if a rank is missing" {
    ranks 3 '.counts = [row("page-faults"; 100)]'
    local -ra define=(--define 'k=page\-faults*4')
    merged
    exits 0 ctrreport diff "${define[@]}" --limit k=+5% report.json report.json
    merged 0.json 1.json
    exits 2 ctrreport diff "${define[@]}" --limit k=+5% report.json report.json
    same "$(ctrreport show --json "${define[@]}" report.json | jq -c '(.counts + .metrics)[1] | [.value, .status]')" '[400,"partial"]'
}

@test "ranks that gave two events one name, or of which only some counted regions, have no whole total" {
    ranks 2 '.counts[0].spec = ["faults/name=a/", "cs/name=a/"][$r]'
    merged
    check '.counts[0] | .value == null and (.reason | mentions("different events"))'
    local -r region='.counts += [row("a"; 5) | .scope.region = "x" | .calls = 1]'
    ranks 2 "if \$r == 0 then .counts_regions = true | $region else . end"
    merged
    check '[.counts[].status] == ["counted", "partial"]'
    ranks 2 ".counts_regions = true | if \$r == 0 then $region else . end"
    merged
    check '[.counts[].status] == ["counted", "counted"]'
}
