#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Quoted filters are jq's, and helpers.bash sets variables.
# Alder Lake with the NMI watchdog on, under Debian's kernel and a new one. CPU 0 is a big core
# with eight general counters, and CPU 1 a small one with six.

load x86

# both_kernels PREFIX: the guest's commands that must work alike on either kernel.
both_kernels() {
    echo "p=$1" && cat <<'GUEST'
seven=cycles,r1c4,r2c4,r3c4,r4c4,r5c4,r6c4
count $p-by-process --per-process -e instructions:u sh -c 'taskset 1 exact-loop; taskset 2 exact-loop; :'
via='taskset 2'
count $p-passes --all-user --multiplex passes -e $seven exact-loop
count $p-none --all-user --multiplex none -e $seven exact-loop
count $p-weak --all-user --multiplex passes -e "{$seven}:W" exact-loop
record $p-doctor taskset 2 ctrcheck doctor --json
count $p-lacking-small -e L1-dcache-load-misses:u exact-loop
via='taskset 1'
count $p-lacking-big -e L1-dcache-load-misses:u exact-loop
count $p-lacking-both -e L1-dcache-load-misses:u exact-hops
count $p-shares -e PAPI_L2_TCA:u,PAPI_BR_INS:u,PAPI_DP_OPS:u exact-hops
count $p-shares-big -e PAPI_L2_TCA:u,PAPI_DP_OPS:u exact-loop
count $p-apart --no-merge -e instructions:u exact-hops
count $p-apart-idle --no-merge -e instructions:u exact-loop
via=
count_team $p-team
count $p-restless --regions=process -e instructions:u,cycles:u restless
via='env LD_PRELOAD=/usr/bin/held-up.so'
count $p-restless-ticks -I 5 -e instructions:u,cycles:u env -u LD_PRELOAD sh -c 'restless; restless; restless'
via=
count $p-restless-crowded --regions=process --all-user -e $seven,r7c4,r8c4,r9c4,rac4,rbc4 restless
record $p-hop self hop
sample_functions $p-functions taskset 2
GUEST
}

setup_file() {
    { both_kernels old && seeded_commands adl 'taskset 2' && pair_commands && cat; } <<'GUEST' |
count trees --td-level 2 --all-user --multiplex passes exact-hops
count merged -a -e instructions:u exact-hops
count merged-again -a --no-merge --hybrid-merge -e instructions:u exact-hops
count cpus-apart -a --no-merge -e instructions:u exact-hops
count small -a --cputype atom -e instructions:u exact-hops
count elsewhere --cputype atom -e instructions:u exact-hops
count shares-apart --no-merge -e PAPI_L2_TCA:u exact-hops
count shares-cpus -a -e PAPI_L2_TCA:u,PAPI_DP_OPS:u exact-hops
count shares-by-cpu -a -A -e PAPI_L2_TCA:u exact-hops
count shares-one-cpu -C 1 -e PAPI_L2_TCA:u exact-hops
count shares-metric --all-user -M l2_read_volume taskset 1 exact-hops
count caches -a --per-cache=L2 -e instructions:u exact-hops
count lacking-cpus -a -e L1-dcache-load-misses:u,cpu_core/L1-dcache-load-misses/u exact-hops
count lacking-by-cpu -a -A -e L1-dcache-load-misses:u exact-hops
count lacking-plan --dry-run -e L1-dcache-load-misses true
conflict group -e "{$seven}"
record lacking-listed ctrlist --check --names L1-dcache-load-misses
record overflow ctrcheck --json overflow
GUEST
        boot_x86 --cpu adl --smp 2

    { both_kernels new && cat; } <<'GUEST' | boot_x86 --cpu adl --smp 2 --kernel testing --libpfm testing
planted adl inst_retired.any
count vendor-names -e inst_retired.any:u,cpu_clk_unhalted.thread:u exact-hops
count regions --regions -e instructions:u taskset 2 regions
count shares-regions --regions -e PAPI_L2_TCA:u taskset 2 regions
count shares-by-process --per-process -e PAPI_L2_TCA:u sh -c 'taskset 1 exact-loop; taskset 2 exact-loop; :'
count adl-codes --dry-run -e cpu_clk_unhalted.ref_tsc,cpu_clk_unhalted.c01,cpu_clk_unhalted.pause \
    -e int_misc.unknown_branch_cycles,uops_retired.ms,topdown.backend_bound_slots true
GUEST
}

@test "Alder Lake counts what is planted, by every kind of name, as perf does" {
    is_planted adl inst_retired.any 196000
    recorded vendor-names
    holds '[.counts[] | [.status, .value]] == [["counted", 10000000], ["counted", 20000000]]'
}

@test "a new libpfm4's names have Intel's codes" {
    recorded adl-codes
    holds '[.opens[] | select(.pmu == "cpu_core").config] ==
        ["0x300", "0x10ec", "0x40ec", "0x40ad", "0x4c2", "0x2a4"]'
}

@test "seeded lists are exact in passes, as many as the dry run foretold" {
    seeded_lists_are_exact adl
}

@test "each pair of options counts what is planted, for a command that moves between the kinds" {
    pairs_are_right 1e9
}

@test "--per-process gives a process its count from whichever kind of core it ran on" {
    local -r loops='[.counts[] | select(.scope.comm == "exact-loop")]'
    recorded old-by-process
    holds "$loops | length == 2 and all(.status == \"scaled\" and (.value | within(13; 10000000)))" \
        '([.counts[].value // 0] | add) == .total.counts[0].value'
    recorded new-by-process
    holds "$loops | length == 2 and all(.status == \"counted\" and (.value | within(1; 10000000)))"
}

@test "sets are made for the small cores' counters, less the watchdog's" {
    local kernel mode
    for kernel in old new; do
        for mode in passes weak; do
            recorded $kernel-$mode
            holds '[.counts[].value] == [20000000, (range(1; 7) | (. * 256 + 196) * 1000)]' \
                'all(.counts[]; .status == "counted")' '.runs | length == 2'
        done
        recorded $kernel-none
        holds '[.counts[].status] == [(range(6) | "counted"), "not-counted"]'
    done
    conflicts group r6c4 'on cpu_atom, .*NMI watchdog'
}

@test "doctor finds the counters from a small core too" {
    local kernel
    for kernel in old new; do
        recorded $kernel-doctor
        holds 'finding("counters") | .value == 7 and (.summary | test("on every kind of core"))' \
            'finding("user-reads").summary | startswith("yes")'
    done
}

# ran_on_big_core KERNEL EVENT COUNT: the count is whole. Before Linux 6.2 the timekeeper has a clock
# of its own, which a stall of the emulator can put ahead, and the row is then called a lower bound.
ran_on_big_core() {
    holds "row(\"$2\") | .value == $3 and (.status == \"counted\" or
        (\"$1\" == \"old\" and .status == \"partial\" and .running_ns > 0.75 * .enabled_ns))"
}

@test "an event that the small cores lack is counted on the big ones, and is partial if that is short" {
    local kernel
    for kernel in old new; do
        recorded $kernel-lacking-big
        ran_on_big_core $kernel L1-dcache-load-misses:u 57636000
        recorded $kernel-lacking-both
        holds '.counts[0] | .status == "partial" and (.value | within(0.01; 57636000 / 2))'
        recorded $kernel-lacking-small
        holds '.counts[0] | lacks_value("not-counted") and (.reason | test("never ran on that kind"))'
    done
    recorded lacking-cpus
    holds '[.counts[].status] == ["partial", "counted"]'
    recorded lacking-by-cpu
    holds '[.counts[] | [.scope.cpu, .status]] == [[0, "counted"]]'
    recorded lacking-plan
    holds '[.opens[].pmu] == ["cpu_core"]'
    recorded lacking-listed
    grep -qx L1-dcache-load-misses <<<"$output"
}

# PAPI_L2_TCA is the code 0xe724 on the big cores, and 0x124 plus 0x224 on the small ones.
@test "a preset adds the formulas of both kinds, and is exact for a command that moves" {
    local -ri big=0xe724 small=$((0x124 + 0x224))
    local kernel
    for kernel in old new; do
        recorded $kernel-shares
        holds "counted(\"PAPI_L2_TCA:u\") | within(0.01; 500 * ($big + $small))" \
            'counted("PAPI_BR_INS:u") | within(0.01; 196000)'
        recorded $kernel-shares-big
        holds "counted(\"PAPI_L2_TCA:u\") == 1000 * $big"
    done
    recorded shares-apart
    holds '[.counts[] | [.scope.box, .status]] == [["cpu_atom", "counted"], ["cpu_core", "counted"]]' \
        ".counts[0].value | within(1; 500 * $small)" ".counts[1].value | within(0.01; 500 * $big)"
    recorded shares-by-cpu
    holds '[.counts[].status] == ["counted", "counted"]' ".counts[1].value | within(15; 540 * $small)"
    recorded shares-one-cpu
    holds "counted(\"PAPI_L2_TCA:u\") | within(15; 540 * $small)"
    recorded shares-metric
    holds 'all(.counts[], .metrics[]; .status == "counted")' \
        ".metrics[0].value | within(5; 64 * 500 * (337 + $small))"
    recorded shares-regions
    holds "[.counts[] | select(.scope.region | IN(\"long\", \"loop\"))] |
        all(.status == \"counted\") and (.[0].value - .[1].value | within(1; 900 * $small))"
    recorded shares-by-process
    holds "[.counts[] | select(.scope.comm == \"exact-loop\")] | all(.status == \"counted\") and
        (map(.value) | sort | (.[0] | within(5; 1000 * $small)) and (.[1] | within(5; 1000 * $big)))"
}

@test "a preset that the small cores lack is counted on the big ones, and is partial if that is short" {
    local kernel
    for kernel in old new; do
        recorded $kernel-shares-big
        ran_on_big_core $kernel PAPI_DP_OPS:u $((1000 * (0x1c7 + 2 * 0x4c7 + 4 * 0x10c7)))
        recorded $kernel-shares
        holds 'row("PAPI_DP_OPS:u").status == "partial"'
    done
    recorded shares-cpus
    holds '[.counts[].status] == ["counted", "partial"]'
}

@test "--no-merge gives a command's exact count on each kind of core" {
    local kernel
    for kernel in old new; do
        recorded $kernel-apart
        holds '[.counts[] | [.scope.box, .status, .value]] ==
            [["cpu_atom", "counted", 4999995], ["cpu_core", "counted", 5000005]]'
        recorded $kernel-apart-idle
        holds '[.counts[] | [.status, .value]] == [["counted", 0], ["counted", 10000000]]'
    done
}

@test "on whole CPUs the kinds of core are one row, unless --no-merge parts them" {
    local name
    for name in merged merged-again; do
        recorded $name
        holds '.counts | length == 1 and (.[0] | .scope == {} and .status == "counted" and
            (.value | within(5; 10400000)))'
    done
    recorded cpus-apart
    holds '[.counts[].scope.box] == ["cpu_atom", "cpu_core"]' 'all(.counts[].value; within(10; 5400000))'
}

@test "--cputype counts one kind, which is a lower bound for a command that also ran on the other" {
    recorded small
    holds 'counted("instructions:u") | within(10; 5400000)'
    recorded elsewhere
    holds 'row("instructions:u") | .status == "partial" and .value == .raw and
        (.value | IN(4999995, 5000000))'
}

@test "--per-cache follows the kernel's own cache files" {
    recorded caches
    holds '[.counts[] | [.scope.cache_level, .scope.cache]] == [[2, 0], [2, 1]]'
}

@test "the library reads by rdpmc on either kind of core, and its count follows the thread" {
    reads_agree adl
    local kernel
    for kernel in old new; do
        recorded $kernel-hop
        found '[.["in_user_space_\(range(4))"]] == [1, 1, 1, 1]' '[.["status_\(range(4))"]] == [0, 0, 0, 0]' \
            '[range(4) as $i | .["count_\($i)"] | within(1; 3000000 * ($i + 1))] | all'
    done
    recorded regions
    holds '[.counts[] | select(.scope.region | IN("long", "loop"))] |
        all(.status == "counted") and .[0].value - .[1].value == 9000000'
}

@test "overflows are called back on either kind of core" {
    local kernel
    for kernel in old new; do
        recorded $kernel-hop
        found '.overflowed | within(1; 10500000)' '.calls == 10' '.calls_while_running >= 9'
    done
    recorded overflow
    holds '[.checks[0].lines[].verdict] == ["pass", "pass", "pass", "pass"]'
}

# On the small core an event's code over 1,000 is its share in percent of five slots a cycle.
@test "each kind of core has its own tree, for a command that moves between them" {
    recorded trees
    holds '.metrics | map(select(.topdown)) | length == 22 and all(.value)' \
        "[.metrics[] | select(.name == \"retiring\")] | map(.scope.box) == [\"cpu_core\", \"cpu_atom\"]
            and (.[0].value | within(0.01; 40)) and (.[1].value | within(1; $((0xc2)) / 1000))"
}

@test "intervals hold the true shares of functions on a small core, on either kernel" {
    functions_hold old-functions
    functions_hold new-functions
}

@test "a region of the whole process adds up threads on both kinds of core" {
    team_is_whole old-team
    team_is_whole new-team
}

@test "threads that move while their counters are read do not look multiplexed, unless they are" {
    local kernel
    for kernel in old new; do
        recorded $kernel-restless
        holds '[.counts[] | select(.scope.region)] | length == 200 and all(.status == "counted")'
        recorded $kernel-restless-ticks
        holds '[.intervals[].counts[]] | length > 2 and all(.status == "counted")'
        recorded $kernel-restless-crowded
        holds '[.counts[] | select(.scope.region)] | group_by(.scope.region) |
            length == 100 and all(any(.status != "counted"))'
    done
}
