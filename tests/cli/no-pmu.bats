#!/usr/bin/env bats
# A machine with no hardware PMU, as most virtual machines are.

load helper

@test "hardware events of every kind are unsupported, and the rest are counted" {
    need no-pmu
    count -e instructions,PAPI_TOT_INS,L1-dcache-loads,r400fa,branches:u,faults true
    check '.counts[:5] | all(.status == "unsupported" and (.reason | mentions("PMU")))' \
        'value("faults") > 0' 'column(.stands_in_for) | all(. == null)'
}

@test "the rest of a group is counted when its leader or a member is unsupported" {
    need no-pmu
    count -e '{instructions,faults},{minor-faults,branches,task-clock}' true
    check 'column(.status) == ["unsupported", "counted", "counted", "unsupported", "counted"]'
}

@test "cycles get a stand-in under its own name, right after the requested row" {
    need no-pmu
    for name in PAPI_TOT_CYC cycles cpu-cycles papi_tot_cyc; do
        count -e "$name,faults" true
        check ".counts[0] | .event == \"$name\" and .status == \"unsupported\"" \
            ".counts[1] | .stands_in_for == \"$name\" and .value > 0" \
            '.counts[1].event | IN("msr/tsc/", "task-clock")' '.counts[2].event == "faults"' \
            'all(.metrics[]; .name != "ipc")'
    done
}

@test "the stand-in is the time-stamp counter where that is allowed" {
    need no-pmu kernel
    [[ -e /sys/bus/event_source/devices/msr/events/tsc ]] || skip "this host has no msr PMU"
    count -e PAPI_TOT_CYC,msr/tsc/,TSC work spin 20
    check '.counts[1].event == "msr/tsc/"' 'column(.status)[1:] | unique == ["counted"]' \
        '.counts[1].value / value("TSC") | . > 0.5 and . < 2'
}

@test "the stand-in is task-clock for a user who may not count the kernel" {
    drop_root
    need no-pmu
    ! has kernel || skip "this user may count kernel work"
    count -e PAPI_TOT_CYC true
    check '.counts[1] | .event == "task-clock" and .unit == "ns" and .value > 0'
    count true
    check 'column(select(.event == "task-clock") | .stands_in_for) == [null]' \
        'row("cycles").status == "unsupported"'
}

@test "the table gives one diagnosis, explains the stand-in, and prints no number as cycles" {
    need no-pmu
    table -e cycles,instructions,branches,cache-misses true
    says_once '(no|without).* PMU'
    says 'virtual|VM|hypervisor|bare'
    says 'stands? in|stand-in'
    says '[0-9] +(msec +)?(msr/tsc/|task-clock)'
    never_says '^ *[0-9,.]+ +(cycles|instructions)'
    fits_80_columns
}

@test "--strict is not satisfied by a stand-in, and stops before the launch" {
    need no-pmu
    refused PAPI_TOT_CYC --strict -e faults,PAPI_TOT_CYC
}

@test "a plan shows the stand-in" {
    need no-pmu
    plan -e PAPI_TOT_CYC true
    check 'any(.opens[]; .event | IN("msr/tsc/", "task-clock"))'
}
