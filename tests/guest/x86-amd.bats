#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Quoted filters are jq's, and helpers.bash sets variables.
# Linux's AMD drivers with the NMI watchdog on: Zen 3 and Zen 4 under Debian's kernel, and Zen 5
# under a new one. Each two CPUs share an L3 cache.

load x86

setup_file() {
    boot_x86 --cpu zen3 --smp 4 <<'GUEST'
planted zen3 RETIRED_INSTRUCTIONS
count_team team
l3=amd_l3/event=4,umask=0xff,name=l3/
count l3-chosen -C 3 -e $l3 exact-pulse
count l3-caches -a --per-cache -e $l3 exact-pulse
count l3-cores -a --per-core -e $l3 exact-pulse
count l3-sweep --sweep amd_l3 exact-pulse
for cpu in 0 2; do
    OMPI_COMM_WORLD_RANK=$((cpu / 2)) OMPI_COMM_WORLD_SIZE=2 \
        ctrstat -C $cpu --per-socket -e $l3 --json -o rank%r.json exact-pulse
done
record l3-merged ctrreport merge --json rank0.json rank1.json
count tlb --all-user -e dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses exact-loop
GUEST

    # Bergamo, whose model Debian 12's libpfm4 does not take for a Zen 4.
    { seeded_commands zen4 && pair_commands && cat; } <<'GUEST' | boot_x86 --cpu EPYC-Milan,model=160
planted zen4 RETIRED_INSTRUCTIONS
count zen4-tree --td-level 2 --all-user --multiplex passes exact-loop
conflict pairs -e '{r1c2,r103,r203,r2c2}'
conflict watchdog --multiplex none -e r1c2,r2c2,r3c2,r4c2,r5c2,r6c2
record library self count RETIRED_INSTRUCTIONS:u,PAPI_FP_OPS:u
record doctor ctrcheck doctor --json
GUEST

    boot_x86 --cpu zen5 --kernel testing --libpfm testing <<'GUEST'
planted zen5 RETIRED_INSTRUCTIONS
count by-process --per-process -e cycles:u,RETIRED_SSE_AVX_FLOPS:ANY:u exact-forks
record checks ctrcheck --json million inherit domains overflow
GUEST
}

@test "Zen 3, 4 and 5 count what is planted, by every kind of name, as perf does" {
    local model
    for model in zen3 zen4 zen5; do
        is_planted $model RETIRED_INSTRUCTIONS 194000
    done
}

@test "the library counts the same by rdpmc as by system call" {
    local model
    for model in zen3 zen4 zen5; do
        reads_agree $model
    done
}

@test "seeded lists are exact in passes, as many as the dry run foretold" {
    seeded_lists_are_exact zen4
}

@test "each pair of options counts what is planted" {
    pairs_are_right 1e9
}

@test "a conflict names the paired counters, or the watchdog" {
    conflicts pairs r2c2 'event 0x03 takes a pair of counters: r103, r203'
    conflicts watchdog r6c2 'NMI watchdog holds a counter'
    recorded doctor
    holds 'finding("counters").value == 5' 'finding("nmi-watchdog").value == 1'
}

@test "the library has vendor events and presets on a CPU that libpfm4 does not detect" {
    recorded library
    found '.set0_status0 == 0 and .set0_status1 == 0' '.set0_value0 | within(1; 3000000)' \
        '.set0_value1 > 0'
}

@test "-C counts the L3 cache of the chosen CPU, and not its whole socket" {
    recorded l3-chosen
    holds 'counted("l3") == 1001065284' 'row("l3").note | test("the chosen CPUs. L3 caches")'
}

@test "an L3's count is split by cache, and is never shown as one core's" {
    recorded l3-caches
    holds '[.counts[] | [.scope.cache, .value]] == [[0, 1000065284], [2, 1001065284]]'
    recorded l3-cores
    holds '[.counts[] | [.scope, .value]] == [[{socket: 0, die: 0}, 2001130568]]'
    recorded l3-sweep
    holds '[.counts[] | [.event, .scope.cpu, .value]] == [["llc_lookups", 0, 1000065284],
        ["llc_lookups", 2, 1001065284], ["llc_misses", 0, 1000000260], ["llc_misses", 2, 1001000260]]'
}

@test "ranks that counted different L3 caches of a socket are not taken for copies of one count" {
    recorded l3-merged
    holds '.counts[0].status == "partial"'
}

@test "the TLBs' miss rates are of the misses in their first level" {
    recorded tlb
    holds '[.metrics[] | [.name, .unit, (.value * 100 | round)]] ==
        [["dtlb_load_miss_rate", "% of L1 TLB misses", 9412], ["itlb_load_miss_rate", "% of L1 TLB misses", 9980]]'
}

@test "a new kernel gives each process its exact counts, also of an event that takes a pair" {
    recorded by-process
    holds '[.counts[] | select(.event == "cycles:u").value] == [2e6, 2e7, 2e7, 2e7]' \
        '[.counts[] | select(.event != "cycles:u").value] as $flops | $flops[1] > 0 and
            all($flops[1:][]; within(0.001; 10 * $flops[0]))'
}

@test "ctrcheck passes" {
    recorded checks
    holds '[.checks[].lines[].verdict] | unique == ["pass"]'
}

# The loop has 120 million slots, so an event's code over 1,200 is its share in percent.
@test "Zen 4's tree has the shares of the planted counts" {
    recorded zen4-tree
    holds "share(\"retiring\") | within(1e-6; $((0xc1)) / 1200)" \
        "share(\"bad_speculation\") | within(1e-6; $((0x7aa - 0xc1)) / 1200)" \
        "share(\"smt_contention\") | within(1e-6; $((0x1000060a0)) / 1200)" \
        '.metrics | map(select(.topdown)) | length == 13 and all(.status == "counted")'
}

@test "a region of the whole process has every thread's instructions, on four CPUs" {
    team_is_whole team
}
