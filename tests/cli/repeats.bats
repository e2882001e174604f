#!/usr/bin/env bats
# -r and its helpers.

load helper

# next WORD...: a script that runs its arguments with the next of those words in the place of %.
next() {
    printf '%s\n' "$@" >words
    cat >next <<'END'
#!/bin/bash
read -r word <words
sed -i 1d words
exec "${@//%/$word}"
END
    chmod +x next
}

@test "the summary is the mean, and every run is kept" {
    need user watchpoints
    next 1000 2000 9000
    count -r 3 -e "$(watchpoint)" ./next work writes %
    check '[.runs[] | [.repeat, .counts[0].value]] == [[0, 1000], [1, 2000], [2, 9000]]' \
        '.repeats == 3' '.counts[0] | .value == 4000 and .status == "counted"' \
        '.counts[0].stats | [.n, .min, .median, .max] == [3, 1000, 2000, 9000]' \
        '.counts[0].stats | [.stddev, .ci95[]] | map(round) == [4359, -6828, 14828]'
}

@test "runs of about 1,000, 2,000 and 9,000 faults report their true mean in every format" {
    need user
    next 1000 2000 9000
    exits 0 ctrstat -r 3 -x, --save report.json -e faults:u ./next work pages %
    check '.counts[0].value - ([.runs[].counts[0].value] | add / 3) | fabs < 1e-6' \
        '[.runs[].counts[0].value] | .[2] - .[0] - 8000 | fabs < 100'
    same "$(cut -d, -f1,3,4 err)" "$(jq -r '.counts[0] | "\(.value | round),faults:u,\(.stats.stddev /
        .value / (3 | sqrt) * 1e4 | round / 100 + 0.001 | tostring[:5])%"' report.json)"
}

@test "the table, CSV and perf's formats show the spread" {
    need user watchpoints
    local -r event=$(watchpoint)
    next 10 20 90 10 20 90 10 20 90 10 20 90
    table -r 3 --table -e "$event" ./next work writes %
    says 'mean of 3 runs'
    says "^ +40 +$event +\+-270.70%"
    says "^ +$event +10 +20 +90 +43.59$"
    same "$(grep -cE '^  run [123] +[0-9.]+ s +[-+][0-9.]+ +#*' err)" 3
    fits_80_columns
    table -r 3 --csv -e "$event" ./next work writes %
    says ',n,min,max,median,stddev,ci95_low,ci95_high'
    says ',3,10,90,20,43.588[0-9]+,-68.28[0-9]+,148.28[0-9]+'
    table -r 3 -j -e "$event" ./next work writes %
    same "$(jq -c '[.["counter-value"], .variance]' err)" '["40.000000",62.92]'
    exits 0 "$BUILD/libexec/perf" stat -r 3 -e "$event" ./next work writes %
    says '\(3 runs\):'
    says '^ +40 +mem:.*\( \+- 62.92% \)$'
    says '^ +[0-9.]+ \+- [0-9.]+ seconds time elapsed  \( \+- *[0-9.]+% \)$'
}

@test "one run has no deviation, and that is not shown as 0" {
    need user
    count -r 1 -e faults true
    check '.counts[0].stats | .n == 1 and .stddev == null and .ci95 == null'
}

@test "a failed run stops the series, sets the status and stays out of the mean" {
    need user watchpoints
    next 0 0 7 0 0
    count 7 -r 5 -e "$(watchpoint)" ./next sh -c 'work writes $((10 + 100 * %)); exit %'
    check '[.runs[] | [.exit.code, .left_out]] == [[0, null], [0, null], [7, true]]' \
        '.counts[0] | .value == 10 and .stats.n == 2' 'any(.warnings[]; mentions("run 3 failed"))'
    count 1 -r 5 --warmup 2 -e faults false
    check '.runs | length == 1' 'any(.warnings[]; mentions("warm-up 1 failed"))'
    count 139 -r 5 -e faults sh -c 'kill -SEGV $$'
    check '.runs | length == 1'
}

@test "an interrupt reports the runs that finished, and ends -r 0" {
    need user watchpoints
    mkfifo gate
    next true true 'touch waiting; read x <gate'
    start ctrstat --json -o report.json -r 0 -e "$(watchpoint)" ./next sh -c 'work writes 5; %'
    eventually test -e waiting
    kill -INT "${started[0]}"
    ends 130
    check '.runs | length == 2' '.counts[0] | .value == 5 and .stats.n == 2' \
        'any(.warnings[]; mentions("run 3 was interrupted"))'
}

@test "warm-ups, --pre and --post run in order, and are not counted" {
    need user watchpoints
    next 900 10 30
    count -r 2 --warmup 1 -S --pre 'work writes 7; echo pre' --post 'echo post' \
        -e "$(watchpoint)" ./next sh -c 'work writes %; echo run'
    check '[.runs[].counts[0].value] == [10, 30]'
    same "$(xargs <out)" "pre run post pre run post pre run post"
}

@test "a daemon that --pre starts is no descendant of the command" {
    need user
    mkfifo go
    count -e faults --pre '
        (read -r _ <go; sleep 60 & echo $! >daemon) >/dev/null 2>&1 & echo $! >starter' sh -c '
        echo >go
        while grep -qs "^State:.[RSD]" "/proc/$(cat starter)/status"; do sleep 0.01; done'
    started=("$(<daemon)")
    check '.counts[0].status == "counted"'
}

@test "a --pre or --post that fails stops the series with 125" {
    need user
    refused "--pre 'exit 3' exited with status 3" --pre 'exit 3' -e faults
    next 0 4
    count 125 -r 5 --post './next sh -c "exit %"' -e faults true
    says 'exited with status 4'
    check '.counts[0].stats.n == 2'
}

@test "every run reads the same standard input" {
    need user
    echo word | count -r 3 -e faults cat
    same "$(xargs <out)" "word word word"
}

@test "what the runs do not read stays in a pipe or a socket, for the next reader" {
    need user
    cat >readers <<'SCRIPT'
ctrstat --quiet -r 2 -e faults true
ctrstat --quiet -r 3 -e faults sh -c 'read -r line; echo "$line"'
ctrstat --quiet -r 2 -e faults sh -c 'read -r line; read -r line; echo "$line"'
wc -l
SCRIPT
    same "$(seq 100000 | sh readers | xargs)" "1 1 1 3 3 99997"
    same "$(for i in 1 2 3 4; do echo $i && sleep 0.05; done | sh readers | xargs)" "1 1 1 3 3 1"
    same "$(seq 100000 | ctrstat --quiet -r 3 -e faults cksum | uniq -c | xargs)" "3 $(seq 100000 | cksum)"
    local -r by_socket='import socket, subprocess
ours, theirs = socket.socketpair()
ours.sendall(b"1\n2\n3\n4\n5\n")
ours.close()
subprocess.run(["sh", "readers"], stdin=theirs)'
    same "$("$PYTHON" -c "$by_socket" | xargs)" "1 1 1 3 3 2"
}

@test "however much the runs read, the next reader gets exactly the rest" {
    need user
    seq 200000 >input
    # head -c reads no more than it is asked for.
    cat >readers <<'SCRIPT'
for bytes in 4096 5000 70001 300000; do
    ctrstat --quiet -r 2 -e faults sh -c 'head -c "$0" >part' "$bytes"
    cat part
done
cat
SCRIPT
    # Each writer fills the source with pieces of another size, and some never fill the command's pipe.
    cat >writer.py <<'SCRIPT'
import fcntl, os, socket, subprocess, sys
way, piece = sys.argv[1], int(sys.argv[2])
if way == "socket":
    theirs, ours = (end.detach() for end in socket.socketpair())
else:
    theirs, ours = os.pipe2(os.O_DIRECT if way == "packets" else 0)
    fcntl.fcntl(ours, fcntl.F_SETPIPE_SZ, {"small": 4096, "large": 1 << 20}.get(way, 65536))
readers = subprocess.Popen(["sh", "readers"], stdin=theirs)
os.close(theirs)
with open("input", "rb") as source:
    while data := source.read(piece):
        os.write(ours, data)
os.close(ours)
sys.exit(readers.wait())
SCRIPT
    local writer
    for writer in 'pipe 100' 'pipe 2049' 'pipe 1000000' 'small 4096' 'large 65536' 'packets 777' \
        'socket 100' 'socket 1000000'; do
        # shellcheck disable=SC2086
        exits 0 "$PYTHON" writer.py $writer
        cmp input out || fail "with the writer '$writer'"
    done
}

@test "a command gets a line that arrives while it has yet to read an earlier one" {
    need user
    mkfifo late 'done'
    { echo one && read -r _ <late && echo two && read -r _ <'done' && echo three; } | {
        ctrstat --quiet -r 2 -e faults sh -c '[ -e seen ] || { sleep 0.1; echo >late; }; head -c 8 >>seen'
        echo >'done'
        cat >>seen
    }
    same "$(xargs <seen)" "one two one two three"
}

@test "input that waits unread in an open pipe does not wake ctrstat during the runs" {
    need user
    mkfifo input
    exec 5<>input
    # The command prints how often ctrstat has gone to sleep, before and after a pause.
    local -r sleeps='grep ^voluntary /proc/$PPID/status'
    for reader in : 'read -r _' 'head -c 4096 >/dev/null'; do
        for bytes in 4100 11000 50000; do
            dd if=input of=/dev/null bs=64k count=1 iflag=nonblock status=none 2>/dev/null || true
            yes | head -c "$bytes" >&5
            count -r 2 -e faults sh -c "$reader; sleep 0.02; $sleeps; sleep 0.1; $sleeps" <&5
            awk '{ now = $2 } NR % 2 == 0 && now - before > 3 { exit 1 } { before = now }' out ||
                fail "with $bytes bytes and '$reader':" "$(cat out)"
        done
    done
}

@test "a hook that reads standard input gets what the runs have left" {
    need user
    seq 9 | {
        ctrstat --quiet -r 2 -e faults --post 'read -r line; echo "$line"' \
            sh -c 'read -r line; [ ! -e again ] || read -r line; echo "$line"; touch again'
        cat
    } >out
    same "$(xargs <out)" "1 2 3 4 5 6 7 8 9"
}

@test "a FIFO that never had a writer is an empty input" {
    need user
    mkfifo input
    exits 0 "$PYTHON" -c 'import os
os.dup2(os.open("input", os.O_RDONLY | os.O_NONBLOCK), 0)
os.execvp("timeout", "timeout 20 ctrstat --quiet -r 2 -e faults wc -c".split())'
    same "$(xargs <out)" "0 0"
}

@test "--no-aslr gives each run the same addresses" {
    need user
    setarch -R true || skip "personality(2) is refused here"
    count -r 4 --no-aslr -e faults grep -F '[stack]' /proc/self/maps
    same "$(uniq -c out | awk '{ print $1 }')" 4
}

@test "an outlier is pointed out" {
    need user watchpoints
    next 500 501 502 900 500 501
    count -r 6 -e "$(watchpoint)" ./next work writes %
    check '[.warnings[] | select(mentions("outlier"))] | length == 1 and (.[0] | mentions("run 4 .* 900"))'
}

@test "repeats go with passes" {
    need user watchpoints
    local address list=
    address=$(work address variables)
    for i in {0..7}; do
        list+=,mem:$((address + 8 * i))/8:w:u
    done
    count -r 3 --multiplex passes -e "${list#,}" work variables 10
    check 'column([.value, .stats.n, .stats.stddev]) == [range(1; 9) | [10 * ., 3, 0]]' \
        '(.runs | length) == 3 * (.passes.count // 1)'
}

@test "repeats go with rows by CPU, by command and of attached tasks" {
    need system watchpoints
    count -r 2 -a -A --timeout 5 -e cpu-clock
    check '[.runs[].counts | map(.value)] as $runs |
        [column(.value), ($runs | transpose | map(add / 2))] | transpose | all(.[0] == .[1])'
    cp "$(command -v work)" rare
    next 'true' './rare writes 90' 'true'
    count -r 3 --per-command -e "$(watchpoint)" ./next sh -c 'work writes 20; %; true'
    check 'column(select(.value > 0) | [.scope.comm, .value, .stats.min]) == [["rare", 30, 0], ["work", 20, 20]]' \
        '.total.counts[0].value == 50'
    start sleep 600
    count -r 3 -p "${started[0]}" --per-thread -e "$(watchpoint)" true
    check "column([.scope.tid, .value, .stats.n]) == [[${started[0]}, 0, 3]]"
}

@test "progress and the time left show on a terminal" {
    need user script
    script -qec 'ctrstat -r 3 -e faults -o report true' /dev/null >err
    says 'run 1 of 3'
    says 'run 2 of 3, about [0-9]+ s left'
}

@test "labels are recorded as text" {
    need user
    count --label ' build = a=b ' --label $'odd\xff="x"' -e faults true
    check '.labels == {build: "a=b", "odd\\xff": "\"x\""}'
    refused 'KEY=VALUE' --label build
    refused 'given twice' --label a=1 --label a=2
}

@test "what can't be repeated is refused" {
    refused '-r needs a whole number' -r -1
    refused '-I follows one run' -r 2 -I 10
    refused 'use --per-command' -r 2 --per-process
    refused '--table lists' --table
    exits 125 ctrstat -a -r 2
    says 'nothing would end'
}

@test "a command that some runs lack has a mean of its counts, and its own ratio" {
    need user
    count -r 2 --per-command -e faults --define 'one=faults/faults' -e one sh -c '[ -e flag ] || touch flag; :'
    check '[.counts[] | select(.scope.comm == "touch" and .event == "one").value] == [1]'
}

@test "a pipe in the arguments is refused, as only the first run could read it" {
    exits 125 ctrstat -r 2 -e duration_time cat <(echo data)
    says 'the first run would empty the pipe /dev/fd/'
    exits 0 ctrstat -e duration_time cat <(echo data)
    same "$(<out)" data
    exits 0 ctrstat -r 2 -e duration_time true >(cat)
}

@test "the command gets all of its input, even if that can't be kept for the next run" {
    seq 100000 | exits 125 prlimit --fsize=10000 ctrstat -r 2 -e duration_time wc -l
    same "$(<out)" 100000
    says 'cannot keep standard input'
}
