#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets variables.
# Plans against the kernel's POWER9 driver. --dry-run goes by tables alone, and perf then opens the
# codes that it chose, so the kernel judges plans that it had no part in making.

load helpers

catalog=$BATS_TEST_DIRNAME/../../data/catalogs/power9.json

# 150 groups of 2 to 5 names from a fixed seed. Two in three draw on the events that are hard to
# place: those with alternatives, or those of a few L2 blocks.
sample_groups() {
    jq -r '.tables[].events | [.[].name] as $all
        | [$all[] | select(test("_ALT[0-9]*$")) | ., sub("_ALT[0-9]*$"; "")] as $alternates
        | [.[] | select(.code | test("^0x.6.8[02]$|^0x.00(1e|02)$")).name] as $cache
        | [limit(750; 20240607 | recurse(. * 48271 % 2147483647))] as $dice
        | range(150) as $n | [$all, $alternates - ($alternates - $all), $cache][$n % 3] as $pool
        | [$dice[5 * $n:][:2 + $n % 4][] | $pool[. % ($pool | length)]] | "{\(join(","))}"' "$catalog"
}

setup_file() {
    guests_run_here || return 0
    sample_groups >"$BATS_FILE_TMPDIR/groups"
    boot power9 --icount 2 --add "$BATS_FILE_TMPDIR/groups" <<'GUEST'
ulimit -n 4096
# judge NAME FIELD ARG...: has perf open each group (FIELD 2) or pass (FIELD 0) of a plan as one group.
judge() {
    local name="$1" field="$2"
    shift 2
    ctrstat --dry-run --pmu power9 -o plan "$@" true
    awk -v field="$field" '
        /^group/ { key = field ? $field : $NF; fresh = 1 }
        /^ *cpu type=/ {
            code = "r" substr($3, 10)
            if (fresh) leads = code ~ /^r46/
            fresh = 0
            if (leads) first[key] = first[key] "," code; else rest[key] = rest[key] "," code
            keys[key]
        }
        END {
            for (key in keys)
                if (key != "pass") print "{" substr(first[key] rest[key] rest["pass"], 2) "}"
        }' plan >codes
    record "$name-codes" cat codes
    record "$name" perf stat -x , -e "$(paste -sd, codes)" true
}
judge groups 2 -e "$(paste -sd, groups)"
judge passes 0 -e 'PM_*' --multiplex passes
record clash perf stat -x , -e '{r1001e,r10002}' true
record unselected perf stat -x , -e r16080 true

count pair --strict -e '{PM_CYC,PM_INST_CMPL}' exact-loop
count six --strict -e '{PM_CYC,PM_INST_CMPL,pm_cyc,PM_INST_CMPL_ALT,PM_RUN_CYC,PM_RUN_INST_CMPL}' exact-loop
count ungrouped --strict -e PM_CYC,PM_INST_CMPL exact-loop
count conflict -e '{PM_1PLUS_PPC_CMPL,PM_ANY_THRD_RUN_CYC,PM_CYC}' exact-loop
count blocks -e '{PM_L2_LD,PM_L3_CO_MEM}' exact-loop
count cache --strict -e PM_CYC,PM_L2_LD,PM_L2_LD_MISS exact-loop
count cache-region --regions -e PM_L2_LD regions 1000 1
count none --multiplex none -e PM_1PLUS_PPC_CMPL,PM_ANY_THRD_RUN_CYC,PM_INST_CMPL exact-loop
count generic --strict -e PM_CYC,cache-references,PM_INST_CMPL,cache-misses exact-loop
count crowded --strict --multiplex passes \
    -e '{PM_RUN_INST_CMPL,PM_RUN_PURR},PM_1PLUS_PPC_CMPL,PM_ANY_THRD_RUN_CYC,PM_INST_CMPL:u' exact-loop
count domains -e '{PM_CYC:u,PM_INST_CMPL:k}' exact-loop
count domains-in-passes --multiplex passes -e cycles:u,cycles:k exact-loop
record domains-library self count PM_CYC:u,PM_CYC:k
count cache-by-process --per-process -e PM_L2_LD exact-forks
record generic-codes sh -c 'cd /sys/bus/event_source/devices/cpu/events &&
    cat cache-references cache-misses branch-instructions branch-misses stalled-cycles-frontend stalled-cycles-backend'
count sample -e "$(paste -sd, groups)" true
# The emulator stops counting for good after 2^31 cycles, so each pass must be short.
count survey -e 'PM_*' --multiplex passes --cutoff 1000 true
GUEST
}

# ran EVENT COUNT: the emulator adds the kernel's work to exact-loop's 10,000,000 instructions.
ran() {
    holds "counted(\"$1\") | . >= $2 and . < $2 * 1.05"
}

# accepted NAME GROUPS: perf was given that many groups, and opened every code in them.
accepted() {
    recorded "$1-codes"
    local -r codes=$(grep -o 'r[0-9a-f]*' <<<"$output" | sort)
    (($(wc -l <<<"$output") >= $2))
    recorded "$1" >/dev/null || { echo "$stderr" && false; }
    diff <(echo "$codes") <(grep -v 'not supported' <<<"$stderr" | cut -d, -f3 | grep . | sort)
}

@test "two events that both want PMC1 count together, under the names typed" {
    for run in pair ungrouped; do
        recorded "$run"
        holds '[.counts[].event] == ["PM_CYC", "PM_INST_CMPL"]'
        ran PM_CYC 40000000
        ran PM_INST_CMPL 10000000
    done
}

@test "a group can fill all six counters" {
    recorded six
    holds '[.counts[].status] == [range(6) | "counted"]'
    ran pm_cyc 40000000
    ran PM_INST_CMPL_ALT 10000000
    ran PM_RUN_INST_CMPL 10000000
}

@test "perf shows it when the kernel refuses a clash, or an L2 event with no selector" {
    for run in clash unselected; do
        [[ $(<"$BATS_FILE_TMPDIR/$run.stderr") =~ 'not supported'|'Invalid argument' ]]
    done
}

# Groups that need the same L2 block become one where they fit together.
@test "the kernel accepts each of 150 random groups as the tables planned it" {
    accepted groups 130
}

@test "the kernel accepts each pass that the tables planned for all 958 events" {
    accepted passes 239
}

@test "in a real run of those groups, only a conflict keeps an event from opening" {
    recorded sample
    holds '.counts | length == 523' \
        '[.counts[] | select(.status == "unsupported" or .status == "denied")] == []' \
        '[.counts[].reason // empty | select(test("conflicts"))] | length > 20 and all(test("wants PMC"))'
}

@test "a group that cannot fit says which events want which counter, and the rest counts" {
    recorded conflict
    holds 'row("PM_ANY_THRD_RUN_CYC") | lacks_value("not-counted")
        and (.reason | test("PM_ANY_THRD_RUN_CYC wants PMC1,.*PM_1PLUS_PPC_CMPL wants PMC1"))'
    ran PM_CYC 40000000
    recorded blocks
    holds 'row("PM_L3_CO_MEM") | lacks_value("not-counted") and (.reason | test("0xa0.*0x80"))'
}

@test "L2 events get the selector that they need, and it has no row" {
    recorded cache
    holds '[.counts[] | [.event, .status]] == [("PM_CYC", "PM_L2_LD", "PM_L2_LD_MISS") | [., "counted"]]'
    recorded cache-region
    holds '[.counts[] | select(.scope.region) | [.event, .status]] == [range(4) | ["PM_L2_LD", "counted"]]'
}

@test "--multiplex none moves what it can and names the conflict of the rest" {
    recorded none
    ran PM_INST_CMPL 10000000
    holds 'row("PM_ANY_THRD_RUN_CYC") | lacks_value("not-counted") and (.reason | test("PM_1PLUS_PPC_CMPL"))'
}

@test "an alternative makes room for a generic event, whose counter is the one that the kernel names" {
    recorded generic
    ran PM_CYC 40000000
    ran PM_INST_CMPL 10000000
    recorded generic-codes
    [[ $(cut -c9 <<<"$output" | paste -sd '') == 124411 ]]
}

@test "what can't be counted beside the reference is exact in passes without it" {
    recorded crowded
    holds '[.runs[] | has("reference")] == [true, true, false]' '.passes.spread_percent < 1'
    ran PM_RUN_INST_CMPL 10000000
    ran PM_INST_CMPL:u 10000000
}

@test "the driver takes two domains at once, though the emulator counts both alike" {
    recorded domains
    holds '[.counts[].status] == ["counted", "counted"]'
    recorded domains-in-passes
    holds '[.counts[].status] == ["counted", "counted"]' '.runs | length == 1'
    recorded domains-library
    found '.set0_status0 == 0 and .set0_status1 == 0'
}

@test "an L2 event, which needs a leader, can be split by process" {
    recorded cache-by-process
    holds '.total.counts[0].status == "counted"' '[.counts[].scope.pid // empty] | length == 4'
}

@test "a survey of every event shows those above the cutoff" {
    recorded survey
    # shellcheck disable=SC2016
    holds '.passes.count | . >= 239 and . <= 245' \
        '[.runs[].counts[] | select(.status == "counted").event] | unique | length == 958' \
        '.counts | all(.status == "counted" and .value > 1000)' \
        '[.counts[].event] | contains([("PM_CYC", "PM_INST_CMPL") + ("", "_ALT", "_ALT2", "_ALT3")])' \
        'first(.runs[] | select(any(.counts[]; .event == "PM_INST_CMPL")).reference) as $reference
            | counted("PM_INST_CMPL") | within(5; $reference)' \
        'explanations | test("--cutoff hides 9[0-9]{2} counts")'
}
