#!/usr/bin/env bats
# Reading what perf stat -x and -j wrote.

load helper

# reads LINE...: leaves those lines in perf.txt, and their report in report.json.
reads() {
    printf '%s\n' "$@" >perf.txt
    exits 0 ctrreport show --json perf.txt
    cp out report.json
}

# rows FILTER EXPECTED: the filter's results for the counts, as compact JSON.
rows() {
    same "$(jq -c "[.counts[] | $1]" report.json)" "$2"
}

@test "values, units, statuses and privilege levels" {
    reads '# started on Sat Jan 31 12:00:00 2026' '' \
        '13.24,msec,task-clock:u,13238986,100.00,0.900,CPUs utilized' \
        '18446744073709,,cpu/event=0x3c,umask=0/k,500,25.00,,' \
        ',,,,,1.50,stalled cycles per insn' \
        '0,,r1a8,500,50.00,,' \
        '<not counted>,,branches:u,0,0.00,,' \
        '<not supported>,,sched:sched_switch,0,100.00,,' \
        '2.50,Joules,power/energy-pkg/,1000,100.00,,' \
        '2000000000,,tool/duration_time/,1,100.00,,'
    rows .event '["task-clock:u","cpu/event=0x3c,umask=0/k","r1a8","branches:u","sched:sched_switch","power/energy-pkg/","duration_time"]'
    rows .value '[13240000,18446744073709,0,null,null,2.5,2000000000]'
    rows .status '["counted","scaled","partial","not-counted","unsupported","counted","counted"]'
    rows .unit '["ns","","","","","Joules","ns"]'
    rows '.domain | length' '[3,1,3,1,3,3,3]'
    check '.counts[1] | .enabled_ns == 2000 and .running_ns == 500' '.source == "perf stat"' \
        '.runs[0].elapsed_ns == 2000000000' '.runs[0] | has("exit") | not' '.warnings == []' \
        '.started | test("^2026-0[12]")'
    keep report.json
    exits 0 ctrreport show --json report.json
    diff out report.json
    reads '0,,duration_time,1,100.00,,'
    check 'row("duration_time").status == "not-counted"' '.untimed'
}

@test "any separator, decimal commas, CRLF, a byte-order mark and blank lines give one report" {
    local separator mark line lines
    for separator in ',' ';' $'\t' '|' ' ' ' | ' '::'; do
        for mark in . ','; do
            lines=()
            for line in 'S0-D0-C1@2@13~24@msec@cpu-clock@web@0~02%@13238986@100~00@0~900@CPUs' '' \
                'S0-D0-C1@2@70@@cpu/event=0x3c,umask=0/u@web@1~50%@10@12~50@@' \
                'S0-D0-C1@2@<not counted>@@cs@web@0~00%@0@0~00@@'; do
                line=${line//\~/$mark}
                lines+=("${line//@/$separator}"$'\r')
            done
            reads $'\xef\xbb\xbf'"${lines[0]}" "${lines[@]:1}"
            rows '[.event, .value, .enabled_ns, .cpus, .scope.core, .scope.cgroup]' \
                '[["cpu-clock",13240000,13238986,2,1,"web"],["cpu/event=0x3c,umask=0/u",70,80,2,1,"web"],["cs",null,0,2,1,"web"]]'
        done
    done
    check 'row("cpu-clock").note | mentions("0.02%")' '.untimed'
}

@test "quoted fields, padded names and a progress meter before a count are read" {
    reads '"1.50"," MSEC "," task-clock ","10","100.00","",""' $'50%\r5,,cs,10,100.00,,' \
        '2,sec,cpu-clock,10,100.00,,'
    rows '[.event, .value, .unit]' '[["task-clock",1500000,"ns"],["cs",5,""],["cpu-clock",2,"sec"]]'
}

@test "every place, in both formats" {
    local place scope key text
    while read -r place key text scope; do
        reads "$place,7,,cs,10,100.00,,"
        rows '[.scope, .value]' "[[$scope,7]]"
        reads "{\"$key\" : \"$text\", \"counter-value\" : \"7.000000\", \"unit\" : \"\", \"event\" : \"cs\", \"event-runtime\" : 10, \"pcnt-running\" : 100.00}"
        rows '[.scope, .value]' "[[$scope,7]]"
    done <<'END'
CPU12 cpu 12 {"cpu":12}
S1,8 socket S1 {"socket":1}
N3,8 node N3 {"node":3}
S1-D2,8 die S1-D2 {"socket":1,"die":2}
S1-D0-C5 core S1-D0-C5 {"socket":1,"die":0,"core":5}
S0-D-1-C5,1 core S0-D-1-C5 {"socket":0,"core":5}
S0-D0-L3-ID8,8 cache S0-D0-L3-ID8 {"socket":0,"die":0,"cache_level":3,"cache":8}
S0-D0-CLS4,2 cluster S0-D0-CLS4 {"socket":0,"die":0,"cluster":4}
a-1,"b-42 thread a-1,"b-42 {"comm":"a-1,\"b","tid":42}
END
    reads '5,,mem:0x1000/8:w,/a,10,100.00,,' '6,,cas_count_read [uncore_imc_1],,10,100.00,,'
    rows '[.event, .scope]' '[["mem:0x1000/8:w",{"cgroup":"/a"}],["cas_count_read",{"box":"uncore_imc_1"}]]'
}

@test "perf's invalid JSON is read, and so is jq's" {
    reads '{"interval" : 1.001000000, "counter-value" : "2,500000", "unit" : "msec", "event" : "task-clock", "event-runtime" : 10, "pcnt-running" : 50,00, "metric-value" : -nan, "metric-unit" : "(null)"}' \
        '{"interval" : 1.001000000, "metric-value" : -nan, "metric-unit" : "x"}'
    check 'row("task-clock") | .value == 2500000 and .status == "scaled"' '.warnings == []' \
        '.interval_ns == 1e9'
    ctrreport show -j perf.txt | jq -S . >indented.json
    ctrreport show --json indented.json >report.json
    check 'value("task-clock") == 2500000' '.intervals[0].time_ns == 1001000000'
}

@test "intervals are summed, with copies apart, unless perf wrote a summary" {
    local lines=('     0.100100000,5,,cs,10,100.00,,' '     0.100100000,7,,cs,10,50.00,,'
        '     0.100100000,<not counted>,,faults,0,100.00,,' '     0.100100000,1,,r1,10,50.00,,'
        '     0.250000000,20,,cs,10,100.00,,' '     0.250000000,40,,cs,10,100.00,,'
        '     0.250000000,3,,faults,10,100.00,,' '     0.250000000,<not counted>,,r1,0,0.00,,')
    reads "${lines[@]}"
    rows '[.value, .status]' '[[25,"counted"],[47,"scaled"],[3,"counted"],[1,"partial"]]'
    check '[.intervals[].elapsed_ns] == [100100000, 149900000]' '.interval_ns == 1e8' \
        '.runs[0].elapsed_ns == 250000000'
    keep report.json
    ctrreport show --json - <perf.txt | diff - report.json
    # shellcheck disable=SC2002 # a pipe is read in another way
    cat perf.txt | ctrreport show --json - | diff - report.json

    reads "${lines[@]}" 'summary,25,,cs,20,100.00,,' 'summary,50,,cs,20,75.00,,'
    rows .value '[25,50,3,1]'
    reads "${lines[@]:0:5}" '     0.250000000,40,,c'
    rows '[.value, .status]' '[[25,"counted"],[7,"partial"],[null,"not-counted"],[1,"partial"]]'
    check '.warnings[0] | mentions("line 6 ")' '.warnings[1] | mentions("cut short")'
}

@test "a thread that has no line in an interval counted nothing in it" {
    reads '1.000000000,a-1,5,,cs,10,100.00,,' '2.000000000,b-2,9,,cs,10,100.00,,' \
        '2.000000000,a-1,1,,cs,10,100.00,,' '3.000000000,b-2,2,,cs,10,100.00,,'
    check '[.intervals[] | [.counts[].value]] == [[5, 0], [1, 9], [0, 2]]' 'column(.value) == [6, 11]'
    exits 2 ctrreport show <(cat perf.txt)
    says 'line 2 .*first interval'
}

@test "appended runs are shown in turn, and diff and merge take perf's files" {
    printf '# started on Sat Jan 31 12:00:00 2026\n\n%s,,instructions,10,100.00,,\n' 1000000 >base
    printf '# started on Sat Jan 31 12:00:09 2026\n\n%s,,instructions,10,100.00,,\n' 1200000 >new
    cat base new >both
    same "$(ctrreport show --json both | jq -cs 'map(.counts[0].value)')" '[1000000,1200000]'
    exits 1 ctrreport diff --assume-alike --limit instructions=+1% base new
    ctrreport merge --json both >report.json
    check 'value("instructions") == 2200000' '.untimed'
    keep report.json
}

@test "the gate rules on perf's files only when told to, and allows for their standard error" {
    echo '1000000,,instructions,0.01%,10,100.00,,' >base
    echo '1001000,,instructions,0.01%,10,100.00,,' >steady
    echo '1001000,,instructions,0.10%,10,100.00,,' >noisy
    ctrreport show --json noisy >report.json
    keep report.json
    ctrreport merge --json noisy >merged.json
    local file
    for file in steady report.json; do
        exits 2 ctrreport diff --limit instructions=+50% base $file
        says 'CANNOT BE JUDGED: #1 is from a file of perf stat' out
    done
    exits 0 ctrreport diff --assume-alike --limit instructions=+1% base steady
    for file in noisy report.json merged.json; do
        exits 2 ctrreport diff --assume-alike --limit instructions=+1% base $file
        exits 2 ctrreport diff --assume-alike --define 'k=2*instructions' --limit k=+1% base $file
        exits 0 ctrreport diff --assume-alike --limit instructions=+2% base $file
    done
}

@test "a lower bound in ctrstat's own -x or -j stays partial" {
    need user
    local options
    mkfifo hold
    for options in '-x,' '-x, -I 1000' -j '-j -I 1000'; do
        # shellcheck disable=SC2086 # several options
        exits 0 ctrstat $options -e faults -o perf.txt sh -c 'cat hold >/dev/null 2>&1 3>&- &'
        echo >hold
        ctrreport show --json perf.txt >report.json
        check '.counts[0] | .status == "partial" and (.reason | mentions("still running"))'
        exits 2 ctrreport diff --assume-alike --limit faults=+10% perf.txt perf.txt
    done
}

@test "an interval of -x that is a lower bound stays partial" {
    need user
    mkfifo hold
    exits 0 ctrstat -x, -I 60000 -e faults -o perf.txt sh -c 'cat hold >/dev/null 2>&1 3>&- &'
    echo >hold
    ctrreport show --json perf.txt >report.json
    check '[.intervals[].counts[].status] == ["partial"]'
}

@test "a formula that divides by a lower bound says that it is none" {
    need user
    mkfifo hold
    count -e faults --define 'twice=2*faults' --define 'inverse=1/faults' \
        sh -c 'cat hold >/dev/null 2>&1 3>&- &'
    echo >hold
    check 'column(.status) == ["partial", "partial", "partial"]' 'row("twice") | has("note") | not' \
        'row("inverse").note | mentions("too high")'
}

@test "the command's own output is left out with a warning, and other files are refused" {
    reads '[info] 1,2,3' '{"level": "warn"}' '5;;cs;10;100.00;;'
    check 'value("cs") == 5' '.warnings[0] | mentions("2 lines .* line 1$")'
    cap_memory
    printf ' Performance counter stats for x:\n\n  1,024  faults\n' >table.txt
    exits 2 ctrreport show table.txt
    says "table.txt is perf stat's table"
    printf 'GHz,insn per cycle,\n2.50,1.25,\n' >metrics.csv
    exits 2 ctrreport show metrics.csv
    says 'no line has the columns' && says metric-only
    exits 2 ctrreport show - < <(yes 'a,1,2.50,3,4.25')
    says 'no line has the columns'
    exits 2 ctrreport show /dev/zero
    says 'not text'
}

@test "a count that the command's output ran into is read, or else the file is refused" {
    reads 'a...     1.000100000,5,,cs,10,100.00,,' 'b 50%     2.000200000,70,,cs,10,100.00,,'
    check 'value("cs") == 75' '.warnings == []'
    reads 'working...{"counter-value" : "5.000000", "unit" : "", "event" : "cs", "event-runtime" : 10, "pcnt-running" : 100.00}'
    check 'value("cs") == 5'
    local line
    for line in 'working...70,,cs,10,100.00,,' '2.00E+06,,cs,10,100.00,,' \
        '     2.000200000,70,,cs,working' '     2.000200000,70,,cs,1.00E+09,100.00,,'; do
        printf '%s\n' '     1.000100000,5,,cs,10,100.00,,' "$line" '3.000000000,1,,cs,10,100.00,,' >perf.txt
        exits 2 ctrreport show --summary perf.txt
        says "line 2 has a count that can't be read"
    done
    printf '%s\n' '{"interval" : 1.0, "counter-value" : "5", "event" : "cs", "event-runtime" : 10, "pcnt-running" : 100.00}' \
        '{"interval" : 2.0, "counter-value" : "7", working' >perf.txt
    exits 0 ctrreport show --json -o report.json perf.txt
    check .incomplete 'value("cs") == 5'
    exits 2 ctrreport diff --assume-alike --limit cs=+1% perf.txt perf.txt
}

@test "the installed perf's files have the counts of its lines" {
    need user perf
    local options
    for options in '-x,' '-x; -r 2' '-x, -I 1000' -j; do
        # shellcheck disable=SC2086 # several options
        perf stat $options -o perf.txt -e "software/config=2,period=1000/u,$(watchpoint)" \
            work writes 1234
        ctrreport show --json perf.txt >report.json
        check '.counts[1].value == 1234' \
            '.counts[0] | .event == "software/config=2,period=1000/u" and .domain == ["user"]'
    done
}
