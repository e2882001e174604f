#!/usr/bin/env bats
# --compare.

load helper

@test "counts with no variance get exact verdicts, against the first command" {
    need user watchpoints
    count --compare -r 3 -e "$(watchpoint)" 'work writes 1000' 'work writes 1001' 'work writes 500' \
        'work writes 1000'
    check '.format == "ctrstat-comparison"' '[.reports[].counts[0].value] == [1000, 1001, 500, 1000]' \
        '[.changes[:3][] | [.report, .percent, .ci95, .verdict]] ==
            [[1, 0.1, [0.1, 0.1], "higher"], [2, -50, [-50, -50], "lower"], [3, 0, [0, 0], "same"]]'
}

@test "a real difference is found, with an interval around it" {
    need user
    count --compare 'work pages 1000' 'work pages 2000' -e faults:u
    check '[.reports[].runs | length] == [10, 10]' \
        '.changes[0] | .verdict == "higher" and .ci95[0] <= .percent and .percent <= .ci95[1]' \
        '.changes[0].percent | . > 85 and . < 100'
}

@test "the runs take turns, forwards and backwards" {
    need user
    count --compare -r 3 --warmup 1 -e faults 'echo a' 'echo b'
    same "$(xargs <out)" "a b b a a b b a"
}

@test "commands are cut into words by spaces and quotes, and nothing is expanded" {
    need user
    # shellcheck disable=SC2016
    count --compare -r 1 -e task-clock $' printf\t[%s] a\\ b \'$c "d"\' "e\\"f" "" * \r\n' true
    same "$(<out)" '[a b][$c "d"][e"f][][*]'
    check '.changes[0] | .verdict == "unclear" and .ci95 == null'
    for command in 'a | b' 'a >b' 'a; b' 'a $HOME'; do
        exits 125 ctrstat --compare true "$command"
        says 'needs a shell'
    done
    exits 125 ctrstat --compare true "a 'b"
    says 'never closed'
    exits 125 ctrstat --compare true ' '
    says 'is empty'
    exits 125 ctrstat --compare true
    says 'two commands'
}

@test "a base of 0 has a verdict and no percentage" {
    need user watchpoints
    count --compare -r 2 -e "$(watchpoint)" 'work writes 0' 'work writes 5' 'work writes 0'
    check '[.changes[:2][] | [.percent, .verdict]] == [[null, "higher"], [0, "same"]]'
}

@test "what was not counted, or failed, gets no verdict" {
    need user
    count --compare -r 2 --skip-unknown -e nothing true true
    check '.changes[0] | .verdict == "unclear" and .percent == null and (.reason | mentions("unsupported"))'
    count 1 --compare -e faults true false
    check '.changes[0] | .verdict == "unclear" and .reason == "a run failed"' \
        '.reports[0].warnings | any(startswith("run 1 of #2 failed"))'
    exits 1 ctrstat --compare -e faults false true
    says 'false failed with status 1'
    exits 127 ctrstat --compare -e faults true no-such-command
}

@test "the table and CSV show each change" {
    need user watchpoints
    table --compare -r 2 -e "$(watchpoint),task-clock" 'work writes 1000' 'work writes 1020'
    says '^ #2  work writes 1020, mean of 2 runs'
    says '^  mem:.* 1,000 +1,020 +\+2.00% +\+-0% +higher$'
    fits_80_columns
    table --compare -r 2 --csv -e "$(watchpoint)" 'work writes 1000' 'work writes 1020'
    says '^mem:[^,]*,1,1000,counted,1020,counted,,2,2,2,higher,'
    exits 125 ctrstat --compare -x, true true
    says "can't be written as -x; use --format table"
}

# timed FILE MS...: saves a report whose runs took those times.
timed() {
    [[ -e "runs-$#.json" ]] || ctrstat --quiet --save "runs-$#.json" -r $(($# - 1)) -e faults true
    jq '.runs |= [to_entries[] | .value + {elapsed_ns: ($ARGS.positional[.key] * 1e6)}]' \
        "runs-$#.json" --jsonargs "${@:2}" >"$1"
}

@test "the elapsed time is the last row, once, and a limit can name it" {
    need user
    count -n --compare -r 2 true true
    check '[.changes[].event] == ["duration_time"]'
    count --compare -r 2 -e duration_time,faults true true true
    check '[.changes[].event] == ["duration_time", "faults", "duration_time", "faults"]'
    count --compare -r 2 -e faults true true true
    check '[.changes[] | [.event, .report]] ==
        [["faults", 1], ["faults", 2], ["duration_time", 1], ["duration_time", 2]]'
    timed base.json 99 100 101
    timed slow.json 495 500 505
    for name in duration_time elapsed Time wall-clock; do
        exits 1 ctrreport diff --limit "$name=+10%" base.json slow.json
        says "REGRESSION.* $name=\+10%: \+400%" out
    done
    says '^  duration_time \(msec\) +100.00 +500.00 +\+400.00% .* higher$' out
    exits 0 ctrreport diff --limit elapsed=+10% slow.json base.json
    exits 0 ctrreport diff --limit faults=+50% base.json slow.json
    exits 0 ctrreport diff --format csv base.json slow.json
    says '^duration_time,1,100000000,counted,500000000,counted,ns,400,.*,0\.2,0\.19[0-9]*,0\.20' out
    jq '.untimed = true' base.json >untimed.json
    exits 2 ctrreport diff --limit elapsed=+10% untimed.json slow.json
    says '#1 has no elapsed time' out
    never_says duration_time out
    ctrstat --quiet --save counted.json -r 3 -e duration_time true
    exits 0 ctrreport diff --format json counted.json slow.json
    mv out report.json
    check '[.changes[] | select(.event == "duration_time") | has("reason")] == [false]'
}

@test "a merged report's elapsed time is its slowest rank's" {
    need user
    timed 100.json 100 100
    timed 300.json 300 300
    for rank in 0 1; do
        for ms in 100 300; do
            jq ".launch = {rank: $rank, size: 2}" $ms.json >$ms-$rank.json
        done
    done
    ctrreport merge --format json 100-0.json 100-1.json >base.json
    ctrreport merge --format json 100-0.json 300-1.json >new.json
    exits 2 ctrreport diff --format json --limit elapsed=+5% base.json new.json
    mv out report.json
    check '.changes[-1] | [.event, .percent, .verdict] == ["duration_time", 200, "unclear"]' \
        '.limits[0].reason | mentions("-e duration_time")'
}

@test "in HTML, a large change of one event does not flatten another's" {
    need user
    timed base.json 100 100
    timed slow.json 500 500
    jq '.counts[0] |= del(.stats) + {value: 1000}' base.json >a.json
    jq '.counts[0] |= del(.stats) + {value: 1020}' slow.json >b.json
    exits 0 ctrreport diff --format html a.json b.json
    same "$(grep -o 'cx=[0-9.]*% cy=50%' out | head -2 | xargs)" "cx=100.00% cy=50% cx=100.00% cy=50%"
}

@test "a speed-up is claimed only when its interval shows one" {
    need user
    timed slow.json 229 230 231
    timed fast.json 95 100 105
    timed noisy.json 50 100 150
    exits 0 ctrreport diff slow.json fast.json
    says '^ #2 is 2.3 times faster than #1 \(2.0 to 2.6 at 95%\)' out
    exits 0 ctrreport diff fast.json slow.json
    says '^ #2 is 2.3 times slower than #1 \(2.0 to 2.6 at 95%\)' out
    jq '.runs[2].exit.code = 1' fast.json >failed.json
    exits 2 ctrreport diff slow.json failed.json
    never_says 'times (faster|slower)' out
    exits 0 ctrreport diff slow.json noisy.json
    never_says 'times (faster|slower)' out
    count --compare -r 3 -e faults true true true
    jq --slurpfile all <(cat slow.json fast.json noisy.json) '.reports = $all' report.json >three.json
    exits 0 ctrreport show three.json
    mv out err
    says_once verdict
    says_once 'times faster'
    says '^    #2 true +100.00 +2.3 times faster +2.0 to 2.8 +lower$'
}

@test "long commands and names fit 80 columns" {
    need user
    local long
    long=$(printf 'long%.0s' {1..30})
    for commands in "true" "true true"; do
        # shellcheck disable=SC2086
        table --compare -r 2 -e "faults/name=${long:0:60}/,faults/name=$long/" "true $long" $commands
        fits_80_columns
        says "^  ${long:0:60}( |$)"
    done
}

@test "a command that leaves its work to a descendant is not faster" {
    need user
    mkfifo gate
    local hold
    exec {hold}<>gate
    # The descendant lives until this test closes the FIFO.
    count -n --compare -r 2 'sleep .02' "sh -c 'exec 9<gate; cat <&9 >/dev/null 2>&1 3>&- &'" {hold}>&-
    check '.changes[0] | (.reason | mentions("only one left a descendant.*--wait-all")) and .speedup == null' \
        '.reports[1] | all(.runs[]; .outlived) and any(.warnings[]; mentions("time leaves out a descendant"))'
    for i in 0 1; do
        jq ".reports[$i]" report.json >"$i.json"
    done
    exits 2 ctrreport diff --limit elapsed=+10% 0.json 1.json
    jq '.runs[].elapsed_ns = 1000000' 1.json >steady.json
    exits 0 ctrreport diff --limit elapsed=+10% steady.json steady.json
    exec {hold}>&-
}

@test "a command that fails with an unexpanded wildcard gets a hint" {
    need user
    touch a.txt
    exits 2 ctrstat -n --compare -r 1 true 'ls *.txt'
    says "command #2 got its '\*' as typed"
    exits 127 ctrstat -n --compare true \~/prog
    says 'no shell expands'
}
