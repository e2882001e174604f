#!/usr/bin/env bats
# Which events share the counters, in plans for other CPUs; and the schemas for passes and plans.

load helper

# passes CPU EVENTS
passes() {
    plan --pmu "$1" --multiplex passes -e "$2" true
}

by_pass='[.opens | group_by(.pass)[] | map(.event) | join(" ")]'

# spoilt FILTER...: the schema refuses report.json after each of these changes, in one place.
spoilt() {
    local filter
    local -i n=0
    for filter; do
        n+=1
        jq "$filter" report.json >"bad-$n.json"
    done
    exits 1 validate report.json bad-*.json
    same "$(cut -d: -f1 out | sort -u | wc -l)" "$#"
    never_says '^report.json' out
}

@test "an alternative code is taken only where it is needed, and the plan says so" {
    plan --pmu power9 -e '{PM_CYC_ALT,PM_INST_CMPL_ALT}' true
    check 'column([.event, .config, .alternative_to])
            == [["PM_CYC_ALT", "0x2001e", null], ["PM_INST_CMPL_ALT", "0x10002", "0x20002"]]' \
        '.decisions | length == 1 and (.[0] | mentions("PM_INST_CMPL_ALT.*0x10002"))'
    plan --pmu power9 -e PM_CYC_ALT2,PM_INST_CMPL_ALT true
    check 'column(.config) == ["0x3001e", "0x20002"]' '.decisions == []'
}

@test "POWER9's generic events are tied to counters too" {
    plan --pmu power9 -e PM_CYC_ALT,cache-references,cache-misses true
    check '.opens[0].config == "0x3001e"'
    plan --pmu power9 -e '{branches,branch-misses}' true
    check '.skipped[0].reason | mentions("branch-misses wants PMC4.*branches wants PMC4")'
}

@test "a group that cannot fit says who wants which counter, and :W splits it" {
    plan --pmu power9 -e '{PM_RUN_PURR,PM_L2_LD,PM_CYC}' true
    check 'column(.event) == ["PM_RUN_PURR", "PM_CYC"]' \
        '.skipped[0].reason | mentions("PM_L2_LD wants PMC1.*selected on PMC4.*PM_RUN_PURR wants PMC4")'
    plan --pmu power9 -e '{PM_1PLUS_PPC_CMPL,PM_ANY_THRD_RUN_CYC}:W' true
    check 'column(.group) == [0, 1]' '.skipped == []'
}

@test "from POWER8 on, each counter has its own domain" {
    local cpu
    for cpu in power8 power9 power10; do
        passes $cpu PM_CYC:u,PM_CYC:k
        check "$by_pass"' == ["PM_CYC:u PM_CYC:k"]'
        plan --pmu $cpu --multiplex none -e '{PM_CYC:u,PM_INST_CMPL:k}' true
        check '.skipped == []'
    done
}

@test "POWER7 counts one domain at a time" {
    mkdir -p bin/catalogs
    cp "$BUILD/ctrstat" bin
    sed 's/"power8"/"power7"/' "$SOURCE/data/catalogs/power8.json" >bin/catalogs/power7.json
    PATH=$PWD/bin:$PATH
    plan --pmu power7 -e '{PM_CYC:u,PM_INST_CMPL:k}' true
    check '.skipped[0].reason | mentions("differ in domain")'
}

# passes_needed ARG...: prints the number of passes in the plan.
passes_needed() {
    plan --multiplex passes "$@" true
    jq '[.opens[].pass] | max + 1' report.json
}

@test "a dry run knows counters 0 to 3, with or without libpfm4's table for the CPU" {
    local cpu
    for cpu in icx spr emr gnr; do
        same "$cpu $(passes_needed --pmu $cpu -e r124,r224,r424,r824,r1024,r2124,r2224)" "$cpu 2"
        same "$cpu $(passes_needed --pmu $cpu -e r1c4,r2c4,r4c4,r8c4,r10c4,r20c4,r40c4)" "$cpu 1"
    done
}

@test "a dry run knows Zen's pairs, the offcore registers and the fixed counters" {
    same "$(passes_needed --pmu zen4 -e r103,r203,r403)" 1
    same "$(passes_needed --pmu zen4 -e r103,r203,r403,rc2)" 2
    same "$(passes_needed --pmu skx -e LLC-loads,LLC-load-misses)" 1
    same "$(passes_needed --pmu skx -e LLC-loads,LLC-load-misses,LLC-stores)" 2
    same "$(passes_needed --pmu skx -e r20003c,r10e,r19c,r10d,r2c2)" 1
    same "$(passes_needed --pmu skx -e ref-cycles:u,ref-cycles:k)" 2
}

@test "a dry run leaves a counter to the machine's NMI watchdog" {
    "$SOURCE/tests/machines/make" amd m
    same "$(passes_needed --sysroot m -e r1,r2,r4,r5,r6,r7)" 1
    echo 1 >m/proc/sys/kernel/nmi_watchdog
    same "$(passes_needed --sysroot m -e r1,r2,r4,r5,r6,r7)" 2
}

@test "three pairs and three triples fill three passes beside the reference" {
    passes amd64_fam19h_zen3 '{r1,r2},{r13,r4},{r5,r6},{r7,r8,r9},{ra,rb,rc},{rd,re,rf}'
    check '[.opens | group_by(.pass)[] | length] == [6, 6, 6]' \
        '[.opens[] | select(.reference).pass] == [0, 1, 2]'
}

@test "a group that fills the counters gets a pass without the reference" {
    local -r full='{r1,r2,r13,r4,r5,r6}'
    passes amd64_fam19h_zen3 "$full,r7"
    check "$by_pass"' == ["r7 instructions", "r1 r2 r13 r4 r5 r6"]' \
        '.decisions[0] | mentions("2 passes.*instructions.*no room in 1")'
    passes amd64_fam19h_zen3 "$full,instructions"
    check "$by_pass"' == ["instructions", "r1 r2 r13 r4 r5 r6"]'
    passes amd64_fam19h_zen3 "$full,$full"
    check "$by_pass"' == [range(2) | "r1 r2 r13 r4 r5 r6"]'
}

@test "the plan's schema describes sets, the reference and decisions" {
    need jsonschema
    plan --pmu power9 --multiplex user -e PM_1PLUS_PPC_CMPL,PM_ANY_THRD_RUN_CYC true
    check 'column([.set, .reference]) == [[0, null], [1, null], [null, true]]'
    spoilt '.opens[0].set = -1' '.opens[2].reference = "cycles"' '.decisions = [1]'
}

@test "the report's schema describes passes and scopes" {
    need jsonschema watchpoints
    count --multiplex passes -e "$(repeated 17 "$(watchpoint)")" work writes 10
    spoilt '.passes.count = 1' 'del(.passes.max)' '.runs[1].pass = "1"' '.runs[0].reference = null' \
        '.counts[0].scope.box = 3' '.counts[0].scope.'{node,socket,die,core}' = "0"'
}
