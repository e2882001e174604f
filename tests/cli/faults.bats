#!/usr/bin/env bats
# Failures of allocations and system calls, and signals at any moment.

load helper

# There are tens of thousands, as under ASan each allocation in an arena is one. So only every Nth
# is tried, unless FAULT_STEP=1 asks for all.
each_fault() {
    local step=${N:-11} count
    ! grep -q __asan_init "$BUILD/ctrstat" || step=$((step * 19))
    step=${FAULT_STEP:-$step}
    count=$("$PYTHON" -B "$SOURCE/tests/faults/each.py" "$step" "$BUILD/tests/faults/$1" "${@:2}" 3>&-)
    echo "# $count faults" >&3
}

# counts_each_fault WRITES ARG...
counts_each_fault() {
    need user watchpoints
    WRITES=$1 each_fault ctrstat --save out.json "${@:2}"
}

@test "faults: a launch, with a group and a formula" {
    counts_each_fault 20 -e "{$(watchpoint),faults},cycles" --define 'twice=faults*2' work writes 10 2
}

@test "faults: intervals" {
    counts_each_fault 10 -I 60000 -i --csv -e "$(watchpoint)" work writes 10
}

@test "faults: a breakdown" {
    counts_each_fault 20 --per-process -e "$(watchpoint)" work writes 10 2
}

@test "faults: a comparison in passes" {
    N=53 counts_each_fault 10 --compare -r 2 --multiplex passes -e "$(repeated 5 "$(watchpoint)")" \
        'work writes 10' 'work writes 5 2'
}

@test "faults: a sweep" {
    N=67 counts_each_fault 10 -r 2 -L n=1,2 --env 'N={n}' -e "$(watchpoint),max_rss" work writes 10
}

@test "faults: attached" {
    start sleep 600
    counts_each_fault 0 -p "${started[0]}" --per-thread -x, -e "$(watchpoint)" true
}

@test "faults: the library" {
    need user watchpoints
    N=1 each_fault watch
}

@test "faults: showing and gating saved reports" {
    local -r samples=$SOURCE/tests/cli/samples
    jq -c 'del(.runs[].counts[], .intervals[1])' "$samples/report-v1-intervals.json" >a.json
    N=37 each_fault ctrreport show --json a.json
    N=37 each_fault ctrreport diff --limit cpu-clock=+1% a.json a.json
    N=37 each_fault ctrreport trend a.json a.json a.json
}

@test "faults: listing a catalog" {
    N=23 each_fault ctrlist --catalog "$SOURCE/tests/cli/catalog-v1.json" --pmu toy --export
    N=211 each_fault ctrlist --catalog "$SOURCE/data/catalogs/cpus/neoverse-n1.json" --json stall
}

@test "a signal at any moment gives the right status, and a whole report or none" {
    need user
    local outcomes
    outcomes=$("$PYTHON" -B "$SOURCE/tests/faults/signals.py" "${SIGNAL_RUNS:-50}" 3>&-)
    echo "# $outcomes" >&3
}
