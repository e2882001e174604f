#!/usr/bin/env bats
# Signals sent to ctrstat, a terminal's keys, and --timeout.

load helper

# The workload "catch" writes to the fifo "heard", and the test reads that on descriptor 7.
listen() {
    rm -f heard
    mkfifo heard
    exec 7<>heard
}

await_target() {
    read -r -t 30 -u 7 target tool
}

hears() {
    local name
    read -r -t 30 -u 7 name
    same "$name" "$1"
}

# finish_with SIGNAL: a second kind of signal ends "catch", after any repeat of the first.
finish_with() {
    kill "-$1" "$tool"
    hears "$1"
    ends 42
    [[ ! -e /proc/$target ]]
    keep report.json
    check '.runs[0].exit == {code: 42}' 'row("faults") | .status == "counted" and .value > 0'
}

@test "INT, TERM, HUP and QUIT each reach the target once, and the report is complete" {
    need user
    for signals in INT:TERM TERM:HUP HUP:TERM QUIT:TERM; do
        listen
        start ctrstat --json -o report.json -e faults catch >heard
        await_target
        kill "-${signals%:*}" "$tool"
        hears "${signals%:*}"
        finish_with "${signals#*:}"
    done
}

@test "a forwarded signal that ends the target gives 128+N" {
    need user
    listen
    start ctrstat --json -o report.json -e faults sh -c 'echo $$ $PPID; exec sleep 60' >heard
    await_target
    kill -TERM "$tool"
    ends 143
    check '.runs[0].exit.signal == 15' 'value("faults") > 0'
}

@test "a terminal's interrupt and quit keys are not doubled" {
    need user script
    mkfifo keys
    exec 8<>keys
    for key in INT:$'\003' QUIT:$'\034'; do
        listen
        SHELL=/bin/sh start sh -c 'exec script -qec "$0" /dev/null <keys >screen' \
            'trap : INT QUIT; ctrstat --json -o report.json -e faults catch >heard; exit $?'
        await_target
        # Two pending signals merge, so hold ctrstat back until the target has taken the first.
        eventually in_state S "$tool"
        kill -STOP "$tool"
        eventually in_state T "$tool"
        printf %s "${key#*:}" >&8
        hears "${key%:*}"
        kill -CONT "$tool"
        finish_with TERM
    done
}

@test "a target that is stopped and continued is still waited for" {
    need user
    listen
    start ctrstat --json -o report.json -e faults catch >heard
    await_target
    kill -STOP "$target"
    eventually in_state T "$target"
    kill -CONT "$target"
    kill -INT "$tool"
    hears INT
    finish_with TERM
}

# A command's lines to continue ctrstat, and to wait until it has taken the SIGCONT.
resume='kill -CONT $PPID; while grep -q "^ShdPnd:.*[^0]0000$" /proc/$PPID/status; do :; done'

@test "the time is partial if ctrstat was stopped when the target ended, and only then" {
    need user watchpoints
    local -r stop='kill -STOP $PPID; until grep -q "^State:.T" /proc/$PPID/status; do :; done'
    count -e "duration_time,$(watchpoint)" sh -c "work writes 7; $stop; $resume"
    check 'column(.status) == ["counted", "counted"]' '.runs[0] | has("mistimed") | not'
    start ctrstat --json -o report.json -e "duration_time,$(watchpoint)" \
        sh -c "work writes 7; $stop; echo \$\$ >pid"
    eventually test -s pid
    eventually in_state Z "$(<pid)"
    kill -CONT "${started[0]}"
    ends 0
    keep report.json
    check 'column(.status) == ["partial", "counted"]' '.counts[1].value == 7' '.runs[0].mistimed' \
        'row("duration_time").reason | mentions("ctrstat was stopped")'
    exits 2 ctrreport diff --limit duration_time=+1000% report.json report.json
}

@test "counts are partial if ctrstat was stopped when a delay or a time limit ended" {
    need user
    local -r script='kill -STOP $PPID; sleep 1.1; '$resume'; exec sleep "$0"'
    local -r is_late='.status == "partial" and (.reason | mentions("ctrstat was stopped"))'
    count -D 1000 -e faults sh -c "$script" 0.1
    check "row(\"faults\") | $is_late"
    count 124 --timeout 1000 -e faults sh -c "$script" 60
    check "row(\"faults\") | $is_late"
    # On one CPU with no preemption at a wakeup, ctrstat is usually stopped before vfork() returns.
    via=(taskset -c "$(allowed_cpus | head -n 1)" chrt --batch 0)
    count 124 --timeout 1000 -e faults sh -c "$script" 60
    check "row(\"faults\") | $is_late"
}

@test "--timeout ends the target with TERM, reports, and gives 124" {
    need user
    count 124 --timeout 50 -e faults sleep 60
    check '.runs[0].exit.signal == 15' 'row("faults").status == "counted"'
}

@test "--timeout kills a target that ignores TERM" {
    need user
    via=(env --ignore-signal=TERM)
    count 124 --timeout 10 -e faults sleep 60
    check '.runs[0].exit.signal == 9'
}

@test "a target that ends before --timeout keeps its own status" {
    need user
    count 5 --timeout 600000 -e faults sh -c 'exit 5'
    check '.runs[0].exit == {code: 5}'
}

@test "ctrstat dies of a SIGINT that ended the command, and not of the command's own" {
    local -r status='import subprocess, sys; print(subprocess.run(sys.argv[1:]).returncode)'
    need python3
    # shellcheck disable=SC2016
    same "$(env --default-signal=INT python3 -c "$status" ctrstat --json -o report.json -e duration_time \
        sh -c 'kill -INT $PPID; exec sleep 60')" -2
    check '.runs[0].exit.signal == 2'
    # shellcheck disable=SC2016
    same "$(env --default-signal=INT python3 -c "$status" ctrstat --quiet -e duration_time sh -c 'kill -INT $$')" 130
}

@test "a signal that the command sends to its parent does not come back" {
    # The second signal is passed back, and so shows that ctrstat has taken the first.
    # shellcheck disable=SC2016
    count 42 -e duration_time sh -c 'trap "exit 42" TERM; kill -USR1 $PPID; kill -TERM $PPID; while :; do sleep 0.01; done'
}

@test "too few descriptors to wait with are refused" {
    exits 125 timeout -s KILL 60 prlimit --nofile=5 ctrstat -e duration_time true
    says 'descriptors is too low'
}
