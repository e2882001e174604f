#!/usr/bin/env bats
# Formulas: --define, -M and --events-file, on counts that are known exactly.

load helper

# Definitions W and C: `work writes N` makes N of the first and none of the second.
known() {
    need watchpoints breakpoints
    W="[$(watchpoint)]" C="[mem:$(work address calls):x:u]"
}

# events_file NAME: the same definitions as a person would type them.
events_file() {
    cat >"$1" <<FILE
# Comment, with a comma
EVENT,W,NOT_DERIVED,$(watchpoint),SDESC,"Writes, all of them",NOTE,"a ""quoted"", two-part note"

event, TWICE, derived_add, W, W
EVENT,NONE,DERIVED_SUB,TWICE,W,W
EVENT,POST,DERIVED_POSTFIX,N0|N1|3|*|+|2|/|,W,TWICE
PRESET,IN,DERIVED_INFIX,(N1-N0)*4+1,W,TWICE,LDESC,text
EVENT,FIRST,DERIVED_CMPD,TWICE,W
CPU,no_such_cpu
CPU other_cpu
EVENT,ELSEWHERE,NOT_DERIVED,NO_SUCH_EVENT
FILE
}

@test "a formula gives the exact result" {
    known
    count --define "a = 2*$W + 3*$C + 1" --define "b=(a - 1) / -4 * -1" \
        --define "c=max($W, 7) - MIN(0.5e1, a)" --define "d=$W/8" work writes 100 3
    check 'column([.event, .value]) == [["a", 601], ["b", 150], ["c", 295], ["d", 37.5]]' \
        'column(.status) | unique == ["counted"]' 'row("d").formula | endswith("/8")'
}

@test "a hyphen is a minus, but not inside a generic name" {
    need user
    count --define 'a=page-faults-minor-faults-major-faults' --define 'b=a-a' work pages 100
    check 'value("b") == 0' 'value("a") == 0'
}

@test "-e and -M choose among the definitions, and an unused one is still counted" {
    known
    count -e B -M m --define "a=$W" --define b=a+a --define 'm=b/8' --define z=3 work writes 20
    check 'column(.event)[:2] == ["B", "z"]' 'column(.value) == [40, 3, 20]' \
        '[.metrics[] | [.name, .value, .status]] == [["m", 5, "counted"]]'
}

@test "a modifier reaches the terms that have none" {
    need kernel
    count -e x:u,faults:u,faults:k --define 'x=faults+faults:k' \
        dd if=/dev/zero of=/dev/null bs=1M count=1
    check 'value("x:u") == value("faults:u") + value("faults:k")' 'value("faults:k") > 0'
}

@test "division by zero and a missing term give a reason and no value" {
    known
    count --define "a=$W/$C" --define 'b=1+[uncore_absent/event=1/]' --define 'c=1e300*1e300' \
        work writes 5
    check 'column(.value) == [null, null, null]' \
        'column(.status) == ["not-counted", "unsupported", "not-counted"]' \
        'row("a").reason | mentions("division by zero.*mem:")' \
        'row("b").reason | mentions("uncore_absent")'
    exits 125 ctrstat --strict --define "a=$W/$C" work writes 5
}

@test "a negative count is flagged" {
    known
    count --define "a=$C-$W" work writes 5
    check 'value("a") == -5' 'row("a").note | mentions("negative")'
}

@test "a formula's terms share a group, and a row shares their counter" {
    plan -e faults,x,faults --define 'x=faults+minor-faults+faults' true
    check 'column([.config, .group]) == [["0x2", 0], ["0x5", 0], ["0x2", 1]]'
}

@test "a formula is worked out for each CPU" {
    need system
    count -a -A -e cpu-clock,x --define 'x=cpu-clock*2+0*duration_time' true
    # shellcheck disable=SC2016
    check '[.counts[] | select(.event == "x") | [.scope, .value]] ==
        [.counts[] | select(.event == "cpu-clock") | [.scope, .value * 2]]'
}

@test "a metric appears in every format, beside what it is made of" {
    need user
    count -M cpus_utilized work spin 5
    # shellcheck disable=SC2016
    check 'column(.event) == ["task-clock"]' \
        '(.metrics[0].value - value("task-clock") / .runs[0].elapsed_ns | fabs) < 1e-9'
    table -M 'CPUS_*' true
    says '[0-9] CPUs +cpus_utilized'
    table --csv -M cpus_utilized true
    says '^cpus_utilized,[0-9.]+,CPUs,counted'
}

@test "without a PMU a metric and a preset have no value, and the cause is said once" {
    need no-pmu
    count -M ipc -e PAPI_BR_INS true
    check '.metrics[0] | .name == "ipc" and .value == null and .status == "unsupported"' \
        'row("PAPI_BR_INS").status == "unsupported"'
    table -M ipc -e PAPI_BR_INS true
    says_once 'no hardware PMU'
}

@test "a wrong definition is refused, with a caret" {
    refused "did you mean 'faults'" --define 'a=1+falts'
    same "$(tail -n 1 err | cut -d^ -f1 | wc -c)" 16
    refused brackets --define 'a=msr/tsc/ * 2'
    refused NAME=FORMULA --define a
    refused "definition's name" --define 'a-b=1'
    refused twice --define a=1 --define A=2
    refused "did you mean 'ipc'" -M icp
    for text in '' '(1' '1+' '1 2' '[cs' '[cs,cs]' 'sqrt(2)' 'min(1)' 1e999 1x; do
        refused '\^' --define "a=$text"
    done
}

@test "circles and runaway formulas are refused" {
    refused 'a -> b -> a' -e cs --define a=b+1 --define b=a:u
    refused 'nests at most' --define "a=$(printf '(%.0s' {1..5000})1"
    long=(--define x0=cs)
    for i in {1..3}; do long+=(--define "x$i=x$((i - 1))$(printf '+cs%.0s' {1..900})"); done
    refused 'more than 2048' -e x3 "${long[@]}"
}

@test "a part that is used many times is worked out once" {
    known
    doubling=(--define "x0=$W")
    for i in {1..40}; do doubling+=(--define "x$i=x$((i - 1))+x$((i - 1))"); done
    count -e x40 "${doubling[@]}" work writes 3
    check 'row("x40").value == 3 * pow(2; 40)'
}

@test "an events file reads the same however it was saved" {
    need watchpoints
    events_file plain
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain; } >windows
    tr '\n' '\r' <plain >classic
    { echo 'sep=;' && sed -E '/^#/s/.*/"&"/; /^"/!s/,([^ ]| [TdW])/;\1/g; s/$/;;;\r/' plain; } >semicolons
    sed -E '/^#/s/.*/"&"/; s/$/,,,/' plain >padded
    sed -E 's/,([^ ]| [TdW])/\t\1/g' plain >./tabs
    for file in plain windows classic semicolons padded tabs; do
        count --events-file "$file" -e w,TWICE,NONE,POST,IN,FIRST,ELSEWHERE work writes 10
        check 'column(.value) == [10, 20, 0, 35, 41, 20, null]' \
            'row("w").note == "a \"quoted\", two-part note"' \
            'row("ELSEWHERE").reason | mentions("not defined for this CPU")'
    done
}

@test "an events file may have sections for PAPI's other components" {
    printf '%s\n' cuda,GH100 cuda,GA100 PRESET,A,NOT_DERIVED,cuda:::some_op:stat=sum 'CPU,*' \
        PRESET,A,DERIVED_SUB,faults,faults >events.csv
    count --events-file events.csv -e A true
    check 'column([.value, .status]) == [[0, "counted"]]'
    printf '%s\n' CUP,skx PRESET,A,NOT_DERIVED,faults >events.csv
    refused "events.csv:1: expected CPU, EVENT or PRESET, not 'CUP'" --events-file events.csv -e A
}

@test "an error in an events file names the line" {
    for line in EVNT,a,NOT_DERIVED,cs EVENT,a,DERIVED_MUL,cs,cs EVENT,a,NOT_DERIVED EVENT,a CPU \
        'EVENT,a,DERIVED_POSTFIX,N0|+|,cs' EVENT,a,DERIVED_INFIX,N0+N1,cs 'EVENT,"a' \
        EVENT,a,DERIVED_INFIX,N0+,cs EVENT,a,NOT_DERIVED,no_such_event EVENT,a,NOT_DERIVED,a; do
        printf '# comment\r\n\r\n%s\r\n' "$line" >events.csv
        refused events.csv:3: --events-file events.csv -e a
    done
    printf 'EVENT,a,NOT_DERIVED,cs\n' | iconv -t UTF-16 >events.csv
    refused 'events.csv.*UTF-16' --events-file events.csv
    refused 'absent.*No such file' --events-file absent
    refused 'larger than' --events-file <(yes)
}

@test "a formula that adds a number to a count has no sum over parts" {
    need user
    count --define 'a=faults-40' --define 'b=2*(1+faults)' --define 'c=-faults*(1+2)+faults' true
    check 'column(.ratio) == [true, true, null]'
}

@test "a name with no definition for this CPU keeps its place in a formula" {
    need user
    printf 'CPU,no_such_cpu\nEVENT,X,NOT_DERIVED,faults\n' >elsewhere
    local -a definitions=()
    for formula in X faults-X X+faults -X X+X X/X 'min(X,faults)' X+1; do
        definitions+=(--define "f${#definitions[@]}=$formula")
    done
    count --events-file elsewhere "${definitions[@]}" true
    check 'column(.ratio) == [null, null, null, null, null, true, true, true]' \
        'column(.status) | unique == ["unsupported"]' \
        'column(.reason) | all(mentions("needs X: not defined for this CPU"))'
}
