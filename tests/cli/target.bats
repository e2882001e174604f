#!/usr/bin/env bats
# Launching: exit statuses, what the target inherits, and counts that miss part of it.

load helper

# inherits_as_bare COMMAND...: it prints the same under ctrstat as alone.
inherits_as_bare() {
    exits 0 "${via[@]}" "$@"
    mv out bare
    exits 0 "${via[@]}" "$BUILD/ctrstat" --save saved.json -o report "${options[@]}" -- "$@"
    diff bare out
}

@test "a target that fails at once gives 1 in each of 1,000 runs" {
    need user
    exits 0 sh -c 'for _ in $(seq 1000); do ctrstat -e faults false 2>/dev/null; echo $?; done'
    same "$(grep -cx 1 out)" 1000
}

@test "the target's exit status is ctrstat's, and is recorded" {
    need user
    for code in 0 7 125 126 127 255; do
        count "$code" -e faults sh -c "exit $code"
        check ".runs[0].exit == {code: $code}" 'value("faults") > 0'
    done
}

@test "a crash gives a report, the signal and 128+N" {
    need user
    ulimit -c 0
    for signal in 9 11; do
        count $((128 + signal)) -e faults sh -c "kill -$signal \$\$"
        check ".runs[0].exit.signal == $signal" 'row("faults").status == "counted"'
    done
    exits 139 ctrstat -e faults sh -c 'kill -SEGV $$'
    says 'SEGV|segmentation|signal 11'
}

@test "a target that is not found gives 127, and earlier reports are kept" {
    echo earlier | tee report >saved
    for target in no-such-program ./no/such/program ''; do
        exits 127 ctrstat -o report --save saved -- "$target"
        says "$target.*(not found|no such)"
    done
    same "$(cat report saved)" $'earlier\nearlier'
    same "$(ls -A)" $'err\nout\nreport\nsaved'
}

@test "a target that cannot be run gives 126, and no report appears" {
    touch plain
    mkdir folder
    for target in ./plain ./folder; do
        exits 126 ctrstat -o report "$target"
        says "$target"
        [[ ! -e report ]]
    done
}

@test "a script with no interpreter line runs under sh, by path or through PATH" {
    need user
    echo 'echo "$#:$1"; exit 4' >script-without-line
    chmod +x script-without-line
    count 4 ./script-without-line 'a b' c
    same "$(<out)" '2:a b'
    PATH=$PWD:$PATH count 4 script-without-line d
    same "$(<out)" '1:d'
}

@test "options end at the first word that is not one" {
    need user
    count -e faults printf '[%s]' -e --help '' -- -a
    same "$(<out)" '[-e][--help][][--][-a]'
    check '.command == ["printf", "[%s]", "-e", "--help", "", "--", "-a"]'
}

@test "the target has the standard streams to itself" {
    need user
    count sh -c 'cat; echo complaint >&2' <<<input
    same "$(<out)" input
    says '^complaint$'
}

@test "the target's environment is untouched, even after libpfm4 is used" {
    need user
    via=(env -i 'A=b c' EMPTY= LC_ALL=C LIBPFM_DISABLED_PMUS=netburst)
    options=(--skip-unknown -e 'faults,snb::INST_RETIRED:ANY_P,no_such_event')
    inherits_as_bare env
    via=(env -i PATH=/usr/bin:/bin)
    inherits_as_bare env
}

@test "the target has the caller's descriptors and no others" {
    need user
    options=(-d)
    inherits_as_bare ls /proc/self/fd 7</dev/null
    says '^7$' out
}

@test "the target has the caller's signal mask and dispositions" {
    need user
    for state in --default-signal --ignore-signal=INT,QUIT,HUP,PIPE,CHLD,XFSZ \
        --block-signal=TERM,USR1,CHLD,ALRM; do
        via=(env "$state")
        inherits_as_bare grep -E '^Sig(Blk|Ign|Pnd)' /proc/self/status
    done
}

@test "the target has the caller's limits, affinity and umask, and is not traced" {
    need user
    cpu=$(allowed_cpus | tail -n 1)
    via=(taskset -c "$cpu" prlimit --nofile=32:)
    options=(-e "$(repeated 60 faults)")
    has system && options+=(-a)
    umask 027
    inherits_as_bare grep -hE '^(Max|Cpus_allowed|Umask|TracerPid)' /proc/self/{limits,status}
}

@test "with the standard streams closed, they stay closed and the report stays clean" {
    need user
    ctrstat --json -o report.json -e faults sh -c '
        echo stray; echo stray >&2
        for fd in 0 1 2; do [ ! -e /proc/$$/fd/$fd ] || exit 1; done' <&- >&- 2>&-
    check 'value("faults") > 0' '.runs[0].exit.code == 0'
}

make_setuid_work() {
    need root user
    [[ $(</proc/sys/fs/suid_dumpable) != 1 ]] || skip "fs.suid_dumpable=1 keeps counters attached"
    install -o "$NOBODY" -m 4755 "$(command -v id)" hidden
    [[ $(./hidden -u) == "$NOBODY" ]] || skip "setuid has no effect in /tmp"
    install -o "$NOBODY" -m 4755 "$(command -v work)" hidden
}

# is_partial PATTERN COMMAND...
is_partial() {
    count -e page-faults,task-clock "${@:2}"
    check 'column(.status) == ["partial", "partial"]' ".counts[0].reason | mentions(\"$1\")"
}

@test "a setuid target is partial, also through PATH, env or a shell" {
    make_setuid_work
    is_partial set-?uid ./hidden pages 100
    PATH=$PWD:$PATH is_partial set-?uid hidden pages 100
    is_partial set-?uid env ./hidden pages 100
    is_partial set-?uid sh -c 'exec ./hidden pages 100'
    is_partial set-?uid sh -c './hidden pages 100; :'
}

@test "the intervals after a setuid exec are partial, and not idle" {
    make_setuid_work
    local -r later='[.intervals[].counts[0].status] | .[-3:] == ["partial", "partial", "partial"]'
    install -o "$NOBODY" -m 4755 "$(command -v sleep)" hidden
    mkfifo go
    has_partials() {
        [[ -e report.json ]] && (($(grep -c partial report.json) >= 3))
    }
    start ctrstat -I 5 --json -o report.json -e page-faults ./hidden 100
    eventually has_partials
    kill "${started[0]}"
    ends 143
    check "$later"

    rm report.json
    sh -c 'read -r _ <go; exec ./hidden 100' 3>&- &
    local -r pid=$!
    start ctrstat -I 5 --json -o report.json -e page-faults -p "$pid"
    started+=("$pid")
    eventually grep -qs time_ns report.json
    echo >go
    eventually has_partials
    kill "$pid"
    ends 0
    check "$later" '.intervals[0].counts[0].status == "counted"'
}

@test "what follows the last of --interval-count is no loss" {
    make_setuid_work
    local -r after='until grep -q time_ns report.json; do sleep 0.01; done 2>/dev/null'
    count --strict -I 1 --interval-count 1 -e page-faults sh -c "$after; exec ./hidden pages 1"
    count --strict -I 1 --interval-count 1 -e page-faults sh -c "$after
        sleep 60 >/dev/null 2>&1 & echo \$! >orphan"
    started=("$(<orphan)")
}

@test "a setuid bit that changes no identity loses nothing" {
    need user
    install -m 4700 "$(command -v work)" own
    count -e page-faults ./own pages 100
    check 'row("page-faults") | .status == "counted" and .value > 100'
}

@test "an execute-only target is partial" {
    [[ $(</proc/sys/fs/suid_dumpable) != 1 ]] || skip "fs.suid_dumpable=1 keeps counters attached"
    drop_root
    need user
    install -m 111 "$(command -v work)" hidden
    is_partial 'execute-only|read' ./hidden pages 100
    is_partial 'execute-only|read' env ./hidden pages 100
}

@test "a descendant that outlives the target makes the counts partial, and is left alone" {
    need user
    mkfifo gate
    exec 7<>gate
    # The survivor lives until this test closes the gate.
    daemon='exec 8<gate 7>&-; setsid cat <&8 >/dev/null 2>&1 & echo $!'
    is_partial 'descendant|outliv|still running' sh -c "$daemon"
    eventually in_state S "$(<out)"
    count 125 --strict -e page-faults sh -c "$daemon"
    check 'column(.status) == ["partial"]'
    exec 7>&-
}

@test "an orphan that ends before the target does is counted in full" {
    need watchpoints
    count -e "$(watchpoint)" sh -c '
        orphan=$(work writes 100 >/dev/null & echo $!)
        while grep -qs "^State:.[^ZX]" /proc/$orphan/status; do :; done'
    check 'column([.status, .value]) == [["counted", 100]]'
}

@test "a child that the caller left to ctrstat is not taken for the target's" {
    need user
    mkfifo gate
    exec 7<>gate
    via=(sh -c 'exec 8<gate 7>&-; cat <&8 >/dev/null 2>&1 & exec "$@"' sh)
    count -e page-faults true
    check 'column(.status) == ["counted"]'
    exec 7>&-
}
