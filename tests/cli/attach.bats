#!/usr/bin/env bats
# -p and -t: tasks that already run. See tests/workloads/crowd.c for the counts.
# shellcheck disable=SC2016,SC2154

load helper
load attach

# gather MODE THREADS
gather() {
    await_attach crowd "$@"
}

tid_of() {
    grep -lx "$1" "/proc/$pid"/task/*/comm | cut -d/ -f5
}

@test "-p counts every thread and one to come, and ends with the process, without privilege" {
    need user watchpoints
    drop_root
    cp "$BUILD/tests/workloads/crowd" "$folder/crowd"
    PATH=$folder:$PATH
    gather still 100
    attach -p "$pid" -e user_time
    release USR1 "$pid"
    is_exactly 6050
    check ".attached == [{comm: \"crowd\", pid: $pid}]" 'has("cpus") | not' \
        '.counts[1].status == "unsupported"'
}

@test "lists may have spaces, repeats and overlaps, and the run lasts until the last has ended" {
    need user watchpoints
    gather still 3
    local -r first=$pid thread=$(tid_of w2)
    gather still 4
    attach -p " $first , $pid $first," -p "$thread" -t "$thread" --per-process
    kill -USR1 "$first"
    eventually test ! -e "/proc/$first"
    order ping
    release USR1 "$pid"
    check '.attached | length == 2' \
        "column([.scope, .value]) | sort == ([[{comm: \"crowd\", pid: $first}, 1006],
            [{comm: \"crowd\", pid: $pid}, 1010]] | sort)"
}

@test "--per-command joins processes of one name" {
    need user watchpoints
    gather still 3
    local -r first=$pid
    gather still 4
    attach -p "$first,$pid" --per-command
    release USR1 "$first" "$pid"
    check 'column([.scope, .value, .processes]) == [[{comm: "crowd"}, 2016, 2]]'
}

@test "--per-thread names each thread, and one born later counts with its creator" {
    need user watchpoints
    gather still 3
    local -r second=$(tid_of w2)
    attach -p "$pid" --per-thread
    release USR1 "$pid"
    check 'column([.scope.comm, .value]) | sort == [["crowd", 1000], ["w1", 1], ["w2", 2], ["w3", 3]]' \
        "any(.counts[]; .scope == {comm: \"w2\", pid: $pid, tid: $second})" \
        '.total.counts | map([.scope, .value]) == [[{}, 1006]]'
}

@test "the table folds the smallest threads, and has no column for what none of them counted" {
    need user
    gather still 40
    table -p "$pid" --per-thread --skip-unknown -e page-faults,no-such-event --timeout 1
    says '^ +0 +page-faults'
    says_once 'unsupported'
    says 'more threads'
}

@test "-i leaves out threads to come" {
    need user watchpoints
    gather still 4
    attach -i -p "$pid"
    release USR1 "$pid"
    is_exactly 10
}

@test "-t counts those threads alone" {
    need user watchpoints
    gather still 9
    attach -t "$(tid_of w4),$(tid_of w7)"
    release USR1 "$pid"
    is_exactly 11
}

@test "-t ends with its thread, though the process lives on" {
    need user watchpoints
    gather still 3
    local -r tid=$(tid_of w1)
    attach -t "$tid"
    release USR2 "$pid"
    is_exactly 1
    check ".attached == [{comm: \"w1\", pid: $pid, tid: $tid}]"
    kill -0 "$pid"
}

@test "a process whose first thread is a zombie is counted, and that thread is refused" {
    need user watchpoints
    gather leaderless 4
    eventually in_state Z "$pid"
    refused "thread $pid: it has already exited" -t "$pid"
    attach -p "$pid"
    release USR1 "$pid"
    is_exactly 1010
}

@test "an exit is noticed though no one reaps the process" {
    need user watchpoints
    gather still 0
    start sh -c 'crowd still 2 >said & echo $! >pid; exec sleep 600'
    started+=("$pid")
    eventually test -s said -a -s pid
    attach -p "$(<pid)"
    release USR1 "$(<pid)"
    is_exactly 1003
    in_state Z "$(<pid)"
    refused "process $(<pid): it has already exited" -p "$(<pid)"
}

@test "while threads start and end, none is missed or doubled, or else the count is partial" {
    need user watchpoints
    local mode said exact=0
    for mode in growing churning relay growing; do
        said=crowd-${#started[@]}
        gather "$mode" 50
        attach -p "$pid" -e '{page-faults,minor-faults}'
        release USR1 "$pid"
        said=$(tail -1 "$said")
        check ".counts[0] | if .status == \"partial\" then .value <= $said
            else .status == \"counted\" and .value == $said end" 'column(.value) | all'
        grep -q partial report.json || ((++exact))
    done
    ((exact > 0))
}

@test "an idle task reads 0, in each interval too" {
    need user
    start sleep 600
    pid=${started[0]}
    eventually grep -q '(sleep) S' "/proc/$pid/stat"
    count -p "$pid" -e task-clock,page-faults -I 5 --interval-count 2
    check '[.counts[], .intervals[].counts[] | [.value, .status]] == [range(6) | [0, "counted"]]'
    table -p "$pid" -e page-faults --timeout 1 --strict
    says "Counts for process $pid \(sleep\)$"
    kill -0 "$pid"
}

@test "a task that is running as the counters start is counted by each of them" {
    need user
    start sh -c 'while :; do work pages 50; done'
    disown
    count -p "${started[0]}" -e page-faults,task-clock,minor-faults,cpu-clock \
        sh -c 'sleep 0.05; read -r before </proc/$0/schedstat
            while read -r now </proc/$0/schedstat; [ "${now##* }" -lt $((${before##* } + 9)) ]; do
                sleep 0.01
            done' "${started[0]}"
    check 'all(.counts[]; .status == "counted" and .value >= 50)'
}

@test "a command only sets the duration and the exit status" {
    need user
    start sleep 600
    pid=${started[0]}
    eventually grep -q '(sleep) S' "/proc/$pid/stat"
    count 3 -p "$pid" -e page-faults sh -c 'work pages 100; exit 3'
    is_exactly 0
    check '.runs[0] | has("user_ns") | not'
}

@test "counting ends with the process, and a command that outlasts it is left to finish" {
    need user watchpoints
    gather still 3
    exits 0 timeout 30 ctrstat --json -o - -p "$pid" -e "$stores" -I 60000 sh -c '
        kill -USR1 $0; until grep -q time_ns out; do sleep 0.01; done; touch finished' "$pid"
    mv out report.json
    is_exactly 1006
    check '[.intervals[].counts[0].value] == [1006]'
    [[ -e finished ]]
}

@test "-D and --control choose what is counted, and intervals add up" {
    need user watchpoints
    gather still 4
    local -r tid=$(tid_of w1)
    attach -p "$pid" -D -1 -I 2
    kill -USR2 "$pid"
    eventually test ! -e "/proc/$pid/task/$tid"
    order enable
    release USR1 "$pid"
    is_exactly 1009
    check '[.intervals[].counts[0].value] | add == 1009'
}

@test "an exec that loses the counters makes them partial, and another does not" {
    need root
    drop_root
    need user
    install -m 711 bin/work bin/sealed
    mkfifo -m 666 gate
    local program stores=page-faults status=partial
    for program in sealed work; do
        start "${via[@]}" sh -c "echo >$program; read -r _ <gate; exec $program pages 10"
        eventually test -s "$program"
        attach -p "${started[0]}"
        echo >gate
        wait "$counter"
        check ".counts[0].status == \"$status\""
        status=counted
    done
}

@test "wrong ids and wrong company are refused" {
    refused 'there is no process 2147483647' -p 2147483647
    refused 'there is no thread 2147483647' -t 2147483647
    refused "-p .*'nginx'" -p nginx
    refused "-p .*'0'" -p 0
    refused 'list is empty' -p ' , '
    refused 'not both' -p $$ -G /
    refused 'needs -a or -C' -p $$ -A
}

@test "another user's process is refused, with its owner" {
    need root
    start sleep 600
    drop_root
    need user
    refused "attach to ${started[0]}: it belongs to user 0" -p "${started[0]}"
}

@test "the soft limit on descriptors is raised, and a hard one is named with what would do" {
    need user prlimit
    gather still 100
    via=(prlimit --nofile=64:1024)
    count -p "$pid" -e page-faults,task-clock true
    check 'column(.status) == ["counted", "counted"]'
    via=(prlimit --nofile=64)
    refused '2 counters on each of 101 threads.*limit is 64' -p "$pid" -e page-faults,task-clock
    via=(prlimit "--nofile=$(grep -o 'ulimit -n [0-9]*' err | cut -d' ' -f3)")
    count -p "$pid" -e page-faults,task-clock true
}

@test "without pidfd_open, a process is counted all the same, with a warning" {
    need user watchpoints
    gather still 3
    via=(refuse PIDFD)
    attach -p "$pid"
    kill -USR1 "$pid"
    eventually grep -qx '[0-9]*' crowd-0
    release INT "$counter"
    is_exactly "$(tail -n 1 crowd-0)"
    check 'any(.warnings[]; mentions("pidfd_open.*5.3"))'
}

@test "a bad filter is named as it is for a command" {
    with_tracefs
    refused 'filter' -p $$ \
        -e syscalls:sys_enter_write --filter 'fd == == 1'
    never_says descriptors
}
