#!/usr/bin/env bats
# --per-function on real counters. The functions of faulters.c take known numbers of page faults.
# shellcheck disable=SC2016

load helper

setup_file() {
    has gcc || return 0
    local -r program=$SOURCE/tests/workloads/faulters.c
    gcc -O1 -pthread -o "$BATS_FILE_TMPDIR/faulters" "$program" -ldl
    gcc -O1 -shared -fPIC -DLIBRARY=one -o "$BATS_FILE_TMPDIR/libone.so" "$program"
    gcc -O1 -shared -fPIC -DLIBRARY=two -o "$BATS_FILE_TMPDIR/libtwo.so" "$program"
}

as_plain_user() {
    drop_root
    need user gcc
    cp "$BATS_FILE_TMPDIR"/{faulters,lib*.so} .
    chmod 755 faulters lib*.so
}

# takes OBJECT FUNCTION FAULTS
takes() {
    check "[.counts[] | select(.event == \"page-faults\" and
        .scope == {object: \"$1\", function: \"$2\"}) | .value, .status, .ci95] ==
        [$3, \"counted\", null]"
}

adds_up() {
    check '. as $report | all(.total.counts[] | select(.value); . as $total |
        [$report.counts[] | select(.event == $total.event).value] | add == $total.value)'
}

# Starts the workload, which waits until attach() lets it go on.
start_waiting() {
    mkfifo -m 666 go
    start "${via[@]}" sh -c 'exec ./faulters "$@" >said <>go' sh "$@"
    eventually grep -qs waiting said
}

attach() {
    count --per-function "$@" -- sh -c 'echo >go; until [ "$(wc -l <said)" = 2 ]; do sleep 0.01; done'
}

@test "functions read their 3,000 and 7,000 faults across a fork, a thread and an exec" {
    as_plain_user
    count --per-function -e page-faults -- ./faulters small fork large
    takes faulters small 3000
    takes faulters large 7000
    adds_up
    check '[.counts[:2][].scope.function] == ["large", "small"]' \
        'all(.counts[]; .status == "counted" and .scope.object)'
    count --per-function -e page-faults -- ./faulters small thread small exec fork small large
    takes faulters small 9000
    takes faulters large 7000
}

@test "libraries that are loaded at one address in turn keep their own functions" {
    as_plain_user
    count --per-function -e page-faults -- \
        ./faulters load:./libone.so:one load:./libtwo.so:two fork load:./libone.so:one
    takes libone.so one 14000
    takes libtwo.so two 7000
}

@test "generated code takes its names from the runtime's map" {
    as_plain_user
    count --per-function -e page-faults -- ./faulters jit
    rm "$(<out)"
    takes '[jit]' 'JS:*hot a.js:1' 3000
    count --per-function -e page-faults -- sh -c 'rm "$(./faulters jit)"'
    takes '[jit]' '(no symbol)' 3000
    check 'first(.counts[] | select(.scope.object == "[jit]")).note | mentions("perf-basic-prof")'
}

@test "time is an estimate with an interval, beside exact faults" {
    as_plain_user
    count --per-function -e task-clock,page-faults -- ./faulters spin small
    takes faulters small 3000
    adds_up
    check '.total.counts[0] | .status == "counted" and (.note | mentions("sampled once in [0-9]+ ns"))' \
        'any(.counts[]; .scope.function == "spin_large" and .value > 0)' \
        'all(.counts[] | select(.event == "task-clock");
            .status == "scaled" and .ci95[0] <= .value and .value <= .ci95[1])' \
        '[.counts[] | select(.event == "task-clock" and .scope.object).value] | . == (sort | reverse)'
}

@test "tasks that end within a period widen the intervals" {
    as_plain_user
    # No child reaches a period, so none has a sample, and their 30,000 faults might be large's.
    count --per-function -e page-faults/period=5000,name=faults/ -- \
        sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do ./faulters small; done; ./faulters large large large'
    adds_up
    check '.total.counts[0].note | capture("once in (?<n>[0-9]+)").n | tonumber | . >= 3750 and . < 6250' \
        'last(.counts[]) | .scope == {function: "(not attributed)"} and .value >= 30000' \
        'all(.counts[] | select(.scope.function == "large"); .ci95[1] >= .value + 30000)'
}

@test "a seed gives the same period again, and another seed another" {
    need user
    local seed notes=()
    for seed in 1 2 1; do
        CTRSTAT_SEED=$seed count --per-function -e task-clock -- true
        notes+=("$(jq '.total.counts[0].note' report.json)")
    done
    same "${notes[0]}" "${notes[2]}"
    [[ ${notes[0]} != "${notes[1]}" ]]
}

@test "a formula is worked out for each function, and one with the elapsed time stays whole" {
    as_plain_user
    count --per-function --define 'twice=2 * page-faults' --define 'rate=page-faults / duration_time' \
        -e twice,rate -- ./faulters small
    check 'row("twice") | .value == 6000 and .scope.function == "small"' \
        '[.counts[] | select(.event == "rate") | .note | mentions("not split")] == [true]'
}

@test "-p names the code that a process already had, and what it then loads and starts" {
    as_plain_user
    start_waiting small wait thread small fork large load:./libone.so:one wait
    attach -e page-faults,task-clock -p "${started[0]}"
    takes faulters small 3000
    takes faulters large 7000
    takes libone.so one 7000
    adds_up
}

@test "-p names the functions of a program that was deleted while it ran" {
    as_plain_user
    start_waiting wait large wait
    rm faulters
    attach -e page-faults -p "${started[0]}"
    takes faulters large 7000
}

@test "dropped samples make the rows lower bounds, and leave the total exact" {
    as_plain_user
    need taskset
    local cpu
    cpu=$(allowed_cpus | head -n 1)
    # With ctrstat stopped, 49,000 samples are more than one CPU's ring holds.
    count --per-function -e page-faults -- taskset -c "$cpu" \
        ./faulters "signal:$(kill -l STOP)" large large large large large large large "signal:$(kill -l CONT)"
    adds_up
    check '.total.counts[0] | .status == "counted" and .value > 49000' \
        'all(.counts[]; .status == "partial" and (.reason | mentions("dropped")))' \
        'last(.counts[]).scope == {function: "(not attributed)"}'
}

@test "after a dropped record of a mapping, no sample gets the name of the code that was there" {
    as_plain_user
    count --per-function -e page-faults -- ./faulters load:./libone.so:one \
        "signal:$(kill -l STOP)" churn load:./libtwo.so:two "signal:$(kill -l CONT)"
    adds_up
    check 'all(.counts[] | select(.scope.function == "one"); .value <= 7000)' \
        'all(.counts[]; .status == "partial")'
}

@test "a tracepoint's hits are exact, and a throttled counter is a lower bound" {
    with_tracefs
    count --per-function -e syscalls:sys_enter_write -- dd if=/dev/zero of=/dev/null bs=1 count=500 status=none
    check '.counts | map([.value, .status]) == [[500, "counted"]]'
    # One hit counts a tick's nanoseconds, and so overflows that period thousands of times.
    count --per-function -e sched:sched_stat_runtime/period=10/ -- dd if=/dev/urandom of=/dev/null bs=1M count=10
    check 'all(.total.counts[], .counts[]; .status == "partial")' \
        '.total.counts[0].reason | mentions("paused")'
}

@test "a plan by function can be made for a hybrid CPU that is not here" {
    plan --per-function --pmu adl -e cycles -- true
    check '[.opens[].pmu] | unique == ["cpu_atom", "cpu_core", "software"]'
}

@test "the kernel is one row until it is busy, and then has its functions" {
    need kernel gcc
    grep -qv '^0*\s' /proc/kallsyms || skip "the kernel hides its addresses"
    count --per-function -e context-switches -- sleep 0.01
    check '[.counts[].scope] == [{object: "[kernel]", function: "(no symbol)"}]'
    count --per-function -e task-clock/period=100000/ -- dd if=/dev/urandom of=/dev/null bs=1M count=50
    check '.counts[0].scope | .object == "[kernel]" and .function != "(no symbol)"'
}

@test "a user who may not sample the kernel is told that its time is not attributed" {
    as_plain_user
    need paranoid-2
    count --per-function -e task-clock -- dd if=/dev/urandom of=/dev/null bs=1M count=10
    check '.total.counts[0].value as $total | last(.counts[]) |
        .value > $total / 2 and (.note | mentions("time in the kernel"))'
}

@test "without a PMU the clock is sampled" {
    need no-pmu
    count --per-function -e cycles -- true
    check '[.total.counts[].event] == ["cycles", "task-clock"]'
    count --per-function -e instructions -- true
    check '[.total.counts[].event] == ["instructions", "task-clock"]'
}

@test "a delay and -i keep the counts of functions" {
    as_plain_user
    count --per-function -e page-faults -i -- ./faulters small fork large
    takes faulters small 3000
    check 'all(.counts[]; .scope.function != "large")'
    mkfifo -m 666 orders acks said
    count --per-function -e page-faults -D -1 --control fifo:orders,acks -- sh -c \
        '{ read -r _; echo enable >orders; read -r _ <acks; echo; } <said | ./faulters small wait large >said'
    takes faulters large 7000
    check 'all(.counts[]; .scope.function != "small")'
}
