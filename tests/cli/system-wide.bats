#!/usr/bin/env bats
# Counting whole CPUs: -a, -C and -A.

load helper

online_cpus() {
    lscpu --online --parse=cpu | grep -v '^#' | paste -sd,
}

is_counting() {
    [[ $(readlink "/proc/$1"/fd/*) == *perf_event* ]] && in_state S "$1"
}

@test "-a -A gives a row for each online CPU, event by event" {
    need system
    count -a -A -e cpu-clock,faults true
    check "column([.event, .scope.cpu]) ==
        [(\"cpu-clock\", \"faults\") as \$event | ($(online_cpus)) | [\$event, .]]" \
        'column(select(.event == "cpu-clock").value > 0) | all'
}

@test "-a adds the CPUs up, and sees every write of the command" {
    need system watchpoints
    count -a -e "$(watchpoint)" work writes 500 4 2
    # Any other program with that address may add to a system-wide count.
    check '.counts | length == 1' '.counts[0] | .scope == {} and .value >= 4000'
}

@test "-C counts the CPUs named, with or without -a" {
    need system
    taskset -c 0 true || skip "this process may not run on CPU 0"
    for flags in -C0 '-aC0' --cpu=0; do
        count "$flags" -A -e faults taskset -c 0 work pages 3000
        check 'column(.scope) == [{cpu: 0}]' 'value("faults") >= 3000'
    done
}

@test "spaces, order and repeats in a CPU list make no difference" {
    need system
    [[ $(online_cpus), == 0,1,* ]] || skip "needs CPUs 0 and 1"
    for list in '0, 1' ' 1 ,0 ' 0-1,1; do
        count -C "$list" -A -e cpu-clock true
        check 'column(.scope.cpu) == [0, 1]'
    done
}

@test "the command's exit status comes back from a system-wide count" {
    need system
    count 9 -a -e cpu-clock sh -c 'exit 9'
    check '.runs[0].exit == {code: 9}'
}

@test "with no command, --timeout ends the count normally" {
    need system
    count -a -C 0 --timeout 20 -e cpu-clock,cs
    check '.command == []' 'value("cpu-clock") > 0' 'column(.status) == ["counted", "counted"]'
}

@test "exclusions that the kernel takes and ignores are not passed off as applied" {
    need system
    count -C 0 -e cpu-clock:I,faults:G,faults:H true
    check 'row("cpu-clock:I").reason | mentions("would count idle time")' \
        'column(.status) == ["unsupported", "unsupported", "counted"]'
}

@test "with no command, a signal ends the count normally" {
    need system
    for signal in INT TERM HUP QUIT; do
        rm -f report.json
        start ctrstat -a -C 0 --json -o report.json -e cpu-clock
        eventually is_counting "$!"
        kill "-$signal" "$!"
        ends 0
        check 'value("cpu-clock") > 0'
    done
}

@test "with no command, a terminal is told what ends the count" {
    need system script
    SHELL=/bin/sh start script -qfec 'echo $$ >pid; exec ctrstat -e cpu-clock' screen </dev/null >/dev/null
    eventually grep -qs 'counting whole CPUs until Ctrl-C' screen
    kill -INT "$(<pid)"
    ends 0
}

@test "with no command and no event that can be counted, ctrstat does not wait" {
    need paranoid-2
    drop_root
    for mode in -a '-x, -I 10'; do
        # shellcheck disable=SC2086
        exits 125 timeout 30 "${via[@]}" ctrstat $mode
        says "nothing to wait for"
        says "'cpu-clock' is denied.*perf_event_paranoid"
    done
}

@test "another process's work is counted" {
    need system
    mkfifo go finished
    start sh -c 'read -r _ <go; work pages 5000; echo >finished'
    count -a -e faults sh -c 'echo >go; read -r _ <finished'
    ends 0
    check 'value("faults") >= 5000'
}

@test "the table names each CPU, within 80 columns" {
    need system
    table -A -C 0 true
    says 'CPU ?0 .*page-faults'
    fits_80_columns
}
