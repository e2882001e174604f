#!/usr/bin/env bats
# Counts of a launched program, against workloads whose right answer is known.

load helper

@test "a watchpoint reads exactly the number of writes, none included" {
    need watchpoints
    for writes in 0 1 12345; do
        count -e "$(watchpoint)" work writes "$writes"
        check ".counts[0] | .status == \"counted\" and .value == $writes and .raw == $writes"
    done
}

@test "writes add up exactly across processes and threads" {
    need watchpoints
    count -e "$(watchpoint)" work writes 1000 5 4
    check 'column([.status, .value]) == [["counted", 20000]]'
}

@test "writes add up exactly across execs, grandchildren and 200 short processes" {
    need watchpoints
    count -e "$(watchpoint)" sh -c 'work writes 7 200 & sh -c "work writes 50 2 3; :"; wait'
    check 'column([.status, .value]) == [["counted", 1700]]'
}

@test "a user without privilege gets the same exact count" {
    drop_root
    need watchpoints
    count -e "$(watchpoint)" work writes 500 3 2
    check 'column([.status, .value]) == [["counted", 3000]]'
}

@test "-i counts the first task only" {
    need watchpoints
    for flag in -i --no-inherit; do
        count "$flag" -e "$(watchpoint)" work writes 1000 3 4
        check 'column([.status, .value]) == [["counted", 1000]]'
    done
}

@test "a breakpoint on a function reads exactly the number of calls" {
    need breakpoints
    count -e "mem:$(work address calls):x:u" work calls 321 2 2
    check 'column(.value) == [1284]'
}

@test "a group is inherited, and its members share their times" {
    need watchpoints
    count -e "{page-faults:u,$(watchpoint),minor-faults:u}" work writes 100 3 3
    check '.counts[1].value == 900' 'column(.status) == ["counted", "counted", "counted"]' \
        'column(.running_ns) | unique | length == 1 and .[0] > 0'
}

@test "watchpoints beyond the registers are not-counted, and the rest stay exact" {
    need watchpoints
    count --multiplex none -e "$(repeated 17 "$(watchpoint)"),page-faults" work writes 100
    check '.counts | length == 18' '.counts[0].value == 100' 'value("page-faults") > 0' \
        '.counts[16] | .status == "not-counted" and (.reason | mentions("register|watchpoint"))' \
        '.counts[:17] | all(.value == (if .status == "counted" then 100 else null end))'
}

@test "each fresh page is one more fault" {
    need user
    setarch -R true || skip "address randomisation cannot be turned off"
    via=(setarch -R)
    count -e page-faults:u work pages 1000
    fewer=$(jq '.counts[0].value' report.json)
    count -e page-faults:u work pages 6000
    # Faults on the program's own files vary a little with the page cache.
    check ".counts[0].value - $fewer - 5000 | fabs <= 5"
}

@test "page faults of a parallel make agree with perf stat within 1%" {
    need user perf make cc
    perf stat -e page-faults true 2>/dev/null || skip "perf does not work with this kernel"
    for name in a b c; do
        printf '#include <stdio.h>\nint %s(void) { return puts(""); }\n' "$name" >"$name.c"
    done
    echo 'int main(void) { return 0; }' >main.c
    printf 'main: main.o a.o b.o c.o\n' >Makefile
    unset MAKEFLAGS MFLAGS CC CFLAGS LDFLAGS
    # Two runs differ by more than 1%, so perf attaches to the one that ctrstat launches.
    # It misses only the start of the shell, which waits for it.
    mkfifo pid go built
    # shellcheck disable=SC2016
    start sh -c 'exec perf stat -x, -o theirs -e page-faults -p "$(cat pid)" -- "$@"' sh \
        sh -c 'echo >go; read _ <built'
    # shellcheck disable=SC2016
    table --timeout 120000 --save report.json -- sh -ec \
        'echo $$ >pid; read _ <go; for _ in 1 2 3 4 5; do make -s -B -j2; done; echo >built'
    ends 0
    says '[0-9],[0-9]{3} +page-faults'
    theirs=$(awk -F, '/page-faults/ { print $1 }' theirs)
    check "$theirs > 1000" 'row("page-faults").status == "counted"' \
        "value(\"page-faults\") / $theirs - 1 | fabs < 0.01"
}

@test "user and kernel faults add up to all faults" {
    need kernel
    # Reading into fresh memory makes the kernel take the faults.
    count -e faults,faults:u,faults:k,faults:uk,faults:h dd if=/dev/zero of=/dev/null bs=1M count=1
    check 'value("faults:u") > 0 and value("faults:k") > 0' \
        'value("faults:u") + value("faults:k") == value("faults")' \
        'value("faults:uk") == value("faults")' \
        'column(.domain) == [everywhere, ["user"], ["kernel"], ["user", "kernel"], ["hypervisor"]]'
}

@test "a default domain applies to the events that name none" {
    need kernel
    for flags in --all-user --domain=user; do
        count "$flags" -e faults,faults:u,faults:k work pages 100
        check 'value("faults") == value("faults:u")' \
            'column(.domain) == [["user"], ["user"], ["kernel"]]'
    done
    for flags in --all-kernel --domain=kernel; do
        count "$flags" -e faults,faults:k work pages 100
        check 'value("faults") == value("faults:k")' '.counts[0].domain == ["kernel"]'
    done
}

@test "clocks are whole nanoseconds in every domain, and cover the CPU time used" {
    need user
    count -e task-clock:u,cpu-clock,duration_time work spin 20 2
    check 'column(.unit == "ns" and .value == (.value | floor)) | all' \
        '.counts[:2] | all(.domain == everywhere and .value > 20e6)' \
        'value("duration_time") == .runs[0].elapsed_ns' '.runs[0] | .user_ns + .system_ns > 20e6'
}

@test "rows keep the order and spelling typed, with duplicates, over several -e" {
    need user
    count -e 'faults,Page-Faults' -e faults --event 'software/config=2,name=mine/' work pages 100
    check 'column(.event) == ["faults", "Page-Faults", "faults", "mine"]' \
        'column(.value) | unique | length == 1 and .[0] > 100'
}

@test "with no -e, perf's default set is counted" {
    need user
    count true
    check 'column(select(.stands_in_for | not).event) == ["task-clock", "context-switches",
        "cpu-migrations", "page-faults", "cycles", "instructions", "branches", "branch-misses"]'
}

@test "each -d adds cache events" {
    need user
    count -d true
    check 'column(.event) | index("L1-dcache-load-misses") and index("LLC-loads")
        and (index("dTLB-loads") | not)'
    count -ddd true
    check 'column(.event) | index("iTLB-load-misses") and index("L1-dcache-prefetches") != null'
}

@test "--strict passes when everything is counted" {
    need user
    count 3 --strict -e page-faults,task-clock sh -c 'exit 3'
    check 'column(.status) == ["counted", "counted"]'
}

@test "a tracepoint counts exactly, and none of ctrstat's own work is counted" {
    with_tracefs
    # The target's one exec begins before counting does, and it never opens a counter.
    count -e syscalls:sys_enter_getppid,syscalls:sys_enter_execve \
        -e syscalls:sys_enter_perf_event_open work getppid 250 2 3
    check 'column(.value) == [1500, 0, 0]' 'column(.status) | unique == ["counted"]'
}

@test "a tracepoint pattern gives a row for each match, and a wrong name is an error" {
    with_tracefs
    count -e 'syscalls:sys_*_getppid' work getppid 9
    check 'column([.event, .value]) | sort ==
        [["syscalls:sys_enter_getppid", 9], ["syscalls:sys_exit_getppid", 9]]'
    refused sys_enter_nothing -e syscalls:sys_enter_nothing
}

@test "cycles and instructions are counted where there is a PMU" {
    need cycles
    count -e PAPI_TOT_CYC,PAPI_TOT_INS work calls 1000000
    check 'column(.event) == ["PAPI_TOT_CYC", "PAPI_TOT_INS"]' 'value("PAPI_TOT_CYC") > 0' \
        'value("PAPI_TOT_INS") > 1000000' 'any(.metrics[]; .name == "ipc")'
}
