#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Quoted scripts run elsewhere, and helper.bash sets variables.
# --per-command, --per-process and --per-thread for a launched command, and --wait-all.

load helper

# Sets $first and $second to watchpoints on the variables that "family" writes to.
watch_family() {
    need watchpoints
    read -r first second < <(family address)
    first=mem:$first/8:w:u second=mem:$second/8:w:u
}

adds_up() {
    check '. as $report | .total.counts | length > 0 and all(. as $total |
        [$report.counts[] | select(.event == $total.event).value] | add == $total.value)'
}

# A daemon that writes 7 times once the file "go" exists.
daemon='(until [ -e go ]; do sleep 0.01; done; exec family named late 7) >/dev/null 2>&1 &'

@test "2,000 children are each given their own counts exactly, without privilege" {
    drop_root
    watch_family
    count --strict --per-process -e "{$first,$second}" family children 2000 45
    check '.counts[0].scope.pid as $root | [.counts[] | select(.serial > 1)] |
            length == 4000 and all(.ppid == $root and .parent == 1)' \
        '[.counts[1:2001][] | [.scope.comm, .value]] == [range(1; 2001) | ["c\(.)", . % 45]]' \
        '[.counts[2002:][] | [.scope.comm, .value]] == [range(1; 2001) | ["c\(.)", (. / 45 | floor)]]'
    adds_up
    rm "$BATS_FILE_TMPDIR/test-$BATS_TEST_NUMBER-1.json" # too slow to validate
}

@test "a parallel build is split among the compiler's programs" {
    need user gcc make
    printf 'int main(void) { return 0; }\n' | tee a.c b.c c.c >d.c
    MAKEFLAGS='' count --strict --per-command -e page-faults,task-clock make -j4 CC=gcc a b c d
    check '[.counts[] | select(.event == "page-faults" and .value > 0 and .processes == 4) |
            .scope.comm] | contains(["cc1", "as", "ld"])' \
        'column(.scope | keys) | unique == [["comm"]]'
    adds_up
}

@test "threads have rows of their own, or are added to their process or command" {
    watch_family
    local -r script='family threads 3; family threads 2; true'
    count --per-thread -e "$first" sh -c "$script"
    check 'column([.scope.comm, .value, .parent]) == [["sh", 0, null], ["family", 0, 1],
            ["t1", 1, 2], ["t2", 2, 2], ["t3", 3, 2], ["family", 0, 1], ["t1", 1, 6], ["t2", 2, 6]]' \
        '.counts[1:5] | (map(.scope.pid) | unique | length) == 1 and
            (map(.scope.tid) | unique | length) == 4'
    count --per-process -e "$first" sh -c "$script"
    check 'column([.scope.comm, .value]) == [["sh", 0], ["family", 6], ["family", 3]]'
    count --per-command -e "$first" sh -c "$script"
    check 'column([.scope.comm, .value, .processes]) == [["sh", 0, 1], ["family", 9, 2]]'
}

@test "a thread that execs carries on its process" {
    watch_family
    count --strict --per-process -e "$first" family heir 5
    check 'column([.scope.comm, .value]) == [["heir", 10]]'
}

@test "two processes with one pid stay apart" {
    watch_family
    via=(unshare --pid --fork --mount-proc)
    "${via[@]}" family twins || skip "this user may not choose a pid in a new namespace"
    count --strict --per-process -e "$first" family twins
    check 'column([.serial, .value]) == [[1, 0], [2, 1], [3, 2]]' \
        '.counts[1].scope == .counts[2].scope'
}

@test "the first task's own count is known when counters are opened on it" {
    watch_family
    count --strict --per-process -e "${first}D" sh -c 'family named child 3; exec family named root 4'
    check 'column([.scope.comm, .value]) == [["root", 4], ["child", 3]]'
}

@test "formulas are worked out for each row, and what has no task stays whole" {
    watch_family
    count --per-process --define "sum=[$first]+[$second]" --define "ratio=[$first]/[$second]" \
        -e sum,ratio,duration_time family children 7 4
    check '[.counts[] | select(.event == "sum").value] == [0, 1, 2, 3, 1, 2, 3, 4]' \
        '[.counts[] | select(.event == "ratio").value] == [null, null, null, null, 0, 1, 2, 3]' \
        '[.counts[] | select(.event == "duration_time").scope] == [{}]' \
        '.total.counts[:2] | map(.value) == [16, 3]'
}

@test "a ratio stands beside its own task's row" {
    need user
    count --per-process -e task-clock work pages 1 3
    check '. as $report | [.metrics[] | .scope == $report.counts[.row].scope] == [true, true, true]'
}

@test "passes are matched by command, and refused by process" {
    watch_family
    local -r five=$first,$second,${first/\/8/\/4},${second/\/8/\/4},${first/\/8/\/2}
    count --multiplex passes --per-command -e "$five" family children 3 2
    [[ $(jq .passes.count report.json) != null ]] || skip "five watchpoints fit at once here"
    check '[.counts[] | select(.scope.comm == "c2").value] == [0, 1, 0, 1, 0]' \
        '[.counts[] | select(.scope.comm == "c3") | [.value, .processes]] | unique == [[1, 1]]'
    adds_up
    refused 'per-process follows one run' --multiplex passes --per-process -e "$five"
    refused 'events that ctrstat multiplexes' --per-command -e "$five"
}

@test "a breakdown is refused where it has no meaning" {
    refused 'per-thread splits counts of tasks' -C 0 --per-thread
    says 'with -p'
    refused 'nothing to split' -i --per-process
    refused "can't be used with" --per-command --per-socket
    exits 125 ctrstat --wait-all --timeout 1
    says 'needs a command'
}

@test "intervals are of the whole tree, and add up to what the rows do" {
    watch_family
    count --per-process -I 5 -e "$first" sh -c 'family named a 30; sleep 0.03; family named b 12; :'
    check '[.intervals[].counts[]] | length > 1 and all(.scope == {} and .status == "counted") and
            (map(.value) | add) == 42' \
        '[.counts[] | select(.value > 0) | [.scope.comm, .value]] == [["a", 30], ["b", 12]]'
    table --per-command -I 1000 --csv -e "$first" family named a 30
    says ',30,.*,a,'
}

@test "a descendant that outlives the command leaves a row for the rest, with the reason" {
    need user
    count --per-process -e page-faults sh -c "mkfifo up; (echo >up; exec sleep 60) >/dev/null 2>&1 &
        echo \$! >pid; read -r _ <up"
    started=("$(<pid)")
    check '.counts[-1] | .scope == {comm: "(not attributed)"} and .status == "partial" and
            .value > 0 and (.reason | mentions("--wait-all"))' \
        ".counts[] | select(.scope.pid == $(<pid)) | .status == \"not-counted\"" \
        '.counts[0].status == "counted"' '.total.counts[0].status == "partial"'
    adds_up
}

@test "--wait-all counts a descendant that outlives the command, and keeps the command's status" {
    watch_family
    start ctrstat --json -o report.json --wait-all --per-command -e "$first" \
        sh -c "$daemon echo \$\$ >pid; exit 3"
    eventually test -s pid
    eventually test ! -e "/proc/$(<pid)"
    touch go
    ends 3
    check '[.counts[] | select(.value != 0) | [.scope.comm, .value]] == [["late", 7]]' \
        'column(.status) | unique == ["counted"]' '.warnings | all(mentions("descendant") | not)'
}

@test "a signal or the timeout ends the wait of --wait-all, and the count is partial" {
    need user
    local -r script='sleep 60 >/dev/null 2>&1 & echo $! >orphan; echo $$ >pid'
    start ctrstat --json -o report.json --wait-all -e page-faults sh -c "$script"
    eventually test -s pid
    eventually test ! -e "/proc/$(<pid)"
    kill -TERM "${started[0]}"
    ends 0
    kill "$(<orphan)"
    check '.counts[0].status == "partial"'
    count 124 --wait-all --timeout 300 -e page-faults sh -c "$script"
    started=("$(<orphan)")
    check '.runs[0].timed_out' '.counts[0].reason | mentions("until a signal or --timeout")'
}

@test "a child that runs an unreadable program is named, and partial" {
    drop_root
    need user
    install -m 111 "$(command -v work)" secret
    count --per-command -e page-faults sh -c './secret pages 100; work pages 100; true'
    check 'column([.scope.comm, .status]) ==
            [["sh", "counted"], ["secret", "partial"], ["work", "counted"]]' \
        '.total.counts[0] | .status == "partial" and (.reason | mentions("exec of .secret"))'
    adds_up
}

@test "when records are lost, the rows still add up and none claims too much" {
    drop_root
    watch_family
    need prlimit paranoid-2
    (($(</proc/sys/kernel/perf_event_mlock_kb) <= 516)) || skip "the rings would be too large to fill"
    via+=(prlimit --memlock=0)
    # While ctrstat is stopped, nothing empties the rings.
    count --per-process -e "$first,page-faults,minor-faults,major-faults" \
        sh -c 'kill -STOP $PPID; family children 1600 2; kill -CONT $PPID'
    check '[.counts[] | select(.event | startswith("mem"))] | (.[:-1] | all(.value <= 1)) and
            (.[-1] | .scope.comm == "(not attributed)" and .value > 0 and
                (.reason | mentions("dropped records")))' \
        '.total.counts[0] | .value == 800 and (.reason | mentions("dropped records of execs"))'
    adds_up
    rm "$BATS_FILE_TMPDIR/test-$BATS_TEST_NUMBER-1.json" # too slow to validate
}

@test "rings shrink to fit the allowance of locked memory" {
    drop_root
    need user prlimit
    via+=(prlimit --memlock=0)
    count --strict --per-process -e "$(repeated 6 page-faults)" work pages 10 3
    check '.counts | length == 18'
}

@test "where the smallest rings don't fit, the error names a limit that would do" {
    drop_root
    need user prlimit paranoid-2
    local -ra user=("${via[@]}")
    local -r events=$(repeated $(($(</proc/sys/kernel/perf_event_mlock_kb) * 1024 / $(getconf PAGESIZE))) page-faults)
    via=(prlimit --memlock=0 "${user[@]}")
    refused 'KiB of locked memory' --per-process -e "$events"
    local -r kib=$(grep -oP "ulimit -l \K[0-9]+" err)
    via=(prlimit "--memlock=$((kib * 1024))" "${user[@]}")
    count --strict --per-process -e "$events" true
}

@test "the table draws the tree, largest first, and folds its tail" {
    watch_family
    table --per-process -e "$first" sh -c 'family named small 1; family children 40 100; true'
    fits_80_columns
    says '^ +821 +mem:'
    same "$(sed -En 's/^  (.*[a-z0-9]) [0-9]+ .*%.* ([0-9]+)$/\1=\2/p' err | head -n 4 | xargs -d '\n')" \
        'sh=0 |-family=0 | |-c40=40 | |-c39=39'
    says '^  \| `-\(18 more processes\) +20\.8% +20\.8% +171$'
    says '^  `-\(1 more process\) .* 1$'
}

@test "a name with odd bytes stays text" {
    need user
    local -r name=$'=a,"\n\e[1m\xff'
    count --per-command -e page-faults family named "$name" 0
    check '.counts[0].scope.comm == "=a,\"\n\u001b[1m\\xff"'
    table --per-process -e page-faults family named "$name" 0
    says '^  =a,"\\x0a\\x1b\[1m\\xff [0-9]+ '
    never_says $'\e'
}

@test "rows that are written one at a time are laid out as the rest, beside any text" {
    ctrstat --json -o report.json --per-process -e task-clock,page-faults true '"\u00000"' '\u00001'
    jq -e '.command[1:] == ["\"\\u00000\"", "\\u00001"] and .counts == .runs[0].counts and
        (.counts | length) == 2 and (.metrics | length) == 1' report.json
    diff <(grep -o '^ *' report.json) <(jq . report.json | grep -o '^ *')
}
