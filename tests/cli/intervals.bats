#!/usr/bin/env bats
# -I, in each format and scope.

load helper

# Each row of the summary is the sum of that row in the intervals.
adds_up() {
    check '[.intervals[].counts | map(.value)] as $parts | column(.value) == ($parts | transpose | map(add))' \
        '[.intervals[].elapsed_ns] as $parts | .runs[0].elapsed_ns == ($parts | add)'
}

has_lines() {
    [[ -e $2 ]] && (($(wc -l <"$2") >= $1))
}

@test "the intervals of a tree add up to its exact total" {
    need user watchpoints
    count -I 1 -e "$(watchpoint),faults,task-clock,duration_time" work writes 2000 3 2
    check '.counts[0].value == 12000' '.intervals | length > 1' '.interval_ns == 1000000' \
        '[.intervals[].counts[].status] | unique == ["counted"]'
    adds_up
}

@test "a group stays readable while its tasks come and go" {
    need user
    count -I 1 -e '{faults,task-clock}' sh -c 'for i in $(seq 150); do work pages 1 4; done'
    check '[.intervals[].counts[].status] | unique == ["counted"]'
    adds_up
}

@test "the intervals of each CPU add up, and --interval-count ends the count" {
    need system
    count -a -A -I 2 --interval-count 7 -e cpu-clock,faults
    check '.intervals | length == 7' '[.intervals[].counts | map(.scope)] | unique | length == 1' \
        '.intervals[0].metrics[0].name == "cpus_utilized"'
    adds_up
}

@test "the estimates of a rotation add up too" {
    need user watchpoints
    local address list=
    address=$(work address variables)
    for i in {0..7}; do
        list+=,mem:$((address + 8 * i))/8:w:u
    done
    count -I 40 --slice 1 -e "${list#,}" work variables 1500
    # An interval may be too short for an event's turn, and then the total makes up for it.
    check 'column(.status) | unique == ["scaled"]' \
        '[column(.value), ([.intervals[].counts | map(.value)] | transpose)] | transpose |
            map(.[0] as $total | .[1] | if all then (add - $total | fabs) <= 1 else add <= $total + 1 end) | all'
}

@test "an idle interval is 0, and counted" {
    need user
    mkfifo gate
    start ctrstat --json -o report.json -I 1 -e faults,task-clock sh -c 'read x <gate'
    eventually grep -qs '"event":"task-clock"[^}]*},[^}]*"status":"counted","value":0,' report.json
    echo >gate
    ends 0
    adds_up
}

@test "deadlines are absolute, and the ticks that were missed are reported" {
    need system
    start ctrstat --json -o report.json -a -I 10 -e cpu-clock
    eventually grep -qs time_ns report.json
    kill -STOP "${started[0]}"
    eventually in_state T "${started[0]}"
    sleep 0.1
    kill -CONT "${started[0]}"
    eventually has_lines $(($(wc -l <report.json) + 3)) report.json
    kill -INT "${started[0]}"
    ends 0
    keep report.json
    check '.missed_ticks >= 9' '.warnings | any(mentions("ticks were missed"))' \
        '(.intervals | length) - 1 + .missed_ticks == (.intervals[-2].time_ns / 1e7 | floor)'
    adds_up
}

@test "the document is whole after any signal that can be caught" {
    need system
    for signal in INT TERM HUP QUIT USR1 ALRM; do
        rm -f report.json
        start ctrstat --json -o report.json --save saved.json -a -I 1 -e cs
        eventually grep -qs time_ns report.json
        [[ $signal != INT || ! -e saved.json ]]
        kill "-$signal" "${started[0]}"
        ends 0
        cmp report.json saved.json
        adds_up
    done
    same "$(ls -A)" $'report.json\nsaved.json'
}

@test "the command's exit status comes back, also after the last interval" {
    need user watchpoints
    count 7 -I 1000 -e faults sh -c 'exit 7'
    check '.intervals | length >= 1'
    mkfifo gate
    rm report.json
    start ctrstat --json -o report.json -I 1 --interval-count 2 -e "$(watchpoint)" \
        sh -c 'read x <gate; work writes 100; exit 3'
    eventually grep -qs '^  , {"time_ns' report.json
    echo >gate
    ends 3
    check '.intervals | length == 2' 'column([.status, .value]) == [["counted", 0]]' \
        '.runs[0].paused_ns > 0'
}

@test "a reader that goes away neither signals nor orphans the command" {
    need user
    mkfifo gate
    {
        ctrstat -I 1 -e faults -o - sh -c 'read x <gate; touch finished' 2>err || echo $? >status
    } | {
        head -n 5 >out
        exec <&-
        eventually grep -qs 'Broken pipe' err
        echo >gate
    }
    same "$(<status)" 125
    says_once 'cannot write to standard output: Broken pipe'
    [[ -e finished ]]
}

@test "with no command, output that fails ends the count" {
    need system
    exits 125 ctrstat -a -I 1 -e cs -o /dev/full
    says_once 'No space left'
}

@test "user_time belongs to no interval, and to the total" {
    need user
    count -I 1 -e user_time work spin 30
    check '[.intervals[].counts[].status] | unique == ["not-counted"]' 'value("user_time") >= 0'
}

@test "events that need no counter are read as one group" {
    plan -a -I 10 -C 0 -e cs,faults,cpu-clock,migrations:D
    check 'column(.group) == [0, 0, 0, 1]'
    plan -a -C 0 -e cs,faults
    check 'column(.group) == [0, 1]'
}

@test "CSV has one header, a time on each row, and a total only with --summary" {
    need system
    exits 0 ctrstat -C 0 -I 1 --interval-count 3 --csv -e cs,faults
    local -r column=$(head -n 1 err | tr , '\n' | grep -nx time_ns | cut -d: -f1)
    same "$(cut -d, -f "1,$column" err | sed -E 's/,[0-9]+$/,time/' | xargs)" \
        "event,time_ns cs,time faults,time cs,time faults,time cs,time faults,time"
    exits 0 ctrstat -C 0 -I 1 --interval-count 3 --csv --summary -e cpu-clock
    same "$(cut -d, -f "2,$column" err |
        awk -F, 'NR > 1 && $2 != "" { sum += $1 } END { print NR, sum == $1, $2 == "" }')" "5 1 1"
}

@test "gnuplot has a header, a column for each row, and NaN for what was not measured" {
    need user watchpoints
    exits 0 ctrstat -I 1 --format gnuplot --skip-unknown -o data \
        -e "$(watchpoint),task-clock,nothing,faults/name='a b'/" work writes 3000
    same "$(head -n 1 data)" "# time[s] $(watchpoint) task-clock[ns] nothing a_b"
    same "$(awk '!/^#/ { sum += $2; seen[NF $4] } END { for (s in seen) print sum, s }' data)" "3000 5NaN"
    says '^# nothing is unsupported: ' data
    exits 0 ctrstat --format gnuplot -e "$(watchpoint)" work writes 12
    says '^[0-9]+\.[0-9]{9} 12$'
}

@test "the table has the time on each line, and a total with --summary" {
    need system
    table -C 0 -A -I 1 --interval-count 3 -e cs
    says 'Counts for CPU 0, every 1 ms'
    same "$(grep -cE '^ +[0-9]+\.[0-9]{3}  CPU0 +[0-9,]+ +cs' err)" 3
    never_says 'In total'
    table -a -A -I 1 --interval-count 3 --summary
    says 'In total'
    never_says '▁|█'
    fits_80_columns
}

@test "on a terminal the total has a sparkline for each event" {
    need user watchpoints script
    local -r command="ctrstat -I 2 -e $(watchpoint),task-clock sh -c 'work writes 9000; sleep 0.4'"
    script -qec "$command" /dev/null >err
    says 'In total'
    says '█.*▁  mem:.*, peak [0-9]'
    says '█.*  task-clock, peak [0-9.]+ msec'
}

@test "what can't be cut into intervals is refused" {
    refused 'interval-count needs -I' --interval-count 3
    refused '-I needs a whole number' -I 0.5
    refused 'cutoff .* -I' -I 10 --cutoff 5
    need watchpoints
    refused '-I follows one run' -I 10 --multiplex passes -e "mem:0x1000-0x10ff:w"
    refused '-I follows one run' --dry-run -I 10 --multiplex passes -e "mem:0x1000-0x10ff:w"
    refused "can't be run again" --dry-run -p $$ --multiplex passes -e "mem:0x1000-0x10ff:w"
}
