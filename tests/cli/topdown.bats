#!/usr/bin/env bats
# Intel's top-down events, which the kernel opens only under slots: in plans for made-up machines.

load helper

# machine KIND PMU: with the four events on that PMU.
machine() {
    "$SOURCE/tests/machines/make" "$1" m
    local -r events=m/sys/bus/event_source/devices/$2/events
    local entry
    mkdir -p "$events"
    for entry in slots=4 topdown-{retiring=80,bad-spec=81,fe-bound=82,be-bound=83}; do
        echo "event=0x00,umask=0x${entry#*=}" >"$events/${entry%=*}"
    done
}

# groups EXPECTED ARG...: the codes of each hardware group, with | between groups.
groups() {
    plan --sysroot m "${@:2}" true
    same "$(jq -r '[.opens | map(select(.type != 1)) | group_by(.group)[]
        | map(.config[2:]) | join(" ")] | join("|")' report.json)" "$1"
}

@test "top-down events are gathered under one slots event, which is added if need be" {
    machine large cpu
    groups '400 8000' -e topdown-retiring
    check '.opens[0] | [.event, .term] == ["topdown-retiring", "slots"]' \
        '.decisions | length == 1 and (.[0] | mentions("slots leads"))'
    groups '400 8000 8200|3c' -e topdown-retiring,r3c,topdown-fe-bound,topdown-retiring
    groups '400 8000 8200' -e topdown-retiring,slots,topdown-fe-bound
    check '.opens[0].event == "slots"' '.decisions == []'
    groups '400 8300 8000' --define 'share=[topdown-be-bound] / slots' -e share,r8000
}

@test "slots leads a typed group, wherever it stands" {
    machine large cpu
    groups '400 8000 3c' -e '{r3c,topdown-retiring}'
    groups '400 8000 3c' -e '{r3c,topdown-retiring,slots}'
    groups '400 8000' -e '{slots,topdown-retiring}'
    groups '400 8000' -e '{slots:D,topdown-retiring}'
}

@test "each domain has its own slots event, and the two take turns" {
    machine large cpu
    plan --sysroot m --multiplex passes -e topdown-retiring:u,topdown-retiring:k true
    check '[.opens[] | select(.config == "0x400") | [.pass, .exclude[0]]] == [[0, "kernel"], [1, "user"]]'
}

@test "they take no counter, and stay under slots when a formula or a weak group is split" {
    machine large cpu
    groups '400 8000 8100 8200 8300|c4|c5|1c4|1c5' --multiplex none \
        -e topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound,rc4,rc5,r1c4,r1c5
    check '.skipped == []'
    local -r many=$(seq -f 'r%gc4' 12 | paste -sd,)
    local -r led='[.opens | group_by(.group)[] | map(.config) | select(any(test("^0x8.00$")))[:3]]
        == [["0x400", "0x8000", "0x8200"]]'
    plan --sysroot m -e "{topdown-retiring,$many,topdown-fe-bound}:W" true
    check "$led"
    plan --sysroot m --define "all=[topdown-retiring]+${many//,/+}+[topdown-fe-bound]" -e all true
    check "$led"
}

@test "a hybrid CPU's small cores count them as ordinary events" {
    machine hybrid cpu_core
    mkdir -p m/sys/bus/event_source/devices/cpu_atom/events
    echo event=0xc2 >m/sys/bus/event_source/devices/cpu_atom/events/topdown-retiring
    groups '400 8000|c2' -e topdown-retiring
    check 'column(select(.type != 1).pmu) == ["cpu_core", "cpu_core", "cpu_atom"]'
}

@test "the same code on another vendor's CPU is left alone" {
    "$SOURCE/tests/machines/make" amd m
    groups 8000 -e r8000
}

@test "POWER10's tree is one group, with cycles on PMC6" {
    plan --pmu power10 --topdown true
    check '[.opens[] | select(.type != 1)] | length == 5 and (map(.group) | unique | length == 1)'
}
