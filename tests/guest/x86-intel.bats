#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Quoted filters are jq's, and helpers.bash sets variables.
# Linux's Intel core driver with the NMI watchdog on: Haswell-EP with SMT and Sapphire Rapids under
# Debian's kernel, and Sapphire Rapids under a new one. x86-uncore.bats has Skylake-SP and Ice Lake-SP.

load x86

setup_file() {
    { seeded_commands hsw_ep && cat; } <<'GUEST' | boot_x86 --cpu hsw_ep --smp 2,threads=2
planted hsw_ep INST_RETIRED:ANY_P
any_thread='{cpu/event=0x3c,any=1,name=any/,r10e,r19c,r10d,r2c2}:u'
conflict watchdog -e "$any_thread"
count watchdog-weak --multiplex passes -e "${any_thread}W" exact-loop
conflict counter-2 -e '{L1D_PEND_MISS:PENDING,CYCLE_ACTIVITY:CYCLES_L1D_PENDING}'
conflict halved -e '{MEM_LOAD_UOPS_RETIRED:L1_HIT,r10e,r19c}'
offcore() { echo "cpu/event=0xb7,umask=1,offcore_rsp=$1,name=offcore$1/"; }
conflict offcore --multiplex none -e "$(offcore 1),$(offcore 2),$(offcore 4)"
count tlb -e iTLB-loads:u,iTLB-load-misses:u,dTLB-loads:u,dTLB-load-misses:u --multiplex passes exact-loop
record tree-shared ctrstat -o - --td-level 2 --all-user exact-loop
record tree-passes ctrstat -o - --td-level 2 --all-user --multiplex passes exact-loop
record tree-by-cpu ctrstat -o - --topdown -a -A exact-hops
count threads -a --per-core -e instructions:u exact-hops
echo 0 >/proc/sys/kernel/nmi_watchdog
conflict any-thread -e "$any_thread"
GUEST

    { seeded_commands spr && cat; } <<'GUEST' | boot_x86 --cpu spr
planted spr inst_retired.any
count topdown -e topdown-retiring:u,topdown-fe-bound:u exact-loop
count topdown-by-process --per-process -e topdown-retiring:u,cycles:u exact-forks
count topdown-alone-by-thread --per-thread -e topdown-retiring:u exact-forks
stale_slots stale --json -e slots:u,topdown-retiring:u,instructions:u
stale_slots stale-with-kernel --json -e slots,topdown-retiring,instructions
stale_slots stale-tree --topdown --all-user
record tree-readme ctrstat -o - --topdown --td-level 2 --all-user exact-loop
record tree-regions ctrstat -o - --topdown --all-user --regions regions 3333000 1
record tree-compared ctrstat -o - --topdown --all-user -r 2 --compare exact-loop exact-forks
mkdir /tmp/cgroups && mount -t cgroup2 none /tmp/cgroups && mkdir /tmp/cgroups/new
record tree-no-controller ctrstat -o - --topdown -a -G new true
echo +pids >/tmp/cgroups/cgroup.subtree_control
record tree-cgroup ctrstat -o - --topdown --all-user -a -G new sh -c 'echo $$ >/tmp/cgroups/new/cgroup.procs; exec exact-loop'
count halves --per-process -e cycles:u exact-halves
count nested-halves --per-process -e cycles:u sh -c 'sh -c "exact-halves; :"; :'
count periods -r 4 --per-command -e instructions:u exact-loop
conflict front-end -e '{FRONTEND_RETIRED:DSB_MISS,FRONTEND_RETIRED:L1I_MISS}'
via="ctrstat -o /dev/null -a -e r1c2:D,r2c2:D,r3c2:D,r4c2:D,r5c2:D,r6c2:D,r7c2:D"
count crowded --multiplex passes -e '{r1c4,r2c4}' exact-loop
count crowded-none --multiplex none -e r1c4,r2c4 exact-loop
via="env LD_PRELOAD=/usr/bin/host-only.so"
count host-only --multiplex passes -e "$(printf 'r%dc4:u,' 1 2 3 4 5 6 7 8)r9c4:u" exact-loop
count host-only-by-process --per-process -e instructions:u exact-forks
count host-only-regions --regions -e instructions:u regions
count guests-only -e instructions:G true
record host-only-library $via self count instructions:u
via=as-user
count paranoid -e cycles,page-faults true
GUEST

    { pair_commands && cat; } <<'GUEST' | boot_x86 --cpu spr --kernel testing --libpfm testing --icount 3
planted new inst_retired.any
record tree-by-process ctrstat -o - --topdown --all-user --per-process exact-forks
record new-topdown ctrstat --json -o - --per-process -e topdown-retiring:u exact-forks
names=cpu_clk_unhalted.thread,inst_retired.any,topdown.backend_bound_slots,topdown.br_mispredict_slots
names=$names,topdown.memory_bound_slots,int_misc.unknown_branch_cycles,uops_retired.ms
names=$names,mem_trans_retired.store_sample
count emr --dry-run --pmu emr -e $names,arith.idiv_active true
count gnr --dry-run --pmu gnr -e $names,topdown.bad_spec_slots,exe.amx_busy,frontend_retired.misp_ant true
GUEST
}

# drawn NAME PATTERN...: the table has a line that matches each pattern.
drawn() {
    local pattern
    recorded "$1"
    for pattern in "${@:2}"; do
        grep -Eq -- "$pattern" <<<"$output" || { echo "no line matches $pattern" && return 1; }
    done
}

@test "Haswell-EP and Sapphire Rapids count what is planted, by every kind of name, as perf does" {
    is_planted hsw_ep INST_RETIRED:ANY_P 196000
    is_planted spr inst_retired.any 196000
    is_planted new inst_retired.any 196000
}

@test "the library counts the same by rdpmc as by system call" {
    reads_agree hsw_ep
    reads_agree spr
    reads_agree new
}

@test "seeded lists are exact in passes, as many as the dry run foretold" {
    seeded_lists_are_exact hsw_ep
    seeded_lists_are_exact spr
}

@test "each pair of options counts what is planted, and estimates are within 15%" {
    pairs_are_right 15
}

@test "any-thread cycles take the fixed counter, so four more events fit beside them" {
    recorded any-thread
    holds '[.counts[] | [.status, .value]] | map(.[0]) == [range(5) | "counted"]' \
        '[.counts[].value] == [20000000, 270000, 412000, 269000, 706000]'
    recorded any-thread-plan
    holds '.skipped == []'
}

@test "a group that the watchdog leaves no room for says so, and :W cures it" {
    conflicts watchdog r2c2 'NMI watchdog holds a counter.*add :W'
    recorded watchdog
    holds 'counted("any") == 20000000'
    recorded watchdog-weak
    holds '[.counts[].value] == [20000000, 270000, 412000, 269000, 706000]' \
        'all(.counts[]; .status == "counted")'
}

@test "a conflict names the counter, the register or the erratum that causes it" {
    conflicts counter-2 CYCLE_ACTIVITY:CYCLES_L1D_PENDING 'wants counter 2, and none is left after 1 other'
    conflicts offcore offcore4 'needs an offcore response register.*offcore1, offcore2'
    conflicts halved r19c 'With SMT on.*half of its counters.*MEM_LOAD_UOPS_RETIRED:L1_HIT'
    conflicts front-end FRONTEND_RETIRED:L1I_MISS 'needs the front-end register.*FRONTEND_RETIRED:DSB_MISS'
}

@test "another program's counters are blamed on it, with no advice to use the mode already in use" {
    recorded crowded
    holds 'all(.counts[]; lacks_value("not-counted") and (.reason | test("another program.*:W")))' \
        'explanations | test("multiplex passes") | not'
    recorded crowded-none
    holds 'row("r2c4").reason | test("Another program or a watchdog holds a counter")'
}

@test "a core's row adds up its two threads" {
    recorded threads
    holds '.counts | length == 1 and .[0].cpus == 2 and .[0].value >= 10000000'
}

@test "the iTLB's miss rate is of its hits and misses, as the kernel's loads are only the hits" {
    recorded tlb
    holds 'first(.metrics[] | select(.name == "itlb_load_miss_rate")) | .unit == "% of L1 TLB misses"
            and (.value | within(1e-6; 100 * 389 / (389 + 24709)))' \
        'first(.metrics[] | select(.name == "dtlb_load_miss_rate")).unit == "% of loads"'
}

@test "top-down events count their planted shares of the slots" {
    recorded topdown
    holds 'counted("topdown-retiring:u") | within(0.001; 40000000)' \
        'counted("topdown-fe-bound:u") | within(0.001; 20000000)'
}

@test "slots that Linux takes from another task are taken out, and leave the shares estimates" {
    recorded stale
    holds 'counted("slots:u") == 10 * counted("instructions:u")' \
        '(row("topdown-retiring:u").value / counted("slots:u")) | within(0.001; 0.4)' \
        'row("topdown-retiring:u") | .status == "scaled" and (.reason | test("another task"))'
    recorded stale-with-kernel
    holds '(counted("topdown-retiring") / counted("instructions")) | within(1; 4)'
    drawn stale-tree '^ Top-down, 16.[78]M cycles' '^  retiring +~40.0% .* scaled ' "another task's"
}

@test "top-down events are split by task where the kernel allows it, and else keep their total" {
    recorded new-topdown
    # A child that was preempted at its start has an estimate, which the planted shares make right.
    holds '.counts | all(.status == "counted" or (.reason | test("another task"))) and length == 4' \
        '[.counts[].value / 1e4 | round] == [400, 4000, 4000, 4000]'
    local name
    for name in topdown-by-process topdown-alone-by-thread; do
        recorded $name
        holds 'row("topdown-retiring:u").value | within(0.001; 124000000)' \
            'row("topdown-retiring:u") | .scope == {} and (.note | test("cannot be sampled"))'
    done
    recorded topdown-by-process
    holds '[.counts[] | select(.event == "cycles:u" and .parent).value | within(7; 20000000)] ==
        [true, true, true]'
}

@test "the README's top-down tree is what Sapphire Rapids gives" {
    recorded tree-readme
    diff <(sed -n '/Top-down,/,/td-level 3/p' <<<"$output" | grep -v -e elapsed -e '^$') \
        <(sed -n '/Top-down,/,/td-level 3/s/^    //p' "$BATS_TEST_DIRNAME/../../README.md")
}

@test "a tree is drawn for each region, CPU, cgroup and process, and for a comparison" {
    drawn tree-regions '^ Top-down for region long, 3 calls, 50.0M cycles' '^  backend_bound +29.8% '
    drawn tree-by-cpu '^ Top-down in total, ' '^ Top-down for CPU0, ' '^ Top-down for CPU1, '
    drawn tree-cgroup '^ Top-down for cgroup new, 16.[78]M cycles' '^  retiring +40.0% '
    drawn tree-no-controller 'cgroup new: unsupported \[1\]$' '\[1\] the perf_event controller'
    drawn tree-by-process '^ Top-down, 51.7M cycles' '^ Top-down for exact-forks [0-9]+, 1.7M cycles'
    [[ $(grep -c '^  retiring  *~\?40.0% ' <<<"$output") == 5 ]]
    drawn tree-compared '^  td_cycles .* \+210.00% .* higher$' '^  retiring +40.0% +~?40.0% +0.00 '
}

@test "a tree that does not fit on the counters says that it is an estimate, and is exact in passes" {
    drawn tree-shared '^  retiring +(~.* scaled, ran [0-9]+%|not-counted)'
    drawn tree-passes '^  retiring +[0-9.]+% ' '^  \|- memory_bound +-?[0-9.]+% '
    [[ $output != *scaled* ]]
}

@test "a parent that forks short children keeps its own samples, at any depth" {
    local name
    for name in halves nested-halves; do
        recorded $name
        holds '[.counts[] | select(.scope.comm == "exact-halves")][0].value | within(10; 80000000)'
    done
}

@test "each run draws its own period" {
    recorded periods
    holds '[.runs[].counts[] | select(.scope.comm == "exact-loop").value] |
        length == 4 and (unique | length > 1) and all(. > 8750000 and . <= 10000000)'
}

@test "a PMU that wants exclude_guest gets it, in trials, anchors, regions and the library" {
    recorded host-only
    holds '[.counts[].value] == [range(1; 10) | (. * 256 + 196) * 1000]' '.runs | length == 2' \
        'all(.counts[]; .status == "counted" and (.note | test("virtual machines")))'
    recorded host-only-by-process
    holds '.total.counts[0].value == 31000000'
    recorded host-only-regions
    holds '[.counts[] | select(.scope.region | IN("long", "loop")).value] | .[0] - .[1] == 9000000'
    recorded host-only-library
    found '.set0_status0 == 0 and (.set0_value0 | within(1; 3000000))'
    recorded guests-only
    holds '.counts[0] | lacks_value("unsupported")'
}

@test "a user who may count nothing is not told that user mode was counted" {
    recorded paranoid
    holds 'all(.counts[]; lacks_value("denied"))' '.warnings == []'
}

@test "a new libpfm4's names have Intel's codes on Emerald Rapids and Granite Rapids" {
    local -r codes='[.opens[] | .config + (.config1 | if . == "0x0" then "" else "/" + . end)]'
    local -r both='"0x3c", "0xc0", "0x2a4", "0x8a4", "0x10a4", "0x40ad/0x7", "0x4c2/0x8", "0x2cd"'
    recorded emr
    holds "$codes == [$both, \"0x10008b0\"]"
    recorded gnr
    holds "$codes | .[:9] == [$both, \"0x4a4\"] and (.[9] | startswith(\"0x2b7\")) and .[10] == \"0x2c6/0x9\""
}
