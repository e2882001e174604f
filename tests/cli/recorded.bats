#!/usr/bin/env bats
# ctrreport -M and --topdown: metrics from recorded counts. The hardware counts are made up.

load helper

# counts EVENT VALUE...: the lines of perf stat -x';' for those events, each after $before.
counts() {
    while (($#)); do
        echo "${before-}$2;;$1;1000;100.00;;"
        shift 2
    done
}

# shows OPTION...: leaves the report of perf.txt, or of $file, in report.json.
shows() {
    exits 0 ctrreport show --json "$@" "${file:-perf.txt}"
    cp out report.json
}

# metrics EXPECTED [FILTER]: each metric's name and value to three decimals, or the filter's result.
metrics() {
    same "$(jq -r "def rounded: if . then (. * 1000 | round) / 1000 else . end;
        [.metrics[] | select(has(\"row\") | not) | ${2:-\"\\(.name)=\\(.value | rounded)\"}] | join(\" \")" \
        report.json)" "$1"
}

level_1() {
    same "$(jq -cS '[.metrics[] | select(.level == 1) | {(.name): (.value | round)}] | add' report.json)" \
        "{\"backend_bound\":$4,\"bad_speculation\":$2,\"frontend_bound\":$3,\"retiring\":$1}"
}

spr_level_1() {
    counts TOPDOWN.SLOTS 1000 topdown-retiring 400 cpu/topdown-bad-spec/ 100 r8200 200 \
        cpu/event=0,umask=0x83/ 300 INT_MISC.UOP_DROPPING 10
}

@test "events are matched by encoding, whatever they were called" {
    local cpu cycles instructions
    while read -r cpu cycles instructions; do
        counts "$cycles" 200 "$instructions" 500 >perf.txt
        shows --pmu "$cpu" -M ipc
        metrics ipc=2.5
        check '.warnings == []'
    done <<'END'
spr cpu-cycles:upp inst_retired.any:upp
skx CPU_CLK_UNHALTED.THREAD_P r5300c0
zen4 ls_not_halted_cyc cpu/event=0xc0/
arm_n2 r11 armv8_pmuv3_0/inst_retired/
power9 PM_CYC instructions
END
    keep report.json
    counts r3c 100 cycles 200 my_branches 50 >perf.txt
    shows --pmu skx --define 'x = cycles / [r4c4/name=my_branches/]'
    metrics x=4
    counts r3c 200 cpu/event=0xc0,cmask=1/ 500 >perf.txt
    exits 2 ctrreport show --pmu skx -M ipc perf.txt
    says 'perf.txt has no count of instructions,' && says 'ctrstat -M ipc --save'
}

@test "the tree goes as deep as the counts allow, and hides them" {
    spr_level_1 >perf.txt
    shows --pmu spr --topdown
    level_1 40 11 19 30
    check '[.metrics[].level] | max == 1' 'all(.counts[]; .operand)' \
        '.metrics[] | select(.name == "backend_bound") | .exceeds_threshold'
    shows --pmu spr --td-level 2
    check '.metrics[] | select(.name == "memory_bound") |
        .status == "not-counted" and (.reason | mentions("no count of topdown-mem-bound"))'
    counts topdown-mem-bound 250 >>perf.txt
    shows --pmu spr --topdown
    metrics 'memory_bound=25 core_bound=5' 'select(.level == 2) | "\(.name)=\(.value | rounded)"'
    keep report.json

    # The tree is saved with the report, and is drawn again with no CPU named.
    cp report.json saved.json
    file=saved.json shows --topdown
    diff saved.json report.json
    file=saved.json shows --td-level 1
    check '[.metrics[].level] == [1, 1, 1, 1]'
}

@test "the events show whether SMT was on, unless the user says" {
    local common=(IDQ_UOPS_NOT_DELIVERED.CORE 800 UOPS_ISSUED.ANY 2000 UOPS_RETIRED.RETIRE_SLOTS 1600)
    counts "${common[@]}" cycles 1000 INT_MISC.RECOVERY_CYCLES 50 >perf.txt
    shows --pmu skx --topdown
    level_1 40 15 20 25
    check '.warnings[0] | mentions("SMT off")'
    says 'SMT off'
    shows --pmu skx --topdown --constant '#SMT_on = 0'
    check '.warnings == []'
    exits 2 ctrreport show --pmu skx --td-level 1 --constant smt_on=1 perf.txt
    says 'no count of .*any'

    counts CPU_CLK_UNHALTED.THREAD_ANY 4000 INT_MISC.RECOVERY_CYCLES_ANY 200 >>perf.txt
    shows --pmu skx --topdown
    level_1 20 10 10 60
    check '.warnings[0] | mentions("SMT on")'
}

@test "a metric takes one privilege level, and the copies of one group" {
    counts cycles:k 100 instructions:k 50 instructions:u 900 cycles:u 300 branch-misses:u 9 >perf.txt
    shows -M ipc,ipc:u,branch_mpki
    metrics 'ipc=0.5 ipc:u=3 branch_mpki=10'
    metrics 'kernel user user' '.domain[]'
    counts cycles:k 100 instructions:u 900 >perf.txt
    exits 2 ctrreport show -M ipc perf.txt

    printf '%s\n' '100,,cycles,600,60.00,,' '7,,branches,601,60.00,,' \
        '200,,cycles,400,40.00,,' '500,,instructions,402,40.00,,' >perf.txt
    shows -M ipc
    metrics 'ipc=2.5'
    metrics scaled .status
}

@test "each interval and CPU has its own value, and the total is not their mean" {
    {
        before='1.000000000;CPU0;' counts cycles 100 instructions 100
        before='1.000000000;CPU1;' counts cycles 100 instructions 200
        before='3.000000000;CPU0;' counts cycles 300 instructions 900
        before='3.000000000;CPU1;' counts cycles 0 instructions 0
    } >perf.txt
    shows -M ipc --define 'rate = 1e9 * cycles / duration_time'
    metrics '0=2.5 1=2 0=133.333 1=33.333' '"\(.scope.cpu)=\(.value | rounded)"'
    check '[.intervals[] | [.metrics[].value]] == [[1, 2, 100, 100], [3, null, 150, 0]]'
    keep report.json
    exits 2 ctrreport show -M branch_mpki perf.txt
    says 'no count of branch-misses'
}

@test "kinds of core are added without perf's scaling" {
    printf '%s\n' '4000,,cpu_core/cycles/,750,75.00,,' '8000,,cpu_atom/cycles/,250,25.00,,' \
        '12000,,cpu_core/instructions/,750,75.00,,' '4000,,cpu_atom/instructions/,250,25.00,,' >perf.txt
    shows --pmu adl -M ipc --define all=cycles
    metrics 'ipc=2 all=5000'
    metrics 'counted counted' .status
    # This one also shared its counter, for half of the time on its kind.
    echo '80,,cpu_core/branches/,375,37.50,,' >>perf.txt
    shows --pmu adl --define 'big=[cpu_core/branches/]'
    metrics '60 scaled' '(.value | tostring), .status'
    # perf 6.1 cuts the shares, here 96.1% and 3.9%, to whole percents.
    printf '%s\n' '1000,,cpu_core/cycles/,961,96.00,,' '5000,,cpu_atom/cycles/,39,3.00,,' >cut.txt
    file=cut.txt shows --pmu adl --define all=cycles
    metrics all=1156
    sed -i /cpu_atom.inst/d perf.txt
    exits 2 ctrreport show --pmu adl -M ipc perf.txt
}

@test "a sum over the kinds of core has a value on a CPU of either kind" {
    before='CPU0;' counts cpu_core/mem_inst_retired.all_loads/ 30 >perf.txt
    before='CPU1;' counts cpu_atom/mem_uops_retired.all_loads/ 4 >>perf.txt
    shows --pmu mtl -M PAPI_LD_INS
    metrics '0=30 1=4' '"\(.scope.cpu)=\(.value)"'

    counts cpu_core/mem_inst_retired.all_loads/ 30 longest_lat_cache.miss 5 >perf.txt
    shows --pmu mtl -M PAPI_LD_INS,PAPI_L3_TCM --define loads=mem_inst_retired.all_loads
    metrics 'not-counted counted partial' .status
}

@test "uncore boxes are added in any unit, and constants are never made up" {
    printf '%s\n' '1024.00,MiB,uncore_imc_0/cas_count_read/,1,100.00,,' \
        '2000000000,ns,duration_time,1,100.00,,' >perf.txt
    shows --pmu skx -M memory_read_bandwidth
    metrics 'partial 0.537' '.status, (.value | rounded | tostring)'
    echo '16777216,,UNC_M_CAS_COUNT.RD [uncore_imc_11],1,100.00,,' >>perf.txt
    shows --pmu skx -M memory_read_bandwidth --define 'boxes=source_count(UNC_M_CAS_COUNT.RD)'
    metrics 'memory_read_bandwidth=1.074 boxes=2'

    counts UNC_CHA_CLOCKTICKS 100 UNC_M_CAS_COUNT.WR 48 >perf.txt
    local each='each = UNC_M_CAS_COUNT.WR / source_count(UNC_M_CAS_COUNT.WR) / #num_packages'
    exits 2 ctrreport show --pmu skx --define "$each" perf.txt
    says "--constant 'source_count\(uncore_imc\)=N'"
    shows --pmu skx --define "$each" --constant num_packages=2 --constant 'source_count(uncore_imc)=6'
    metrics each=4
    exits 2 ctrreport show --pmu skx -M memory_write_bandwidth perf.txt
    says 'no count of duration_time'
}

@test "a saved report gives what the live run gave, in every split" {
    need user watchpoints
    local options formula='share = 100 * writes / (writes + page-faults)'
    local rows='[(., .totals // empty, .intervals[]?) | .metrics[] | select(.name == "share") |
        [.scope, .status, ([.value, .stats.stddev] | map(if . then . * 1e6 | round else . end))]]'
    for options in '' '-r 3' '-r 2 --multiplex passes' '-I 1000' --per-thread; do
        # shellcheck disable=SC2086 # several options
        ctrstat $options --quiet --save live.json --define "writes=[$(watchpoint)]" \
            --define "$formula" -e writes,page-faults -M share work writes 1234
        jq 'del(.. | .metrics?[]? | select(.name == "share"))' live.json >counts.json
        file=counts.json shows --define "$formula"
        same "$(jq -c "$rows" report.json)" "$(jq -c "$rows" live.json)"
        check '.metrics[0] | .name == "share" and .value > 50'
    done
    keep report.json
}

@test "a report records its CPU, and what a renamed event was" {
    need user
    ctrstat --quiet --save run.json -e 'software/config=2,name=cycles/' true
    file=run.json shows --define 'twice = 2 * page-faults'
    check '.metrics[0].value == 2 * value("cycles")' '.counts[0].spec | startswith("software/")'
    exits 2 ctrreport show --define 'twice = 2 * cycles' run.json

    spr_level_1 >perf.txt
    ctrreport show --json perf.txt |
        jq 'del(.source) | .runs[0].exit = {code: 0} | .machine.cpu = "other"' >old.json
    exits 2 ctrreport show --topdown old.json
    says 'which CPU' && says --pmu
    jq '.machine.cpu_id = "GenuineIntel-6-8F-8"' old.json >run.json
    file=run.json shows --topdown
    level_1 40 11 19 30
    check '.warnings == []'
}

@test "diff and merge take metrics, and a merged report gives the mean of its ranks" {
    counts cycles 1000000 instructions 2000000 >base
    counts cycles 3000000 instructions 3000000 >new
    exits 0 ctrreport diff --csv -M ipc base new
    says '^ipc,.*-50' out
    ctrreport merge --json -M ipc base new >report.json
    metrics ipc=1.5
    ctrreport merge --json base new >job.json
    file=job.json shows -M ipc
    metrics ipc=1.5
    check '[.runs[].metrics[].value] == [2, 1]' '.metrics[0].over_ranks.min == 1'
    keep report.json
}

@test "mistakes in the options are named" {
    counts cycles 1 >perf.txt
    exits 2 ctrreport show -M icp perf.txt
    says "unknown metric 'icp'"
    exits 2 ctrreport show --pmu nonesuch --topdown perf.txt
    says "unknown PMU 'nonesuch'"
    exits 2 ctrreport show --pmu spr perf.txt
    says 'go with -M'
    exits 2 ctrreport show -M ipc --constant sockets=2 perf.txt
    says "'sockets'"
    exits 2 ctrreport show -M ipc --constant smt_on perf.txt
    says NAME=VALUE
}
