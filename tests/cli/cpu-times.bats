#!/usr/bin/env bats
# Whose CPU time is in user_time and system_time.
# shellcheck disable=SC2016

load helper

@test "the times have the command's orphans, and not those of an older child" {
    mkfifo go stranger own
    # Each orphan holds a FIFO open while it spins, and has been reaped once its pid is gone.
    cat >orphan <<'SCRIPT'
sh -c 'echo $$; exec work spin "$0"' "$2" >"$1" &
SCRIPT
    cat >measured <<'SCRIPT'
echo >go
sh orphan own 50
for fifo in own stranger; do
    pid=$(cat "$fifo")
    while kill -0 "$pid" 2>/dev/null; do sleep 0.05; done
done
SCRIPT
    via=(sh -c '(read -r _ <go; sh orphan stranger 500) & exec "$@"' sh)
    count -e user_time,system_time sh measured
    check 'column(.status) == ["counted", "counted"]' \
        'value("user_time") + value("system_time") | . >= 49e6 and . < 500e6' \
        '.runs[0] | .user_ns + .system_ns | . >= 49e6 and . < 500e6'
}

is_discarded() {
    check 'column(.status) | all(. == "partial")' '.counts[0].reason | mentions("SIGCHLD")'
}

@test "the times are partial if a child's were discarded, however short it was" {
    need user
    count -e user_time,system_time careless ignore true
    is_discarded
    count -e user_time,system_time careless nocldwait work spin 5
    is_discarded
    count -i -e user_time,system_time careless ignore true
    is_discarded
    count -e user_time,system_time sh -c 'careless nocldwait work pages 1000; exit'
    is_discarded
    count -e max_rss careless ignore true
    check '.counts[0].status != "counted"'
}

@test "the times under any table get a warning if a child's were discarded" {
    need user
    warns() {
        count -e task-clock "$@"
        check 'row("task-clock").status == "counted"' '.warnings | any(mentions("SIGCHLD"))'
    }
    warns careless ignore work spin 20
    warns careless nocldwait work spin 20
    warns sh -c 'careless nocldwait work spin 200; exit'
    count -r 100 -e task-clock work spin 0 20
    check '.warnings | any(mentions("SIGCHLD")) | not'
}

@test "discarded times are found at any depth, where no counter may be opened" {
    via=(refuse EPERM)
    for way in ignore nocldwait; do
        count -e user_time,system_time careless "$way" work spin 200
        is_discarded
        count -e user_time,system_time sh -c 'sh -c "careless $0 work spin 200; exit"; exit' "$way"
        is_discarded
    done
    count -e user_time,system_time sh -c 'work spin 20 3 2; work pages 500 3; exit'
    check 'column(.status) == ["counted", "counted"]'
}

@test "a small loss is found among many processes that were waited for" {
    CARELESS_PAUSE_MS=500 count -e user_time,system_time \
        sh -c 'careless nocldwait sleep 0.5; for i in $(seq 100); do work pages 100; done'
    is_discarded
}

@test "the faults that many execs take unseen do not hide a brief parent's loss" {
    need kernel
    # The parent and its child are gone before the next look at /proc, and take under 1 ms.
    via=(env -i "PATH=$PATH" CARELESS_HIDDEN_FAULTS=1)
    count -e user_time,system_time \
        sh -c 'for i in $(seq 400); do /bin/true; done; careless nocldwait true; exit'
    is_discarded
    count -e user_time,system_time sh -c 'for i in $(seq 400); do /bin/true; done'
    check 'column(.status) == ["counted", "counted"]'
}

@test "a child of vfork that takes no page fault is no sign of a loss" {
    need user
    count -e user_time,system_time "$PYTHON" -c 'import subprocess
for _ in range(200):
    try:
        subprocess.run(["/nonexistent"])
    except OSError:
        pass'
    check 'column(.status) == ["counted", "counted"]'
}

@test "the init of a pid namespace is not taken to ignore SIGCHLD" {
    need user
    unshare -pf true || skip "this user may not make a pid namespace"
    # The shell's first child there is the init, and is left for ctrstat to reap.
    count --wait-all -e user_time,system_time unshare -p sh -c 'sleep 0.1 &'
    check 'column(.status) == ["counted", "counted"]'
}

@test "the processes of an outer pid namespace are not taken for the command's" {
    need user
    unshare -pf true || skip "this user may not make a pid namespace"
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 # The leak check would look for its threads there.
    # ctrstat gets the pid that /proc has for kthreadd, whose children ignore SIGCHLD.
    via=(unshare -pf sh -c '"$@"; exit' sh)
    count -e user_time,system_time sh -c 'sleep 0.1; exit'
    check 'column(.status) == ["counted", "counted"]' '.warnings | any(mentions("SIGCHLD")) | not'
    count -e user_time,system_time careless nocldwait work pages 1000
    is_discarded
    exits 125 unshare -pf sh -c 'sleep 1 & ctrstat -e page-faults -p $!'
    says "cannot attach to 2: /proc does not show it"
}

@test "a command that ignores SIGCHLD and forks nothing is counted, in every run" {
    need user
    count -r 3 -e user_time,system_time careless ignore
    check 'column(.status) == ["counted", "counted"]'
}

@test "the times of children that were waited for are counted" {
    need user
    count -r 2 -e user_time,system_time work pages 500 20 3
    check 'column(.status) == ["counted", "counted"]' '.warnings | any(mentions("SIGCHLD")) | not'
}
