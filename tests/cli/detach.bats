#!/usr/bin/env bats
# The kernel takes the counters from a task that execs a setuid or unreadable program. Any task of
# the tree may do that, and the counts must then be partial, and otherwise stay exact.
# shellcheck disable=SC2016,SC2154

load helper

# Makes ./hidden, a copy of "work" that ctrstat's user can run and cannot read.
hide_work() {
    [[ $(</proc/sys/fs/suid_dumpable) != 1 ]] || skip "fs.suid_dumpable=1 keeps counters attached"
    drop_root
    need user watchpoints
    install -m 111 "$(command -v work)" hidden
    install -m 755 "$BUILD/tests/workloads/strain" strain
    stores=$(watchpoint)
}

# is VALUE [REASON]: the count has that value, and is partial if a reason is given.
is() {
    if (($# == 1)); then
        check ".counts[0] | .value == $1 and .status == \"counted\""
    else
        check ".counts[0] | .value == $1 and .status == \"partial\" and (.reason | mentions(\"$2\"))"
    fi
}

# attach_to COMMAND...: counts a command that says when it is ready, and then awaits a line.
attach_to() {
    rm -f go ctl ack said report.json
    mkfifo -m 666 go ctl ack
    "${via[@]}" "$@" <>go >said 3>&- &
    local -r pid=$!
    started+=("$pid")
    eventually test -s said
    "${via[@]}" ctrstat --json -o report.json --control fifo:ctl,ack -e "$stores" -p "$pid" 3>&- &
    local -r counter=$!
    started+=("$counter")
    echo ping >ctl
    timeout 30 head -c 5 ack >/dev/null
    echo >go
    wait "$counter"
}

@test "the briefest hidden descendant makes the count partial" {
    hide_work
    count -e "$stores" sh -c 'work writes 1000; sh -c "work writes 20; :"; :'
    is 1020
    count -e "$stores" sh -c 'work writes 1000; sh -c "./hidden writes 20; :"; :'
    is 1000 "exec of 'hidden'"
}

@test "so does an exec from a second thread" {
    hide_work
    count -e "$stores" ./strain exec work writes 7
    is 7
    count -e "$stores" ./strain exec ./hidden writes 7
    is 0 "exec of 'hidden'"
}

@test "a hidden child is noticed after a delay, and in intervals" {
    hide_work
    mkfifo -m 666 ctl ack
    count -e "$stores" -D -1 --control fifo:ctl,ack sh -c '
        echo enable >ctl; head -c 5 ack >/dev/null; work writes 3; ./hidden writes 7; :'
    is 3 "exec of 'hidden'"
    count -e "$stores" -I 60000 sh -c './hidden writes 7; :'
    check '.intervals[-1].counts[0].status == "partial"'
}

@test "a hidden child loses nothing with --no-inherit, but a hidden first process does" {
    hide_work
    count -e "$stores" --no-inherit sh -c './hidden writes 7; :'
    is 0
    count -e "$stores" --no-inherit ./hidden writes 7
    is 0 "exec of 'hidden'"
}

@test "more records than the rings hold are read as they come" {
    hide_work
    # The command goes on only when ctrstat has answered, and so has emptied the rings.
    mkfifo -m 666 ctl ack
    count -e "$stores" --control fifo:ctl,ack sh -c '
        for i in $(seq 20); do ./strain mmaps 200; echo ping >ctl; head -c 5 ack; done
        ./hidden writes 1; :'
    is 0 "exec of 'hidden'"
}

@test "lost records make the count partial only if an exec may be among them" {
    hide_work
    # While ctrstat is stopped, nothing empties the rings.
    local -r stop='kill -STOP $PPID' resume='kill -CONT $PPID'
    via+=(taskset -c "$(allowed_cpus | head -n 1)")
    count -e "$stores" sh -c "$stop; ./strain mmaps 10000; ./hidden writes 5; $resume"
    is 0 'dropped records'
    count -e page-faults sh -c "$stop; ./strain threads 2000; $resume"
    check '.counts[0].reason | mentions("dropped records")'
    (($(getconf _NPROCESSORS_ONLN) <= 16)) || return 0 # beyond that, mappings share the rings
    count -e "$stores" sh -c "work writes 5; $stop; ./strain mmaps 10000; $resume"
    is 5
}

@test "with locked memory for one CPU's ring, a command that stays on that CPU is counted" {
    need root paranoid-2 prlimit
    (($(nproc) > 1)) || skip "needs two CPUs"
    hide_work
    # The allowance is each user's, so this takes that of one whom no other test uses.
    chmod 777 .
    via=(taskset -c "$(allowed_cpus | head -n 1)" prlimit --memlock=0
        setpriv --reuid=65532 --regid=65532 --clear-groups ./strain hog 2)
    count -e "$stores" sh -c 'work writes 5 2 2; :'
    is 20
    count -e "$stores" sh -c './hidden writes 5; :'
    is 0 "exec of 'hidden'"
    count -e "$stores" taskset -c "$(allowed_cpus | tail -n 1)" ./hidden writes 5
    is 0 'ulimit -l'
}

@test "-p notices a hidden child of any thread" {
    hide_work
    attach_to ./strain pool 3 work writes 7
    is 7
    attach_to ./strain pool 3 ./hidden writes 7
    is 0 "exec of 'hidden'"
}

@test "an ordinary program that is forked while the watch is being opened is not taken for a hidden one" {
    need user
    start sh -c 'while :; do /bin/true; done'
    disown
    for _ in {1..60}; do
        ctrstat --quiet --strict -p "${started[0]}" -e page-faults:u --timeout 10
    done
}

@test "-p on too many threads to track is counted until one of them runs a program" {
    hide_work
    attach_to ./strain pool 300
    is 0
    attach_to ./strain pool 300 ./hidden writes 7
    is 0 'not every exec could be watched'
}

@test "an attached process that leaves a daemon is partial" {
    hide_work
    mkfifo -m 666 gate
    # The daemon lives until this test closes the gate.
    exec 7<>gate
    attach_to sh -c 'exec 8<gate 7>&-; echo ready; read -r _; work writes 7; cat <&8 &'
    exec 7>&-
    is 7 'still running'
}

@test "each run of a series is watched, and answers only for itself" {
    hide_work
    count -r 30 -e "$stores" sh -c 'echo >>runs; work writes 10; case $(wc -l <runs) in 20 | 25) ./hidden writes 1 ;; esac'
    check '[.runs[] | select(.counts[0].status != "counted") | .repeat] == [19, 24]' \
        'all(.runs[]; .counts[0].value == 10)'
}

@test "a child that is forked as the counters open is watched, though others are still to be attached" {
    need strace
    strace -o /dev/null true || skip "ptrace is not allowed"
    hide_work
    mkfifo -m 666 go ctl ack
    start "${via[@]}" sh -c 'exec 8<>go; echo >ready; read -r _ <&8
        (echo >forked; read -r _ <&8; work writes 3; ./hidden writes 7; :); echo >ended; read -r _ <&8'
    "${via[@]}" sh -c 'echo >idle; exec sleep 600' 3>&- &
    started+=($!)
    eventually test -s ready -a -s idle
    # ctrstat is stopped as it lists the second process again: the first time is for a hint.
    ASAN_OPTIONS=detect_leaks=0 strace -D -o trace -P "/proc/${started[1]}/task" \
        -e inject=openat:signal=STOP:when=2 "${via[@]}" ctrstat --json -o report.json \
        --control fifo:ctl,ack -e "$stores" -p "${started[0]},${started[1]}" 3>&- &
    local -r counter=$!
    started+=("$counter")
    eventually grep -qs 'stopped by SIGSTOP' trace
    echo >go
    eventually test -s forked
    kill -CONT "$counter"
    echo ping >ctl
    timeout 30 head -c 5 ack >/dev/null
    echo >go
    eventually test -s ended
    kill -TERM "$counter"
    wait "$counter" || :
    is 3 "exec of 'hidden'"
}

@test "records are read in a time namespace, whichever way its clock is shifted" {
    need user
    unshare -Tf true || skip "this user may not make a time namespace"
    hide_work
    local -r as_user=("${via[@]}")
    for offset in -5 5000; do
        via=(unshare -Tf "--monotonic=$offset" "${as_user[@]}")
        count -e "$stores" sh -c 'work writes 100; ./hidden writes 1000; exit'
        is 100 "exec of 'hidden'"
        count --per-command -e "$stores" sh -c 'work writes 100; exit'
        check '[.counts[] | [.scope.comm, .value]] | sort == [["sh", 0], ["work", 100]]'
    done
}
