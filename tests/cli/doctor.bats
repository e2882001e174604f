#!/usr/bin/env bats
# ctrcheck doctor. The guests have the tests that need a PMU or change a setting.
# shellcheck disable=SC2016

load helper

# Leaves the findings in report.json, as one object with their names for keys.
doctor() {
    exits 0 "${via[@]}" ctrcheck doctor --json
    keep out
    jq '.findings | INDEX(.name)' out >report.json
}

as_nobody() {
    drop_root
    ! has root || install -m 755 "$BUILD/ctrcheck" bin
}

@test "it agrees with the machine, fits 80 columns and mounts nothing" {
    local -r mounts=$(</proc/self/mounts)
    doctor
    check ".paranoid.value == $(</proc/sys/kernel/perf_event_paranoid)" \
        ".cpu.value == $(getconf _NPROCESSORS_ONLN)" ".kernel.summary | contains(\"$(uname -r)\")" \
        "(.\"user-mode\".verdict == \"ok\") == $(has user && echo true || echo false)" \
        "(.\"whole-cpus\".verdict == \"ok\") == $(has system && echo true || echo false)" \
        "(.watchpoints.value > 0) == $(has watchpoints && echo true || echo false)"
    exits 0 ctrcheck doctor
    says '^[a-z]+ +NMI watchdog +(on|off)' out
    never_says '^.{81}' out
    same "$(</proc/self/mounts)" "$mounts"
}

@test "a damaged import is a note that names the file" {
    doctor
    local -r catalog=$(jq -r '.catalog.summary | capture(" events of (?<name>[^,]+),").name' report.json)
    [[ -n $catalog ]] || skip "this CPU has no catalog"
    local -r events=$(jq .catalog.value report.json)
    mkdir -p "$XDG_DATA_HOME/ctrstat/catalogs"
    echo '{' >"$XDG_DATA_HOME/ctrstat/catalogs/$catalog.json"
    doctor
    check ".catalog | .value == $events and .verdict == \"note\" and (.fix | contains(\"$catalog.json\"))"
}

@test "the manual lists every finding" {
    doctor
    same "$(sed -n '/^Finding\t/,/^\.TE/p' "$SOURCE/man/ctrcheck.1" | sed '1d;$d' | cut -f1)" \
        "$(jq -r '.findings[].name' out)"
}

@test "a missing PMU is a problem, whose fix is said once" {
    need no-pmu
    doctor
    check '[."core-pmus", .counters] | all(.verdict == "problem" and .value == 0)' \
        '.counters.fix | mentions("bare metal")' '."user-mode".verdict == "ok"'
    exits 0 ctrcheck doctor
    same "$(grep -c 'this machine has no hardware PMU, as' out)" 1
}

@test "an ordinary user is told the least change for each thing" {
    need paranoid-2 user
    as_nobody
    doctor
    check '[.paranoid, ."user-mode"] | all(.verdict == "ok")' \
        '."kernel-mode" | .verdict == "note" and (.fix | contains("perf_event_paranoid=1"))' \
        '."whole-cpus" | .verdict == "note" and (.fix | contains("perf_event_paranoid=0"))'
}

@test "a paranoid level that this kernel takes for 2 is no problem" {
    need paranoid-2 user
    as_nobody
    local -ra user=("${via[@]}")
    echo 3 >level
    chmod a+r level
    with_mounts "mount --bind $PWD/level /proc/sys/kernel/perf_event_paranoid"
    via+=("${user[@]}")
    doctor
    check '.paranoid | .value == 3 and .verdict == "ok" and (.summary | endswith("user mode"))'
}

@test "a seccomp filter is blamed, and not the paranoid level" {
    need user
    doctor
    check '.seccomp.verdict == "ok"'
    local cause
    for cause in EPERM ENOSYS; do
        via=(refuse "$cause")
        doctor
        check '.paranoid.verdict == "ok"' \
            "[.seccomp, .\"user-mode\"] | all(.verdict == \"problem\" and (.fix | mentions(\"seccomp.*$cause\")))"
    done
}

@test "a low limit on descriptors is noted, unless it can be raised" {
    via=(prlimit --nofile=30:30)
    doctor
    check '.descriptors | .verdict == "note" and .value == 30 and (.fix | mentions("hard limit"))'
    via=(prlimit --nofile=30:)
    doctor
    check ".descriptors | .value == $(ulimit -Hn) and (.summary | startswith(\"30, which\"))"
}

@test "too little locked memory is noted" {
    need paranoid-2
    as_nobody
    local -ra user=("${via[@]}")
    echo 4 >allowance
    chmod a+r allowance
    with_mounts "mount --bind $PWD/allowance /proc/sys/kernel/perf_event_mlock_kb"
    via+=(prlimit --memlock=0 "${user[@]}")
    doctor
    check '."locked-memory" | .verdict == "note" and (.fix | contains("perf_event_mlock_kb"))'
}

@test "tracefs: mounted, or missing with the command that mounts it" {
    with_tracefs
    doctor
    check '.tracefs.verdict == "ok"'
    with_mounts 'umount -a -t tracefs'
    doctor
    check '.tracefs | .verdict == "note" and (.fix | contains("mount -t tracefs"))'
}
