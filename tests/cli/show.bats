#!/usr/bin/env bats
# ctrreport show, and reading saved reports.

load helper

# replays [--summary] ARG...: in each format, showing the saved report gives what the run printed.
replays() {
    local format style=()
    [[ $1 != --summary && $1 != --table ]] || style=("$1")
    for format in ${FORMATS:---format=table --json --csv --format=gnuplot --format=markdown --format=html -x, -j}; do
        ctrstat "$format" -o - --save saved.json "$@" >live 2>/dev/null || true
        exits 0 ctrreport show "$format" "${style[@]}" saved.json
        says . live
        diff live out || fail "$format differs for: $*"
    done
    keep saved.json
}

@test "a plain run, with what could not be counted, metrics, labels and a failure" {
    need user
    replays -e task-clock,cycles,faults:u --define 'half=faults/2' -M half --label 'a=b c' \
        sh -c 'exit 3' $'odd \xff\e"name'
}

@test "intervals, by CPU" {
    need system
    replays -a -A -I 1 --interval-count 3 -e cs,cpu-clock
    replays --summary -a --per-core -I 1 -D 1 --interval-count 2 -e cs
}

@test "repeats and passes" {
    need user watchpoints
    replays --table -r 3 -e faults,task-clock work pages 10
    replays -r 2 --multiplex passes -e "mem:$(work address bytes)-$(($(work address bytes) + 63)):w" \
        work bytes 3
}

@test "a breakdown, and attached tasks" {
    need user
    replays --per-thread -e faults,task-clock work pages 10 3 2
    replays --per-command -I 5 -e faults sh -c 'work pages 10; true'
    start sleep 600
    replays -p "${started[0]}" --per-thread -e faults true
}

@test "a comparison" {
    need user
    FORMATS='--format=table --format=markdown --format=html' replays --compare -r 3 -e faults,cycles true 'work pages 9'
}

@test "the sample of each format version opens" {
    for sample in "$SOURCE"/tests/cli/samples/report-v*.json; do
        exits 0 ctrreport show --json "$sample"
        same "$(jq -S . out)" "$(jq -S . "$sample")"
    done
    exits 0 ctrreport show "$SOURCE/tests/cli/samples/comparison-v1.json"
    says '1,000 +1,020 +\+2.00% .*higher' out
}

@test "a file that was reformatted, or saved on Windows, reads the same" {
    local -r sample=$SOURCE/tests/cli/samples/report-v1-intervals.json
    ctrreport show --summary "$sample" >wanted
    jq -cS '.later = {key: 1} | .counts[0].later = 2' "$sample" >sorted.json
    { printf '\xef\xbb\xbf' && sed -E 's/$/\r/; s/("value": ?[0-9]+),/\1.0,/' "$sample" && echo; } >windows.json
    for file in sorted.json windows.json; do
        exits 0 ctrreport show --summary "$file"
        diff wanted out
    done
    ctrreport show --summary - <"$sample" | diff wanted -
    for layout in -c -S --tab; do
        jq "$layout" '{intervals, n: 1, t: true} + .' "$sample" | ctrreport show --summary - | diff wanted -
    done
}

@test "standard input is read as it stands: a socket, or a file from its middle" {
    local -r sample=$SOURCE/tests/cli/samples/report-v1-intervals.json
    ctrreport show "$sample" >wanted
    python3 -c 'import socket, subprocess, sys
ours, theirs = socket.socketpair()
child = subprocess.Popen(["ctrreport", "show", "-"], stdin=theirs)
ours.sendall(sys.stdin.buffer.read())
ours.close()
child.wait()' <"$sample" | diff wanted -
    { echo title && cat "$sample"; } >titled
    { read -r && ctrreport show -; } <titled | diff wanted -
}

@test "perf's formats are refused for regions, which they could not name" {
    jq 'del(.intervals, .interval_ns) | .counts += [.counts[0] | .scope = {region: "r"} | .calls = 1]' \
        "$SOURCE/tests/cli/samples/report-v1-intervals.json" >regions.json
    for action in show merge; do
        for format in '-x,' -j; do
            exits 2 ctrreport "$action" "$format" regions.json
            says 'no place for regions'
            same "$(<out)" ''
        done
    done
}

@test "intervals are not held in memory, from a file or from a pipe" {
    cap_memory 24000000
    jq -c '.intervals |= [.[0] | del(.metrics) | .time_ns = range(1; 3001)]' \
        "$SOURCE/tests/cli/samples/report-v1-intervals.json" >long.json
    exits 0 "${via[@]}" ctrreport show --format gnuplot long.json
    same "$(grep -vc '^#' out) $(grep -v '^#' out | tail -n 1 | cut -d' ' -f1)" '3000 0.000003000'
    "${via[@]}" ctrreport show --format gnuplot <(cat long.json) | diff out -
}

# Leaves run.json, with three intervals in ctrstat's own layout, and whole.csv.
three_intervals() {
    jq '.intervals |= [.[0] | .time_ns = (1, 2, 3) * 1000000 | .counts[0].value = 7]' \
        "$SOURCE/tests/cli/samples/report-v1-intervals.json" | ctrreport show --json - >run.json
    ctrreport show --csv run.json >whole.csv
    rows=$(jq '.intervals[0].counts | length' run.json)
}

# end_of_interval N: the size of run.json up to that interval's closing brace.
end_of_interval() {
    echo $(($(sed "$(grep -n '{"time_ns"' run.json | sed -n "$1s/:.*//p")q" run.json | wc -c) - 1))
}

@test "a report that was cut at any byte shows its whole intervals, marked incomplete" {
    three_intervals
    local -r ends=("$(end_of_interval 1)" "$(end_of_interval 2)" "$(end_of_interval 3)")
    local -r last=$(($(wc -c <run.json) - 2))
    for size in $(seq 1 397 $last) $((ends[0] - 1)) "${ends[@]}" $(seq $((ends[1] + 1)) $((ends[1] + 8))) $last; do
        head -c "$size" run.json >cut.json
        whole=$(((size >= ends[0]) + (size >= ends[1]) + (size >= ends[2])))
        if ((whole)); then
            exits 0 ctrreport show --csv cut.json
            says "incomplete.* after $whole interval"
            head -n $((1 + whole * rows)) whole.csv | diff - out
        else
            exits 2 ctrreport show --csv cut.json
            says truncated
        fi
    done
}

@test "an incomplete report says so in each format, and is never compared or merged" {
    three_intervals
    head -c $(($(end_of_interval 2) + 50)) run.json >cut.json
    for format in table markdown html gnuplot; do
        exits 0 ctrreport show --format $format cut.json
        says incomplete out
    done
    ctrreport show --json - <cut.json >report.json
    keep report.json
    check .incomplete '.intervals | length == 2' '.counts[0] | .value == 14 and .status == "partial"' \
        '.runs[0] | has("exit") | not'
    ctrreport show --json report.json | diff report.json -
    for file in cut.json report.json; do
        for words in "diff run.json $file" "diff $file run.json" "merge run.json $file"; do
            # shellcheck disable=SC2086 # They are words.
            exits 2 ctrreport $words
            says "$file is incomplete"
        done
    done
}

@test "an interval from a pipe is shown before the next one arrives" {
    three_intervals
    mkfifo in shown
    start sh -c 'exec ctrreport show --csv in >shown'
    exec {from}<shown {to}>in
    head -c "$(end_of_interval 1)" run.json >&$to
    read -r -t 60 -u $from line
    same "$line" "$(head -n 1 whole.csv)"
    tail -c +$(($(end_of_interval 1) + 1)) run.json >&$to
    exec {to}>&-
    tail -n +2 whole.csv | diff - <(cat <&$from)
    ends 0
}

@test "members in any order are all read, from a file or a pipe" {
    three_intervals
    jq '.intervals[].counts[0].note = "]}\\\"]" | .intervals += [.intervals[0] | .time_ns += range(30)]' \
        run.json >wanted.json
    for order in 'to_entries | reverse | from_entries' 'del(.cpus) + {cpus}' '{runs, metrics} + .'; do
        jq -c "$order" wanted.json >moved.json
        same "$(ctrreport show --json moved.json | jq -S .)" "$(jq -S . wanted.json)"
        same "$(ctrreport show --json <(cat moved.json) | jq -S .)" "$(jq -S . wanted.json)"
    done
}

@test "a lone run keeps counts that differ from its report's" {
    for change in '.[-1].enabled_ns += 1' '.[:-1]' '. + .'; do
        jq ".runs[0].counts = .counts | .runs[0].counts |= ($change)" \
            "$SOURCE/tests/cli/samples/report-v1-intervals.json" >a.json
        same "$(ctrreport show --json a.json | jq -S .runs)" "$(jq -S .runs a.json)"
    done
}

@test "appended reports are shown in turn and merged, and a gate does not pick one" {
    three_intervals
    jq '.machine.host = "other"' run.json | cat run.json - >all.json
    exits 0 ctrreport show --csv all.json
    tail -n +2 whole.csv | cat whole.csv - | diff - out
    exits 0 ctrreport show --json -o again.json all.json
    same "$(jq -S . again.json)" "$(jq -S . all.json)"
    exits 0 ctrreport merge --json all.json
    same "$(jq '.runs | length' out)" 2
    exits 2 ctrreport diff all.json run.json
    says 'more follows the first report'
    exits 2 ctrreport show --format html all.json
    says 'more than one report'
    head -c $(($(end_of_interval 1) + 1)) run.json | cat - run.json >all.json
    exits 0 ctrreport show --json all.json
    same "$(jq -c '[.incomplete, (.intervals | length)]' out | paste -sd' ')" '[true,1] [null,3]'
}

@test "a signal leaves the old output file, and nothing beside it" {
    need strace
    mkdir shown
    echo old >shown/run.json
    exits 143 strace -o trace -e inject=write:signal=TERM:when=2 \
        ctrreport show --json -o shown/run.json "$SOURCE/tests/cli/samples/report-v1-intervals.json"
    says 'unlink.*shown/run.json.partial' trace
    same "$(ls -A shown) $(<shown/run.json)" 'run.json old'
}

# malformed PATTERN TEXT
malformed() {
    printf '%b' "$2" >bad.json
    unreadable "$1"
}

@test "a slip between the keys or the intervals is refused, with its line" {
    malformed "line 2: ',' or '\}'" '{"a": 1\n"b": 2}'
    malformed "line 3: a key" '{"a": 1\n,\n}'
    malformed "line 1: ':'" '{"a" 1}'
    malformed 'line 2: duplicate' '{"intervals": [],\n"intervals": []}'
    malformed "line 2: ',' or ']'" '{"intervals": [{}\n{}]}'
    malformed 'line 2: unexpected' '{"intervals": [{},\n]}'
    malformed 'line 4: invalid' '{"a": 1,\r\n"intervals":\r\n[{\r\n"b": x}]}'
    malformed 'truncated at line 2' '{"intervals": [{},\n{}'
    malformed 'no line has the columns' '1025,,page-faults\n'
}

# spoilt PATTERN JQ_FILTER
spoilt() {
    jq "$2" "$SOURCE/tests/cli/samples/report-v1-intervals.json" >bad.json
    unreadable "$1"
}

unreadable() {
    echo kept >result
    exits 2 ctrreport show -o result bad.json
    says "bad.json.*$1"
    same "$(<result)" kept
}

@test "a damaged, truncated, foreign or too new file is named, with the cause" {
    local -r sample=$SOURCE/tests/cli/samples/report-v1-intervals.json
    unreadable 'No such file'
    : >bad.json
    unreadable 'is empty'
    head -c 300 "$sample" >bad.json
    unreadable 'is truncated'
    { cat "$sample" && echo ,; } >bad.json
    unreadable 'not JSON'
    iconv -t UTF-16 "$sample" >bad.json
    unreadable 'not text in UTF-8'
    spoilt 'some other JSON' '[1]'
    spoilt "its format is 'ctrstat-plan'" '.format = "ctrstat-plan"'
    spoilt "too new.*version '2'" '.version = 2 | del(.counts)'
    spoilt "too new.*status 'guessed'" '.counts[0].status = "guessed"'
    spoilt "too new.*scope 'planet'" '.counts[0].scope.planet = 3'
    spoilt 'damaged: counts\[1\].value is not a number' '.counts[1].value = null'
    spoilt 'damaged: runs is empty' '.runs = []'
    spoilt 'damaged: metrics\[0\].row' '.metrics[0].row = 99'
    spoilt 'damaged: intervals\[1\].time_ns' '.intervals[1].time_ns = -1'
    spoilt 'damaged: intervals\[1\].counts has other rows' '.intervals[1] |= (.counts += .counts)'
    spoilt 'damaged: intervals\[1\].counts has other rows' '.intervals[0] |= (.metrics = [.counts[0] | .name = "m"])'
    spoilt 'damaged: intervals is not an array' '.intervals = 3'
    spoilt "too new.*version '2'" '.version = 2 | .intervals = [3]'
}

@test "a start that was rewritten in another time zone is the same moment" {
    jq '.started = "2026-01-31T17:30:00+05:30"' "$SOURCE/tests/cli/samples/report-v1-repeats.json" >a.json
    exits 0 ctrreport show --json a.json
    same "$(jq -r .started out)" 2026-01-31T12:00:00Z
}

@test "rows that were edited by hand are still shown" {
    local -r corpus=$SOURCE/tests/fuzz/corpus/reports
    cap_memory
    jq '.counts[] |= (.serial += 4000000000 | if .parent then .parent += 4000000000 else . end)' \
        "$corpus/good-tree" >far.json
    exits 0 "${via[@]}" ctrreport show far.json
    ctrreport show "$corpus/good-tree" | diff - out
    jq 'del(.counts[1].scope.box)' "$corpus/good-sweep" >boxless.json
    exits 0 ctrreport show boxless.json
    says '6.51 msec +cpu-clock' out
}

@test "-o never replaces the file that is read" {
    cp "$SOURCE/tests/cli/samples/report-v1-intervals.json" run.json
    exits 2 ctrreport show -o ./run.json run.json
    says 'would replace run.json'
}

@test "in Markdown a name stays text" {
    need user
    exits 0 ctrstat --format markdown -e "faults/name='a|*b*<i>@x'/" true '[x](y)'
    says '^\| a\\\|\\\*b\\\*\\<i\\>@&#8203;x \| [0-9]+ \| counted'
    says '\\\[x\\\]'
}
