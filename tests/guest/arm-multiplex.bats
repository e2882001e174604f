#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets variables.
# More events than the arm guest's six counters. exact-loop runs 10,000,000 user instructions and
# exact-long 500,000,000; exact-forks runs 31,000,000 in four processes.

load helpers

setup_file() {
    boot arm <<'GUEST'
copies() { yes "$2" | head -n "$1" | paste -s -d ,; }
twenty=$(copies 20 instructions:u)

count passes --multiplex passes --strict -e "$twenty" exact-loop
count passes-forks --multiplex passes -e "$twenty" exact-forks
count passes-cycles --multiplex passes -e "$(copies 6 instructions:u),cycles:u" exact-loop
count kernel --multiplex kernel -e "$twenty" exact-long
count user --multiplex user -e "$twenty" sh -c 'exact-long; true'
count user-cpu --multiplex user -a -e "$twenty" exact-long
count user-fits --multiplex user --strict -e "$(copies 6 instructions:u)" exact-loop
count user-short --multiplex user --slice 5000 -e "$twenty" exact-loop
count none --multiplex none -e "$twenty" exact-loop
count survey --multiplex passes --cutoff 1000 --all-user -e 'arm_n1::*' exact-loop

for mode in kernel user; do
    count $mode-subtracts --multiplex $mode --slice 3 --define 'nothing=instructions:u - r8:u' \
        --define 'debt=instructions:u - 2 * r8:u' \
        -e "$(copies 5 instructions:u),nothing,debt,$(copies 6 instructions:u)" exact-long
done

count unimplemented -e r3,armv8_pmuv3/event=0x10/,L1D_CACHE_REFILL,PAPI_L1_DCM,r4005,r8:u exact-loop
count unimplemented-strict --strict -e r3 exact-loop
record listed cat /sys/bus/event_source/devices/armv8_pmuv3/events/*

# Six spellings of one event, which to ctrstat are six terms. The driver reads only 16 bits.
six=r8:u,r10008:u,r20008:u,r30008:u,r40008:u,r50008:u
sum=$(echo $six | sed 's/,/ + /g')
count free-group -e "{$six}" exact-loop
# As the NMI watchdog does, a pinned event holds a counter of the CPU for as long as these run.
via='ctrstat -o /dev/null -a -e instructions:D'
count held-group -e "{$six},page-faults" exact-loop
count held-split --define "sum=$sum" -e "{$six}:W,sum" exact-long
for mode in passes none; do
    count held-$mode --multiplex $mode -e "$six" exact-loop
done
count held-passes-group --multiplex passes -e "{$six},instructions:u" exact-loop
count held-user --multiplex user -e "$six" exact-long

# A CPU's pinned events come before a task's, so a child that pins all six evicts its own copy.
via=
evictor="ctrstat -o /dev/null -a -e $(copies 6 instructions:D) exact-forks"
count pinned-lost -e instructions:uD,page-faults sh -c "exact-loop; ($evictor; true); true"
count pinned-lost-tasks --per-process -e instructions:uD sh -c "exact-loop; $evictor; true"
count pinned-forks -e instructions:uD exact-forks
count pinned-brood -e instructions:uD,task-clock exact-brood
count pinned-tasks --per-process -e instructions:uD exact-forks
count pinned-later -D 1 -I 5 --summary -e instructions:uD exact-brood
count pinned-rotated -e "instructions:uD,$twenty" exact-forks
GUEST
}

# estimated N: that many rows, each scaled to within 1% of exact-long's instructions.
estimated() {
    holds ".counts | length == $1" 'all(.counts[]; .status == "scaled" and .reason != null)' \
        'all(.counts[]; .running_ns < .enabled_ns and .raw < .value)' \
        'all(.counts[]; .value | within(1; 500000000))'
}

@test "twenty events are exact in four passes, children included" {
    recorded passes
    holds '[.counts[] | [.status, .value]] == [range(20) | ["counted", 10000000]]' \
        '.passes.count == 4' '[.runs[].counts | length] == [6, 6, 6, 2]'
    recorded passes-forks
    holds '[.counts[] | [.status, .value]] == [range(20) | ["counted", 31000000]]'
}

@test "cycles ride in every pass on their own counter, and show that the passes were alike" {
    recorded passes
    holds '.passes.reference == "cycles"' 'all(.runs[]; .reference | within(0.1; 10000000))' \
        '.warnings == []'
    recorded passes-cycles
    holds '.runs | length == 1' 'all(.counts[]; .status == "counted")'
}

@test "twenty events that the kernel rotates are within 1%" {
    recorded kernel
    estimated 20
}

@test "twenty events that ctrstat rotates are within 1%, in a child and on a whole CPU" {
    for name in user user-cpu; do
        recorded "$name"
        estimated 20
    done
}

@test "what fits is not rotated" {
    recorded user-fits
    holds '[.counts[].value] == [range(6) | 10000000]'
}

@test "a set whose turn never came has no value" {
    recorded user-short
    holds 'all(.counts[:6][]; .value == 10000000)' \
        'all(.counts[6:][]; lacks_value("not-counted") and (.reason | test("too short")))'
}

@test "none counts the first six exactly, and names the conflict for each other" {
    recorded none
    holds '[.counts[:6][] | [.status, .value]] == [range(6) | ["counted", 10000000]]' \
        '.counts[6:] | length == 14 and all(lacks_value("not-counted"))' \
        'all(.counts[6:][]; .reason | test("conflict.*after 6 others"))'
}

@test "a survey of the CPU's table shows the two events that the emulator counts" {
    recorded survey
    holds '[.counts[].event | sub(".*::"; "")] | sort == ["CPU_CYCLES", "INST_RETIRED"]' \
        'all(.counts[]; .status == "counted" and (.value | within(0.1; 10000000)))' \
        '.passes.count > 1' 'explanations | test("--cutoff hides")'
}

@test "a formula's terms take their turns together, so equal terms subtract to exactly 0" {
    for mode in kernel user; do
        recorded "$mode-subtracts"
        holds 'row("nothing") | .status == "scaled" and .value == 0 and .raw == 0'
    done
}

@test "a negative result is shown as negative, and flagged" {
    for mode in kernel user; do
        recorded "$mode-subtracts"
        holds '-row("debt").value | within(1; 500000000)' 'row("debt").note | test("negative")' \
            'row("nothing") | has("note") | not'
    done
}

@test "a common event that the CPU does not implement is unsupported, however it is spelt" {
    recorded listed
    [[ $output == *event=0x0008* && ! $output =~ event=0x(0003|0010|4005) ]]
    recorded unimplemented
    holds '.counts[:5] | all(lacks_value("unsupported"))' \
        'all(.counts[0, 1, 2, 4]; .reason | test("not implement"))' \
        'counted("r8:u") == 10000000'
    recorded unimplemented-strict 125
}

@test "a group that opens and never runs is not-counted, with the cause" {
    recorded free-group
    holds '[.counts[] | [.status, .value]] == [range(6) | ["counted", 10000000]]'
    for name in held-group held-passes-group; do
        recorded "$name"
        holds '.counts[:6] | all(lacks_value("not-counted") and (.reason | test("NMI watchdog")))' \
            '.counts[6] | .status == "counted" and .value > 0'
    done
}

@test "with a counter held, a formula's group and a weak group are split, and count" {
    recorded held-split
    holds 'row("sum") | .status == "scaled" and (.value | within(1; 3000000000))'
    output=$(jq 'del(.counts[6])' <<<"$output")
    estimated 6
}

@test "with a counter held, sets are made for the five that are left" {
    recorded held-passes
    holds '[.counts[] | [.status, .value]] == [range(6) | ["counted", 10000000]]' \
        '[.runs[].counts | length] == [5, 1]'
    recorded held-none
    holds '[.counts[].value] == [(range(5) | 10000000), null]'
    recorded held-user
    estimated 6
}

@test "a pinned event that loses its counter in a child is a lower bound, and is not scaled" {
    recorded pinned-lost
    holds '.counts[0] | .status == "partial" and (.reason | test("pinned")) and .value == .raw' \
        '.counts[0].value | . >= 10000000 and . < 31000000' 'counted("page-faults") > 0'
    recorded pinned-lost-tasks
    holds '.total.counts[0] | .status == "partial" and .value == .raw' \
        'all(.counts[] | select(.scope.comm == "exact-forks"); .status != "counted")'
}

@test "a pinned event that keeps its counter is exact, through thousands of task switches" {
    for name in pinned-forks pinned-rotated pinned-tasks; do
        recorded "$name"
        holds '(.total // .).counts[0] | .status == "counted" and .value == 31000000'
    done
    for name in pinned-brood pinned-later; do
        recorded "$name"
        holds 'all(.counts[]; .status == "counted")'
    done
}
