#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets variables.
# Hardware counts from the kernel's POWER9 driver. exact-loop runs 10,000,000 user instructions and
# exact-long 500,000,000; exact-forks runs 1,000,000, and 10,000,000 in each of three children.
# The emulator always counts the kernel's work too, so each count is a little above those.

load helpers

catalog=$BATS_TEST_DIRNAME/../../data/catalogs/power9.json

setup_file() {
    boot power9 --icount 2 <<'GUEST'
count spellings --strict -e PAPI_TOT_CYC,PM_CYC_ALT2,PM_INST_CMPL_ALT,r400fa exact-loop
record perf perf stat -x , -e r400fa exact-loop
for alternate in '' _ALT _ALT2 _ALT3; do
    count "cycles$alternate" -e "PM_CYC$alternate" exact-loop
    count "instructions$alternate" -e "PM_INST_CMPL$alternate" exact-loop
done
count forks -e PAPI_TOT_INS exact-forks
count waited -e user_time sh -c 'for i in 1 2 3 4 5 6; do env true; done'
count discarded -e user_time sh -c 'careless nocldwait work pages 1000; exit'
count first-task -i -e PAPI_TOT_INS exact-forks
count group -e '{PM_INST_CMPL,PM_CYC_ALT}' exact-loop
count conflict -e '{r10002,r1001e}' exact-loop
count multiplexed -e r10002,r1001e,r100f0 exact-long
record export ctrlist --pmu power9 --export --compact
record named ctrlist --pmu power9 --json
record local ctrlist --json
record check ctrlist --check --names 'PM_CYC*'
GUEST
}

# ran EVENT INSTRUCTIONS [CYCLES_EACH]: the count is that, and at most 500,000 instructions of the
# kernel's more.
ran() {
    holds "counted(\"$1\") / ${3:-1} | . >= $2 and . < $2 + 500000"
}

@test "the guest's libpfm4 exports the committed catalog" {
    recorded export
    diff <(jq -S . "$catalog") <(jq -S . <<<"$output")
}

@test "user_time is counted for children that were waited for, and partial for others" {
    recorded waited
    holds '.counts[0].status == "counted"'
    recorded discarded
    holds '.counts[0].status == "partial"'
}

@test "ctrlist has the catalog's 958 events, with --pmu power9 and without" {
    for listing in named local; do
        recorded "$listing"
        holds '[.events[] | select(.pmu == "power9")] | length == 958' \
            '.events[] | select(.name == "PM_CYC") | .code == "0x1e" and .description != ""
                and .alternates == ["PM_CYC_ALT", "PM_CYC_ALT2", "PM_CYC_ALT3"]'
        diff <(jq -r '.tables[].events[] | "\(.name) \(.code)"' "$catalog" | sort) \
            <(jq -r '.events[] | select(.pmu == "power9") | "\(.name) \(.libpfm4_code // .code)"' <<<"$output" | sort)
    done
}

@test "ctrlist --check opens PM_CYC and its alternates" {
    recorded check
    [[ $(grep -Ecx 'PM_CYC(_ALT[23]?)?' <<<"$output") == 4 ]]
}

@test "a preset, two alternates and a raw code count together" {
    recorded spellings
    ran PAPI_TOT_CYC 10000000 4
    ran PM_CYC_ALT2 10000000 4
    ran PM_INST_CMPL_ALT 10000000
    ran r400fa 10000000
    holds '.counts | length == 4' 'counted("PAPI_TOT_CYC") == counted("PM_CYC_ALT2")' \
        'counted("PM_INST_CMPL_ALT") == counted("r400fa")'
}

@test "perf agrees on r400fa within 1%" {
    recorded perf
    local -r theirs=${stderr%%,*}
    recorded spellings
    holds "counted(\"r400fa\") | within(1; $theirs)"
}

@test "cycles and instructions count on each of the four programmable counters" {
    for alternate in '' _ALT _ALT2 _ALT3; do
        recorded "cycles$alternate"
        ran "PM_CYC$alternate" 10000000 4
        recorded "instructions$alternate"
        ran "PM_INST_CMPL$alternate" 10000000
    done
}

@test "forked children add up, and -i leaves them out" {
    recorded forks
    ran PAPI_TOT_INS 31000000
    recorded first-task
    ran PAPI_TOT_INS 1000000
}

@test "a group on two counters counts" {
    recorded group
    ran PM_INST_CMPL 10000000
    ran PM_CYC_ALT 10000000 4
}

@test "a group of two raw codes for one counter has a reason, and no made-up value" {
    recorded conflict
    holds 'row("r1001e") | lacks_value("not-counted") and (.reason | test("group"))'
}

@test "events that take turns on one counter are scaled to within 1%" {
    recorded multiplexed
    holds '[.counts[].status] == ["scaled", "scaled", "scaled"]' \
        'row("r10002").value | within(1; 500000000)' \
        '[row("r1001e", "r100f0").value | within(1; 2000000000)] == [true, true]'
}
