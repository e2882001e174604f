#!/usr/bin/env bats
# --compare.

load helper

@test "counts with no variance get exact verdicts, against the first command" {
    need user watchpoints
    count --compare -r 3 -e "$(watchpoint)" 'work writes 1000' 'work writes 1001' 'work writes 500' \
        'work writes 1000'
    check '.format == "ctrstat-comparison"' '[.reports[].counts[0].value] == [1000, 1001, 500, 1000]' \
        '[.changes[] | [.report, .percent, .ci95, .verdict]] ==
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
    check '[.changes[] | [.percent, .verdict]] == [[null, "higher"], [0, "same"]]'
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
