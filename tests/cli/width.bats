#!/usr/bin/env bats
# Every table for people fits 80 columns, whatever the names in it.
# shellcheck disable=SC2154

load helper

LONG=offcore_response.demand_data_rd.l3_miss_remote_hop1_dram.snoop_miss_or_no_fwd
LONGER=${LONG}_and_$LONG

# narrow COMMAND...: it prints something, and no line too long.
narrow() {
    "$@" >out 2>&1 3>&- || (($? == 1 || $? == 77)) || fail "failed: $*" "$(<out)"
    [[ -s out ]] || fail "nothing from: $*"
    ! LC_ALL=C.UTF-8 grep -E '^.{81}' out || fail "too wide, from: $*"
}

@test "ctrstat's tables, with long events and a long command" {
    need user
    local -r events="task-clock,page-faults/name=$LONG/,cs/name=$LONGER/,cycles"
    local -r command=(env "PATH=$PATH:/$LONGER/$LONGER" true)
    local options
    for options in '' '-r 2 --table' '-I 10 --summary' --per-thread --per-process --per-command \
        '--per-command -r 2' --per-function --dry-run "--define ${LONG//./_}=cs/faults" \
        "--label $LONG=$LONGER"; do
        # shellcheck disable=SC2086
        narrow ctrstat -e "$events" $options -- "${command[@]}"
    done
    narrow ctrstat -e "$events" -p $$ --per-thread -I 10 --interval-count 2
}

@test "ctrstat's tables of whole CPUs" {
    need system
    local options
    for options in -A '--per-core -I 10' '--per-socket -r 2' '--per-die --dry-run'; do
        # shellcheck disable=SC2086
        narrow ctrstat -a -e "cpu-clock,cs/name=$LONG/,cycles" $options true
    done
}

@test "plans for a large machine" {
    "$SOURCE/tests/machines/make" xeon m
    narrow ctrstat --dry-run --sysroot m --sweep imc
    narrow ctrstat --dry-run --sysroot m -a -C "$(seq -s, 0 2 6)" -ddd
    narrow ctrstat --dry-run --pmu skylakex --topdown --td-level 2 true
}

@test "saved reports of each kind, as they are and with long names and large counts" {
    local file
    for file in "$SOURCE"/tests/fuzz/corpus/reports/good-{functions,intervals,repeats,sweep,tree} \
        "$SOURCE"/tests/cli/samples/report-*; do
        narrow ctrreport show "$file"
        jq --arg long "$LONG" 'walk(if type != "object" then . else
            (.event, .cgroup, .host | strings) += $long | (select(.status == "counted" and
                (.value | . == floor?) and (has("stats") | not)).value |= . * 1000000) // . end)' \
            "$file" >"long-${file##*/}"
        narrow ctrreport show "long-${file##*/}"
        says offcore_response out
    done
}

@test "a merge of ranks on hosts with long names" {
    need user
    local rank
    for rank in 0 1; do
        PMI_RANK=$rank PMI_SIZE=2 ctrstat --json -o - -e "task-clock,faults/name=$LONG/" true |
            jq ".machine.host = \"node$rank.$LONG\"" >"$rank.json"
    done
    narrow ctrreport merge 0.json 1.json
    narrow ctrreport merge --table 0.json 1.json
}

# Into a pipe, ctrlist gives each entry one line, for grep. Nor does it break a name that is longer
# than a line, as --encode and --decode may print, because that is there to be pasted.
@test "ctrlist on a terminal" {
    need script
    local options
    for options in '--pmu skylakex offcore' '--pmu skylakex --metrics' '--pmu power9 --long pm_l3_p0' \
        --presets --pmus '--pmu skylakex --encode cycles'; do
        narrow on_terminal "ctrlist $options"
    done
}

on_terminal() {
    NO_COLOR=1 script -qec "stty cols 80 -onlcr; $1" /dev/null </dev/null
}

@test "ctrcheck" {
    narrow ctrcheck doctor
    narrow ctrcheck faults watchpoint million
    narrow ctrcheck overhead --trials 3 -e "faults/name=$LONG/,task-clock"
}
