#!/usr/bin/env bats
# perf stat's lesser flags, and those that are refused. topology.bats has the ones that split rows.

load helper

WRITE=syscalls:sys_enter_write

# Five writes of 7 bytes, and then in a second child three of 100.
WRITER=(sh -c 'for how in "bs=7 count=5" "bs=100 count=3"; do
    dd if=/dev/zero of=/dev/null status=none $how; done')

@test "--filter holds for every event of the -e before it, in children too, and filters add up" {
    with_tracefs
    count -e $WRITE --filter $'count == 7\r\n' -e $WRITE \
        -e $WRITE,syscalls:sys_enter_read --filter 'count == 7 || count == 100' \
        --filter 'count > 7 && comm == "dd"' "${WRITER[@]}"
    check 'column(.value) == [5, 8, 3, 3]' 'column(.note)[:2] == ["only where count == 7", null]'
}

@test "a formula has the filter of its terms, also when ctrreport works it out" {
    with_tracefs
    count --define "rate=$WRITE / duration_time" -e rate --filter 'count == 7' "${WRITER[@]}"
    check 'row("rate").filter == "count == 7"'
    "${via[@]}" ctrstat --quiet --save all.json -e $WRITE "${WRITER[@]}"
    "${via[@]}" ctrstat --quiet --save some.json -e $WRITE --filter 'count == 7' "${WRITER[@]}"
    exits 2 ctrreport diff --define "twice=2*$WRITE" --limit twice=+1% all.json some.json
    says 'filters differ' out
}

@test "a formula shares no counter with an event that has another filter" {
    with_tracefs
    count --define "twice=2*$WRITE" -e twice --filter 'count == 7' -e $WRITE "${WRITER[@]}"
    check 'column(.value) == [10, 8]'
    plan -e $WRITE --filter 'fd == 1' -e cs true
    check 'column(.filter) == ["fd == 1", null]'
    table --dry-run -e $WRITE --filter 'fd == 1' true
    says "filter='fd == 1'" out
}

@test "a bad filter is explained before the launch" {
    with_tracefs
    refused "has no field 'cuont'" -e $WRITE --filter 'comm == "a && b" && (cuont > 1)'
    says 'its fields are fd, buf, count'
    refused "kernel refuses the filter 'fd = 1'" -e $WRITE --filter 'fd = 1'
    says '== !='
    refused "'faults' is not one" -e faults,$WRITE --filter 'fd == 1'
    refused 'must follow' --filter 'fd == 1' -e $WRITE
    refused 'needs an expression' -e $WRITE --filter ' '
}

@test "--no-scale gives what was read, as partial, and --scale undoes it" {
    need watchpoints
    local -ra crowd=(--multiplex user --slice 1 -e "$(repeated 20 "$(watchpoint)"),faults"
        sh -c 'for i in 1 2 3 4 5 6 7 8; do work writes 1000; sleep 0.01; done')
    count --no-scale "${crowd[@]}"
    check '.counts[0] | .status == "partial" and .value == .raw and .running_ns < .enabled_ns' \
        '.counts[0].reason | mentions("--no-scale")' 'row("faults").status == "counted"' \
        'all(.counts[]; .status != "scaled" and .value == .raw)'
    count --no-scale --scale "${crowd[@]}"
    check 'any(.counts[]; .status == "scaled" and .value > .raw)'
}

@test "--pfm-events is -e" {
    need_x86_tables
    plan --pmu skx --pfm-events INST_RETIRED:ANY_P -e cs true
    check 'column([.event, .type]) == [["INST_RETIRED:ANY_P", 4], ["cs", 1]]'
}

@test "-n only times the command, in every format, unless -e names events" {
    count 3 -n -d --strict sh -c 'sleep 0.01; exit 3'
    check '.counts == []' '.runs[0].elapsed_ns >= 1e7'
    plan --null true
    check '.opens == []'
    for format in table csv gnuplot json; do
        table -n --format $format true
        table -n --format $format -I 1 --summary sleep 0.01
    done
    table -n true
    says '[0-9] s elapsed'
    never_says 'clock|faults'
    plan -n -d -e faults true
    check 'column(.event) == ["faults"]'
}

@test "each flag of perf stat that is left out is refused by name, with an alternative" {
    exits 0 ctrstat --help
    mv out help
    for flag in -T --transaction --smi-cost --iostat --iostat=list \
        --metric-no-{group,merge} --interval-clear -b --bpf-prog \
        --bpf-counters --bpf-attr-map --record-tpebs --tpebs-mode --affinity --no-affinity \
        --pmu-filter -g --group -c --new; do
        refused "perf stat's (.*/)?${flag%=*}(/.*)? is not supported" "$flag"
        (($(wc -l <err) > 1)) || fail "no alternative to $flag"
        same "$(grep -e " ${flag%=*}[ ,=[]" help)" ""
    done
    refused "-e '\\{cycles,instructions\\}'" -ag
    refused --transaction --transa
}

@test "a long option may be as short as in perf stat, though one of ctrstat's begins alike" {
    plan --e cs --ev=faults --eve cs --even faults --events-f /dev/null true
    check 'column(.event) == ["cs", "faults", "cs", "faults"]'
    refused 'per-core .* needs -a' --per-co
    table --ver -e faults true
    says 'type=1 config=0x2'
}

@test "no start of a long option that is unique in perf stat is ambiguous" {
    local -ra names=(all-{cpus,kernel,user} append big-num cgroup control cpu cputype delay detailed
        event field-separator filter for-each-cgroup hybrid-merge interval-{clear,count,print} iostat
        json-output log-fd metrics metric-{only,no-group,no-merge} no-{aggr,inherit,merge,csv-summary}
        null output per-{cache,cluster,core,die,node,socket,thread} percore-show-thread pfm-events pid
        quiet scale smi-cost summary td-level tid timeout topdown transaction verbose
        bpf-{prog,counters,attr-map} affinity group help)
    # As perf has these too, they take their share of the starts.
    local -ra others=(post pre repeat sync table)
    for start in $(printf '%s\n' "${names[@]}" "${others[@]}" |
        awk '{ for (n = 1; n <= length; n++) print substr($0, 1, n), $0 }' |
        awk -v skip=" ${others[*]} " '{ seen[$1]++; name[$1] = $2 }
            END { for (s in seen) if (seen[s] == 1 && !index(skip, " " name[s] " ")) print s }'); do
        ctrstat "--$start" --no-such-option --no-such-option 2>>err >/dev/null || true
    done
    says no-such-option
    never_says ambiguous
}
