#!/usr/bin/env bats
# What the user or the system does not allow: each refusal names its cause and the way out.

load helper

as_user_at_paranoid_2() {
    need paranoid-2
    drop_root
    need user
    ! has kernel || skip "this user has CAP_PERFMON"
}

hide_tracefs() {
    if [[ -e /sys/kernel/tracing/events || -e /sys/kernel/debug/tracing ]]; then
        with_mounts 'mount -t tmpfs none /sys/kernel/tracing; mount -t tmpfs none /sys/kernel/debug'
    elif grep -Eq ' (tracefs|debugfs) ' /proc/mounts; then
        skip "tracefs is mounted, and this user cannot hide it"
    elif has mounts; then
        with_mounts true
    fi
}

@test "paranoid 2: counts are marked user only, under the name typed" {
    as_user_at_paranoid_2
    count -e page-faults,page-faults:u,task-clock work pages 100
    check 'row("page-faults") | .domain == ["user"] and .status == "counted"' \
        'value("page-faults") == value("page-faults:u")' 'row("task-clock").domain == everywhere'
}

@test "paranoid 2: kernel-only events are denied, never 0" {
    as_user_at_paranoid_2
    count -e 'context-switches,cpu-migrations,faults:k,{cs,faults:u}' sleep 0.01
    check '.counts[:4] | all(.status == "denied" and (.reason | mentions("paranoid")))' \
        'value("faults:u") > 0'
}

@test "paranoid 2: a domain that was asked for is not narrowed" {
    as_user_at_paranoid_2
    count --all-kernel -e faults,faults:uk,task-clock true
    check 'column(.status)[:2] == ["denied", "denied"]'
    refused paranoid --strict -e cs
}

@test "paranoid 2: the table says user only once" {
    as_user_at_paranoid_2
    table -e page-faults,minor-faults,major-faults true
    says_once 'user.* only|only.* user'
    table true
    fits_80_columns
}

@test "paranoid 2: a whole CPU is denied, with the setting and the least change" {
    as_user_at_paranoid_2
    count -a -e cpu-clock true
    check '.counts[0].status == "denied"' \
        '.counts[0].reason | mentions("\\b2\\b") and mentions("paranoid ?= ?0")'
    count -e faults:k true
    check '.counts[0].reason | mentions("paranoid ?= ?1")'
}

@test "paranoid 2: nobody is sent for privilege when there is no PMU" {
    need no-pmu
    as_user_at_paranoid_2
    for flags in -ecycles -ecycles:k -aecycles; do
        count "$flags" true
        check '.counts[0] | .status == "unsupported" and (.reason | mentions("paranoid|sudo") | not)'
    done
}

@test "a seccomp filter is blamed, not the event, and the target still runs" {
    for error in EPERM ENOSYS; do
        via=(refuse "$error")
        count 3 -e page-faults,task-clock sh -c 'exit 3'
        check '.counts | length == 2' 'column(.value == null and (.reason | mentions("seccomp"))) | all'
        table -e page-faults,task-clock true
        says seccomp
        never_says '\b0 +page-faults'
        refused seccomp --strict -e page-faults
    done
}

@test "a low soft limit on descriptors is raised, and the target gets the old one" {
    need user
    via=(prlimit --nofile=20:)
    count -e "$(repeated 100 faults)" sh -c 'ulimit -Sn'
    check '.counts | length == 100 and all(.status == "counted")'
    same "$(<out)" 20
}

@test "a low hard limit on descriptors says how many are needed" {
    need user
    via=(prlimit --nofile=20:20)
    refused 'descriptor|open files' -e "$(repeated 100 faults)"
    says '\b1[0-9][0-9]\b'
    never_says 'permission|paranoid'
}

@test "an event of another CPU is unsupported, and names that CPU" {
    need user
    [[ $(uname -m) == x86_64 ]] || skip "the example is in libpfm4's x86 tables"
    count -e knc::CPU_CLK_UNHALTED,faults true
    check '.counts[0] | .status == "unsupported" and (.reason | mentions("knc|Knights Corner"))' \
        'value("faults") > 0'
    exits 0 ctrstat --dry-run --pmu power9 -e INST_RETIRED:ANY_P
    tr -s ' \n' ' ' <out >line
    says 'an event of [^,]+\), [^,]+\), [^,]+\) and others' line
}

@test "without tracefs a tracepoint says what to run, and nothing is mounted" {
    need user
    hide_tracefs
    count -e sched:sched_switch,faults cat /proc/mounts
    check '.counts[0] | .status == "unsupported" and (.reason | mentions("mount -t tracefs"))' \
        'value("faults") > 0'
    same "$(<out)" "$("${via[@]}" cat /proc/mounts)"
}

@test "a tracefs that only root may read makes a tracepoint denied" {
    need root
    drop_root
    need user
    user=("${via[@]}")
    with_mounts 'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing'
    via+=("${user[@]}")
    ! "${via[@]}" test -r /sys/kernel/tracing/events/sched/sched_switch/id || skip "tracefs is open to all"
    count -e sched:sched_switch,faults true
    check '.counts[0] | .status == "denied" and (.reason | mentions("trac"))' 'value("faults") > 0'
}
