#!/usr/bin/env bats
# --format prometheus.

load helper

SAMPLE=$SOURCE/tests/cli/samples/report-v1-intervals.json

# promtool does not look for a series that comes twice.
accepted() {
    same "$(sed '/^#/d; s/ [^ ]*$//' "$1" | sort | uniq -d)" ''
    need promtool
    promtool check metrics <"$1"
}

@test "a count is exact, and what was not measured has only a status" {
    need user watchpoints
    exits 0 ctrstat --format prometheus -o run.prom --skip-unknown --save run.json \
        -e "$(watchpoint),task-clock,nonesuch,faults,faults" work writes 123
    says '^ctrstat_events_total\{event="mem:[^"]*"\} 123$' run.prom
    says '^ctrstat_event_status\{event="nonesuch",.*status="unsupported"\} 1$' run.prom
    same "$(grep -c nonesuch run.prom)" 1
    says '^ctrstat_events_total\{event="faults",copy="2"\} ' run.prom
    ctrreport show --format prometheus run.json | diff - run.prom
    accepted run.prom
}

@test "units are base units, and what can fall is a gauge" {
    jq 'del(.intervals) | .labels = {} | .metrics = [] | .counts[0] as $row | .counts = [$row + (
        {event: "t", unit: "ns", value: 1500000000}, {event: "m", unit: "MiB", value: 2},
        {event: "e", unit: "Joules", value: 0.5}, {event: "d", unit: "", value: 3, formula: "a - b", subtracts: true},
        {event: "s", unit: "", value: 4, formula: "page-faults + cs"},
        {event: "r", unit: "% of loads", value: 25, formula: "a/b", ratio: true}) | .scope = {}]' "$SAMPLE" >run.json
    exits 0 ctrreport show --format prometheus run.json
    for line in 'event_seconds_total{event="t"} 1.5' 'event_bytes_total{event="m"} 2097152' \
        'event_joules_total{event="e"} 0.5' 'value{event="d"} 3' 'events_total{event="s"} 4' \
        'value{event="r",unit="ratio"} 0.25'; do
        grep -Fx "ctrstat_$line" out || fail "no $line in:" "$(<out)"
    done
    accepted out
}

@test "a difference is a gauge, however deep it lies in a formula" {
    need user watchpoints
    exits 0 ctrstat --format prometheus -o run.prom --define "w=[$(watchpoint)]" --define 'd=3*w-w' \
        --define 'outer=2*d' -e w,outer work writes 10
    says '^ctrstat_events_total\{event="w"\} 10$' run.prom
    says '^ctrstat_value\{event="outer"\} 40$' run.prom
}

@test "regions are kept out of the totals' families" {
    jq 'del(.intervals) | .labels = {} | .metrics = [] | .counts[0] as $row
        | .counts = [$row + ({value: 9, scope: {}}, {value: 4, scope: {region: "r"}, calls: 1})
            | .event = "e" | .unit = ""]' "$SAMPLE" >run.json
    exits 0 ctrreport show --format prometheus run.json
    same "$(grep '^ctrstat.*events_total' out)" 'ctrstat_events_total{event="e"} 9
ctrstat_region_events_total{region="r",event="e"} 4'
    accepted out
}

@test "a simulator's time is not given as the command's" {
    jq 'del(.intervals) | .simulator = {name: "n", version: "1", caches: "c"}' "$SAMPLE" >run.json
    for action in show merge; do
        exits 0 ctrreport $action --format prometheus run.json
        says '^ctrstat_start_time' out
        never_says elapsed out
    done
}

@test "users' text stays text" {
    need user
    exits 0 ctrstat --format prometheus -o - -e faults --label $'a b=q"\\\n} 1\xff' --label a.b=2 \
        --label event=3 --label __name__=4 --label 9=5 --label myLe=6 true
    grep -F 'a_b="q\"\\\n} 1\\xff"' out
    says 'label_9="5",label___name__="4",a_b=.*,label_a_b="2",label_event="3",myle="6",event="faults"' out
    accepted out
}

@test "tasks and ranks are kept apart from the totals" {
    need user
    exits 0 ctrstat --format prometheus -o - --per-process -e faults,task-clock work pages 10 2
    same "$(grep -c '^ctrstat_events_total' out) $(grep -c '^ctrstat_task_events_total.*pid=' out)" '1 2'
    accepted out
    for rank in 0 1; do
        PMI_RANK=$rank PMI_SIZE=2 ctrstat --format prometheus -o %r.prom --save %r.json true
    done
    never_says '^ctrstat_[a-z_]*( |\{[^r])' 1.prom
    exits 0 ctrreport merge --format prometheus ./?.json
    says '^ctrstat_rank_events_total\{host=.*,rank="1",event="page-faults' out
    accepted out
}

# A link keeps the file of one tick, which writing in place would go on changing.
next_tick() {
    [[ -e run.prom && ! run.prom -ef $1 ]] && ln run.prom "$2" 2>/dev/null
}

@test "with -I the file is replaced whole at each tick, and its counters only grow" {
    need user
    start ctrstat --format prometheus -I 5 -o run.prom --save run.json -e task-clock \
        sh -c 'until [ -e stop ]; do sleep 0.01; done'
    for tick in 1 2 3; do
        eventually next_tick "tick$((tick - 1))" "tick$tick"
    done
    cp tick1 copy
    touch stop
    ends 0
    cmp tick1 copy
    grep -h '^ctrstat_event_seconds_total' tick{1,2,3} run.prom | cut -d' ' -f2 >values
    same "$(wc -l <values)" 4
    sort -cg values
    same "$(find . -name '*.partial*')" ''
    ctrreport show --format prometheus run.json | diff - run.prom
    accepted tick2
}

@test "a stream gets each series once, and --append is refused" {
    need user
    refused 'would repeat every series' --format prometheus --append -o run.prom
    exits 0 ctrstat --format prometheus -I 1 -o - -e faults sleep 0.02
    accepted out
}
