#!/usr/bin/env bats
# -p with --children. See tests/workloads/prefork.c for the counts.
# shellcheck disable=SC2016,SC2154,SC2034

load helper
load attach

child_named() {
    local child
    for child in $(<"/proc/$1/task/$1/children"); do
        [[ $(<"/proc/$child/comm") != "$2" ]] || echo "$child"
    done
}

has_children() {
    [[ $(wc -w <"/proc/$pid/task/$pid/children") == "$1" ]]
}

# hold_attach: starts ctrstat, and stops it after it has attached to the master and before w2.
hold_attach() {
    need strace
    strace -o /dev/null true || skip "ptrace is not allowed"
    mkfifo ctl ack
    ASAN_OPTIONS=detect_leaks=0 strace -D -o trace -P "/proc/$(child_named "$pid" w1)/cmdline" \
        -e inject=openat:signal=STOP:when=1 \
        ctrstat --json -o report.json --control fifo:ctl,ack -e "$stores" -p "$pid" --children 3>&- &
    counter=$!
    started+=("$counter")
    eventually grep -qs 'stopped by SIGSTOP' trace
}

resume_attach() {
    kill -CONT "$counter"
    order ping
}

@test "--children counts each descendant once, in its own row, though the lists overlap" {
    need user watchpoints
    await_attach prefork still 3
    local -r first=$(child_named "$pid" w1)
    attach -p "$(child_named "$first" helper),$pid,$first,$pid" --children --per-process
    release USR1 "$pid"
    check 'column([.scope.comm, .value, .status]) | sort == [["helper", 100, "counted"],
            ["prefork", 1000, "counted"], ["w1", 1, "counted"], ["w2", 2, "counted"],
            ["w3", 3, "counted"]]' '.children' '.warnings == []'
    exits 0 ctrreport show report.json
    says 'their descendants' <(tr -s '\n ' ' ' <out)
}

@test "processes that fork and exit during the attach are counted once" {
    need user watchpoints
    await_attach prefork growing 4
    attach -p "$pid" --children
    release USR1 "$pid"
    # On a busy host the attach may find no quiet moment. It must then say so, and never count twice.
    check "$(tail -1 prefork-0) as \$all | .counts[0] | (.status == \"counted\" and .value == \$all) or
        (.status == \"partial\" and .value <= \$all and (.reason | mentions(\"were being started\")))"
}

@test "an orphan that a subreaper adopts during the attach makes the count partial" {
    need user watchpoints
    await_attach prefork adopting 2
    hold_attach
    kill -USR2 "$(child_named "$pid" w2)"
    eventually has_children 3
    resume_attach
    release USR1 "$pid"
    check '.counts[0] | .value == 1103 and .status == "partial"'
}

@test "a child that a counted process forks during the attach is counted, and is not taken for an orphan" {
    need user watchpoints
    await_attach prefork adopting 2
    hold_attach
    kill -USR2 "$pid"
    eventually has_children 3
    resume_attach
    kill -USR2 "$(child_named "$pid" w2)"
    eventually has_children 4
    release USR1 "$pid"
    is_exactly 1105
}

@test "the count lasts until the last descendant has exited" {
    need user watchpoints
    await_attach prefork deserted 3
    attach -p "$pid" --children --per-command
    release USR1 "$pid"
    check 'column(.value) | add == 106' 'all(.counts[]; .status == "counted")' '.counts | length == 5'
}

@test "a worker that may not be counted makes the count partial, and its own child is counted" {
    need user watchpoints
    drop_root
    cp "$BUILD/tests/workloads/prefork" .
    await_attach ./prefork guarded 3
    attach -p "$pid" --children
    release USR1 "$pid"
    check '.counts[0] | .value == 1105 and .status == "partial" and (.reason | mentions("as root"))'
}

@test "without --children, a process that has children gets a hint, at once under -I" {
    need user watchpoints
    await_attach prefork still 2
    table -p "$pid" -e task-clock:u -I 10 --interval-count 2
    says_once 'add --children|^ +--children'
    says 'Warning: process' <(head -4 err)
    attach -p "$pid"
    release USR1 "$pid"
    is_exactly 1000
    check '.warnings[0] | mentions("--children")' 'has("children") | not'
}

@test "ctrstat and its command are not among the children of its shell" {
    need user
    exits 0 sh -c 'ctrstat --json -o report.json -e page-faults:u -p $$ --children --per-process true; :'
    check 'column(.scope.comm) == ["sh"]' '.counts[0].status == "counted"'
    exits 0 sh -c 'ctrstat -e page-faults:u -p $$ true; :'
    never_says 'children'
}

@test "--children needs -p" {
    refused '--children needs -p' --children
    refused "can't be used with -t" --children -p $$ -t $$
}

@test "under -I the table leaves out idle workers, and CSV keeps them" {
    need user watchpoints
    await_attach prefork still 2
    table -p "$pid" --children --per-process -e "$stores,user_time" -I 10 --interval-count 3
    says_once '^ +time \(s\) .*count +event'
    says_once 'unsupported'
    says_once 'CPU time of a launched'
    same "$(grep -c 'all idle' err)" 2
    never_says 'w1|helper'
    table -p "$pid" --children --per-process -e "$stores" -I 10 --interval-count 3 --csv -o rows.csv
    same "$(grep -c helper rows.csv)" "$(grep -c prefork rows.csv)"
    (($(grep -c helper rows.csv) >= 3))

    attach -p "$pid" --children --per-process -I 10
    release USR1 "$pid"
    exits 0 ctrreport show report.json
    same "$(awk '$1 ~ /^[0-9.]+$/ && $2 == "helper" { sum += $4; idle += !$4 } END { print sum, idle }' out)" '100 0'
}

@test "a heat map gives a thread its whole name and its id" {
    need user
    cp "$BUILD/tests/workloads/prefork" fifteen-letters
    await_attach ./fifteen-letters still 2
    table -p "$pid" --children --per-thread -e task-clock:u -I 10 --interval-count 2 --format html
    says ">fifteen-letters $pid</text>"
}

@test "nginx: its workers' calls are counted, and their functions found" {
    need nginx
    with_tracefs
    local -r port=$("$PYTHON" -c 'import socket as s; print(s.create_server(("127.0.0.1", 0)).getsockname()[1])')
    cat >nginx.conf <<-END
		daemon off; worker_processes 3; pid nginx.pid; error_log stderr; events {}
		http {
		    access_log off;
		    $(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
		    server { listen 127.0.0.1:$port; return 200 hello; }
		}
	END
    nginx -p "$PWD" -c nginx.conf -e stderr 2>nginx.log 3>&- &
    pid=$!
    disown
    started+=("$pid")
    eventually has_children 3
    read -ra workers <"/proc/$pid/task/$pid/children" || true
    started+=("${workers[@]}")

    # Each reply is one writev(), which the master never calls.
    local -r client='for _ in {1..50}; do
        exec 5<>"/dev/tcp/127.0.0.1/$0"; printf "GET / HTTP/1.0\r\n\r\n" >&5; read -rd "" -u 5 reply
        [[ $reply == *hello ]] || exit; done'
    count -p "$pid" --children --per-process -e syscalls:sys_enter_writev -- bash -c "$client" "$port"
    check 'column(.value) | add == 50' 'all(.counts[]; .status == "counted")' '.counts | length == 4' \
        ".counts[] | select(.scope.pid == $pid) | .value == 0"
    count -p "$pid" --children --per-function -e syscalls:sys_enter_writev/period=1/ -- bash -c "$client" "$port"
    check '[.counts[] | select(.scope.function // "" | mentions("writev")).value] | add == 50'
    count -p "$pid" -e syscalls:sys_enter_writev -- bash -c "$client" "$port"
    check '.counts[0].value == 0' '.warnings[0] | mentions("--children")'
}
