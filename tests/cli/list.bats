#!/usr/bin/env bats
# ctrlist's listings: what they hold, how patterns narrow them, and how they are written.
# shellcheck disable=SC2016

load helper
load list

# in_terminal COLUMNS ARG...: all that the terminal got is in "out".
in_terminal() {
    need script
    NO_COLOR=1 script -qec "stty cols $1; ctrlist ${*:2}" /dev/null </dev/null | tr -d '\r' >out
}

@test "POWER9 has libpfm4's 958 events and 18 that only perf names, one a line in a pipe" {
    lists --pmu power9
    same "$(awk '{ print $2 }' out | uniq -c | xargs)" '958 power9 18 power9/cpu'
    same "$(<err)" ""
    says '^PM_CYC_ALT +power9 +0x2001e +(known|present)' out
    document --pmu POWER9
    check '.events | length == 976' \
        '.events[] | select(.name == "PM_CYC_ALT") | [.pmu, .code, .counters, .umasks] == ["power9", "0x2001e", [2], []]' \
        '.events[] | select(.name == "PM_CYC") | .alternates == ["PM_CYC_ALT", "PM_CYC_ALT2", "PM_CYC_ALT3"]'
}

@test "--long shows counters, alternates, modifiers and unit masks" {
    lists --pmu power9 --long 'pm_cyc_alt[2]'
    says '^ +counters: 3$' out
    says '^ +alternates: PM_CYC \(0x1001e\), PM_CYC_ALT \(0x2001e\), PM_CYC_ALT3 \(0x4001e\)$' out
    need_intel_tables
    lists --pmu skx --long 'mem_load_retire[d]'
    says '^MEM_LOAD_RETIRED:L3_MISS +skx +0x20d1 ' out
    says '^ +modifiers: .*c=N' out
}

@test "a CPU comes with each of its uncore families once" {
    need_intel_tables
    document --pmu skylake-sp
    check '[.events[] | select(.name == "UNC_C_TOR_INSERTS") | .pmu] == ["skx_unc_cha"]' \
        '[.events[] | select(.name == "INST_RETIRED") | .pmu] == ["skx"]'
    document --pmu snbep_unc_cbo0
    check '[.events[].pmu] | unique == ["snbep_unc_cbo"]' 'any(.events[]; .name == "UNC_C_TOR_OCCUPANCY")'
}

@test "a pattern is text in any case, or a glob for whole names" {
    lists --pmu power9 $' pm_cyc_ALT\r'
    same "$(names)" "PM_CYC_ALT PM_CYC_ALT2 PM_CYC_ALT3"
    lists --pmu power9 'pm_cyc_alt?' 'pm_cy[c]'
    same "$(names)" "PM_CYC PM_CYC_ALT2 PM_CYC_ALT3"
    lists 'WAITED for storage'
    same "$(names)" major-faults
    lists --pmu all power9::pm_cyc_alt3
    same "$(names)" PM_CYC_ALT3
}

@test "a pattern finds unit masks, with a colon or a dot" {
    need_intel_tables
    local pattern
    for pattern in cycle_activity.stalls_total CYCLE_ACTIVITY:STALLS_TOTAL 'stalls_tot*'; do
        lists --pmu skx "$pattern"
        same "$(names)" "CYCLE_ACTIVITY:STALLS_TOTAL cycle_activity.stalls_total"
        says ' skx +0x40004a3 ' out
    done
    document --pmu all cycle_activity.stalls_total
    check '[.events[].pmu] | contains(["skx", "icx"])' \
        'all(.events[]; .catalog or .matched_umasks == ["STALLS_TOTAL"])' \
        '[.events[].catalog | values] | contains(["skylakex", "graniterapids"])'
}

@test "a glob that would take minutes to match is refused" {
    lists 2 --pmu power9 "*$(printf '[%.0s' {1..50000})"
    says 'longer than 120 characters'
    refused 'longer than 120' --dry-run --pmu power9 -e "*$(printf '[%.0s' {1..50000})"
}

@test "a pattern that finds nothing says where else to look" {
    fake_pmu software 1
    lists 1 --sysroot root PM_BR_2PATH_ALT
    same "$(<out)" ""
    says "nothing matches 'PM_BR_2PATH_ALT' on this machine.*power9.*ctrlist --pmu"
    lists 1 --pmu power9 PAPI_TOT_CYC
    says 'ctrlist --pmu power9 --presets PAPI_TOT_CYC'
    lists 1 --pmu power9 PM_RUN_CCY
    says "did you mean 'PM_RUN_CYC'"
    lists --pmu power9 PM_CYC_ALT3 no-such-thing
    says_once "nothing matches 'no-such-thing'"
    document 1 --pmu power9 no-such-thing
    check '.events == []'
}

@test "a machine with no PMU says so once, and tells known from present" {
    fake_pmu software 1
    lists --sysroot root
    says_once 'no hardware PMU.*--pmu'
    never_says 'no hardware PMU' out
    says '^cycles +generic +- +known ' out
    says '^page-faults +generic +- +present ' out
    document --sysroot root
    check '[.events[] | select(.kind == "preset")] | length == 108 and all(.available | not)' \
        'all(.events[]; .description != "")'
}

@test "a machine's sysfs and native events are listed, each box family once" {
    need_intel_tables
    fake_skylake
    document --sysroot root
    check '.notes == []' \
        '[.events[] | select(.kind == "sysfs") | .name] == ["cpu/cpu-cycles/", "uncore_imc/cas_count_read/"]' \
        '.events[] | select(.name == "uncore_imc/cas_count_read/") | [.unit, .boxes] == ["MiB", ["uncore_imc_0", "uncore_imc_1"]]' \
        '[.events[] | select(.name | IN("cycles", "PAPI_TOT_CYC", "INST_RETIRED", "UNC_C_TOR_INSERTS")) | .state] == ["present", "present", "present", "present"]' \
        '[.events[] | select(.pmu == "skx_unc_pcu") | .state] | unique == ["known"]'
    lists --sysroot root --encode uncore_imc/cas_count_read/
    says 'config=0x304' out
}

@test "--check opens what is present, and only that" {
    need user
    document --check 'page-fault[s]' 'cycle[s]'
    check '.events[] | select(.name == "page-faults") | .state == "openable"'
    has cycles && return
    check '.events[] | select(.name == "cycles") | .available == false and .reason != ""'
    lists 1 --check --names 'cycle[s]'
    same "$(<out)" ""
}

@test "--check gives the reason for a refusal" {
    need paranoid-2
    if has root; then
        cp "$BUILD/ctrlist" .
        drop_root
        mv ctrlist bin
    fi
    ! has kernel || skip "this user may count kernel work"
    lists --check 'context-switche[s]' 'minor-fault[s]'
    says '^context-switches .* refused .*\[denied: .*perf_event_paranoid' out
    says '^minor-faults .* openable ' out
    says_once 'user mode only'
}

@test "presets and metrics show their formulas for the CPU named" {
    document --pmu power9 --presets
    check '.events | length == 108' \
        '.events[] | select(.name == "PAPI_L1_DCM") | .available and (.terms | length == 2 and all(startswith("PM_")))' \
        '.events[] | select(.name == "PAPI_TOT_CYC") | [.formula, .terms] == ["cycles", ["cycles"]]' \
        'any(.events[]; .available == false and .formula == null)'
    lists --pmu power9 --presets PAPI_L1_LDM
    says '^PAPI_L1_LDM .*\[formula: .*PM_LD_MISS_L1' out
    document --pmu power9 --metrics 'ip[c]'
    check '.events[0] | .available and (.terms | length == 2)'
}

@test "a site's own events are listed for the CPU that they are for" {
    printf '%s\n' CPU,power9 EVENT,MY_SUM,DERIVED_ADD,PM_RUN_CYC,PM_CYC_ALT2 >site.csv
    document --pmu power9 --events-file site.csv my_sum
    check '.events | map([.name, .kind, .available, .terms]) == [["MY_SUM", "user", true, ["PM_RUN_CYC", "PM_CYC_ALT2"]]]'
    document --pmu power8 --events-file site.csv my_sum
    check '.events | map(.available) == [false]'
}

@test "--pmus lists names that --pmu takes" {
    document --pmus 'power[9]'
    check '[.pmus[] | [.name, .event_count, .kind]] == [["power9", 958, "core"]]'
    lists --pmus --names
    says '^all$' out
    local name
    grep -E '^(power|sky|snbep_unc_c|zen)' out >some
    while read -r name; do
        ctrlist --pmus --pmu "$name" >/dev/null
    done <some
    lists 1 --pmus no-such-cpu
}

@test "--names gives bare names and nothing else" {
    lists --names --presets
    same "$(grep -c '^PAPI_[A-Z0-9_]*$' out) $(wc -l <out) $(<err)" "108 108 "
    lists --names
    same "$(<err)" ""
    says '^cs$' out
    need_intel_tables
    lists --names --pmu skx
    says '^INST_RETIRED$' out
    says '^INST_RETIRED:ANY_P$' out
    never_says ' ' out
}

@test "in a terminal there are headings, and lines fit" {
    local width
    fake_pmu software 1
    for width in 60 80 132; do
        in_terminal "$width" --pmu zen3 --presets --long
        says '^Presets of ' out
        never_says "^.{$((width + 1))}" out
        in_terminal "$width" --sysroot root --long
        says '^Generic events' out
        never_says "^.{$((width + 1))}" out
        in_terminal "$width" --pmu power9 --long
        says '^power9: ' out
        never_says "^.{$((width + 1))}" out
    done
}

@test "an exported catalog lists the same events" {
    lists --pmu power9 --export --compact
    mv out saved
    document --pmu power9
    jq '[.events[] | select(.catalog | not) | [.name, .libpfm4_code // .code, .alternates]]' report.json >expected
    lists 1 --catalog saved 'data cache'
    says "catalog of power9 has no descriptions"
    document --catalog saved
    check ".events | length == 958"
    jq '[.events[] | [.name, .code, .alternates]]' report.json | cmp - expected
}

@test "a catalog's text can't steer the terminal or add a line" {
    lists --pmu power9 --export
    jq '(.. | objects | select(.name? == "PM_CYC")).description = "a\u001b[2Jb\nc"' out >odd
    lists --catalog odd
    same "$(wc -l <out)" 958
    says '^PM_CYC .*a\\x1b\[2Jb\\x0ac$' out
}

@test "mistakes exit 2 and name the way out" {
    lists 2 --pmu powr9
    says "power9"
    lists 2 --presets --pmus
    says 'give --presets or --pmus, not both'
    lists 2 --compact
    says 'needs --export'
    lists 2 --export file.json
    says 'standard output'
    lists 2 --catalog missing
    says "missing.*No such file"
    lists 2 --sysroot missing
    says 'no directory missing/sys'
    lists 2 --check --presets --pmu power9
    says 'on this machine'
    lists 2 --bogus
}

@test "a full disk is an error, and a closed pipe is quiet" {
    exits 2 sh -c 'ctrlist --pmu power9 >/dev/full'
    says 'cannot write to standard output: No space left'
    exits 2 sh -c 'ctrlist --pmu power9 >&-'
    exits 0 sh -c 'trap "" PIPE; ctrlist --pmu power9 --json | head -n 1'
    same "$(<out)$(<err)" "{"
}

@test "the manual has every option" {
    local option
    for option in $(ctrlist --help | grep -oE -- '--[a-z]+' | sort -u); do
        grep -qF -- "${option//-/\\-}" "$SOURCE/man/ctrlist.1" || fail "$option is not in ctrlist.1"
    done
}
