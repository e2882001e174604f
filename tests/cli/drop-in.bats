#!/usr/bin/env bats
# perf stat's rarer spellings, and -a --per-thread, which runs in a pid namespace of its own.
# shellcheck disable=SC2016

load helper

# alone SCRIPT: runs it as the first process of a new pid namespace, with $STORES as a watchpoint.
alone() {
    need root watchpoints
    unshare -pf --mount-proc true || skip "cannot make a pid namespace"
    mkfifo ready go over
    STORES=$(watchpoint) PERF=$BUILD/libexec/perf exits 0 unshare -pf --mount-proc sh -ec "$1"
}

# A shell that waits for the command, and then starts a child that stores 700 times.
BYSTANDER='sh -c "echo >ready; read -r _ <go; work writes 700; echo >over" & read -r _ <ready'
COMMAND='sh -c "echo >go; read -r _ <over; work writes 50"'

@test "-a --per-thread counts every task and the command, and a later child in its parent's row" {
    alone "$BYSTANDER; ctrstat --json -o report.json -a --per-thread -e \$STORES $COMMAND"
    keep report.json
    check 'column([.scope.comm, .value, .status]) ==
        [["sh", 0, "counted"], ["sh", 700, "counted"], ["sh", 50, "counted"]]' \
        'column(.scope.tid)[:2] == [1, 2]'
}

@test "perf's formats leave out the idle tasks of -a --per-thread" {
    alone "$BYSTANDER; \$PERF stat -x, -a --per-thread -e \$STORES $COMMAND"
    same "$(cut -d, -f1,2 err | xargs)" 'sh-2,700 sh-4,50'
}

@test "-a --per-command names the command, and --strict launches nothing that it cannot count" {
    alone 'ctrstat --json -o report.json --strict -a --per-command -e $STORES work writes 9
        ! ctrstat --strict -a --per-command -e user_time touch ran'
    check 'column([.scope.comm, .value]) == [["sh", 0], ["work", 9]]'
    [[ ! -e ran ]]
    refused 'follows one run' -a --per-thread -r 2
}

@test "every spelling of a cache event has perf's code" {
    plan -e l1d-load-misses,d-tlb-loads,LLC-read-misses,L2-miss-write,btb,L1-I-PREFETCH-OPS \
        -e Data-TLB-speculative-read-miss:u,branches-misses,Instruction-TLB-refs,node-write true
    check 'all(.opens[]; .type == 3)' 'column(.config) ==
        ["0x10000", "0x3", "0x10002", "0x10102", "0x5", "0x201", "0x10203", "0x10005", "0x4", "0x106"]'
    for name in l1d-loads-stores l1d-miss-miss l1d- l1dx-loads; do
        refused "unknown event '$name'" -e "$name"
    done
    count -e L2-loads true
    check '.counts[0].note | mentions("last-level")'
}

@test "software and tool events may be named with their PMU" {
    count -e software/page-faults/,page-faults,tool/duration_time,name=t/ true
    check '.counts[0].value == .counts[1].value' 'row("t").unit == "ns"'
    refused 'tool has only' -e tool/num_cpus/
}

@test "event=NAME in a PMU's terms is that event" {
    plan --pmu skx -e msr/event=tsc/,cpu/event=uops_issued.any,cmask=2/ true
    check '[.opens[:2][] | [.pmu, .config]] == [["msr", "0x0"], ["cpu", "0x200010e"]]'
    refused "no term or event 'tcs'" --dry-run --pmu skx -e msr/event=tcs/
    refused 'hexadecimal after 0x' --dry-run --pmu skx -e cpu/event=c0/
}

@test "under the name perf, a PMU that the machine lacks is an error" {
    exits 125 "$BUILD/libexec/perf" stat -e uncore_nowhere/event=1/ touch ran
    says "no PMU called 'uncore_nowhere'"
    [[ ! -e ran ]]
    exits 0 "$BUILD/libexec/perf" stat --skip-unknown -e uncore_nowhere/event=1/ true
    says '<not supported>'
    count -e uncore_nowhere/event=1/ true
    check 'column(.status) == ["unsupported"]'
}

@test "--hide-zero-events leaves out the zeros" {
    table --hide-zero-events -x, -e faults,dummy true
    same "$(cut -d, -f3 err | cut -d: -f1)" faults
    refused 'cutoff 0' --hide-zero-events --json
}

@test "perf's metrics for every CPU have its meaning" {
    count -e faults,task-clock -M page_faults_per_second true
    check '.metrics[0].value / (1e9 * value("faults") / value("task-clock")) |
        . > 0.99 and . < 1.01'
    plan -M insn_per_cycle true
    check '[.opens[].config] | sort == ["0x0", "0x1"]'
}
