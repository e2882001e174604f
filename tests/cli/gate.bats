#!/usr/bin/env bats
# ctrreport diff.

load helper

# save FILE WRITES [ARG...]
save() {
    ctrstat --quiet --save "$1" -e "$(watchpoint)" "${@:3}" work writes "$2"
    sed -i 's/"mem:[^"]*"/"writes"/' "$1"
}

# gate STATUS LIMIT [JQ_FILTER]: compares base.json with new.json, as the filter leaves that.
gate() {
    jq "${3:-.}" new.json >changed.json
    exits "$1" ctrreport diff --limit "$2" base.json changed.json
}

@test "the gate passes what is within the limit, and fails what is past it" {
    need user watchpoints
    save base.json 1000
    save new.json 1010
    gate 0 writes=+1%
    says 'Within the limit writes=\+1%: \+1%' out
    gate 1 writes=+0.99%
    says 'REGRESSION.*writes=\+0.99%: \+1%' out
    gate 0 writes=-0%
    gate 1 writes=-5% '.counts[0].value = 949'
    gate 0 ' Writes = + 1 % '
    gate 1 writes=0%
    gate 0 'writes=+1% , writes=-1%'
    gate 1 writes=-1%,writes=+0.5%
    sed 's/"writes"/"a,b"/' new.json >comma.json
    exits 0 ctrreport diff --limit a,b=+1%,a,b=-1% comma.json comma.json
    exits 0 ctrreport diff base.json new.json
    exits 0 ctrreport diff --limit writes=+0% base.json base.json
    save base.json 0
    gate 1 writes=+1000%
}

@test "what was not measured never passes" {
    need user watchpoints
    save base.json 1000
    save new.json 1000
    gate 2 instructions=+1%
    says 'CANNOT BE JUDGED.*neither report has it; they have' out
    gate 2 writes=+1% '.counts[0].event = "other"'
    says 'only one of the two' out
    for status in not-counted unsupported denied partial simulated; do
        gate 2 writes=+1% ".counts[0] += {status: \"$status\", reason: \"why\"}"
        says "$status" out
    done
    gate 2 writes=+1% '.counts[0].domain += ["kernel"]'
    gate 2 writes=+1% '.runs[0].exit = {signal: 11}'
    says 'a run of #2 failed' out
    exits 2 ctrreport diff base.json changed.json
    jq '.counts[0].value = 2000' new.json >changed.json
    exits 2 ctrreport diff --limit writes=+1% --limit absent=+1% base.json changed.json
    exits 2 ctrreport diff --limit writes=+1% base.json absent.json
}

@test "counts of different things are not judged" {
    need user watchpoints
    save base.json 1000
    save new.json 1000
    gate 2 writes=+1% '.cpus = "0-1" | .all_cpus = true'
    says 'one counts tasks, and the other all CPUs' out
    save alone.json 1000 -i
    exits 2 ctrreport diff --limit writes=+1% base.json alone.json
    says 'without their children' out
    exits 0 ctrreport diff --limit writes=+1% alone.json alone.json
    gate 2 writes=+1% '.runs[0].paused_ns = 5'
    says 'a whole run' out
    gate 2 writes=+1% '.counts[0].formula = "x / 2"'
    says 'formulas differ' out
    gate 0 writes=+1% '.counts[0].formula = "x / 2" | .machine.cpu = "another"'
    jq '.cpus = "0-1" | .all_cpus = true' new.json >base.json
    gate 0 writes=+1% '.cpus = "0-1"'
    gate 0 writes=+1% '.cpus = "0-7" | .all_cpus = true'
    gate 2 writes=+1% '.cpus = "0"'
}

@test "a change that may be noise is no regression, and no pass" {
    need user watchpoints
    save base.json 1000 -r 5
    save new.json 1020 -r 5
    gate 1 writes=+1%
    gate 2 writes=+1% '.counts[0].stats.stddev = 100'
    says 'the runs vary' out
    gate 2 writes=+3% '.counts[0].stats.stddev = 20'
    says 'writes .* unclear$' out
    exits 2 ctrreport diff --csv --limit writes=+3% base.json changed.json
    says '\+2% \(-0.48.*% to \+4.48.*%\), but .* about 61 runs of each would decide'
    exits 2 ctrreport diff --csv --limit writes=+5% base.json changed.json
    says 'to \+4.48.*%\), but so few runs may have missed rare bad ones; about 20 runs'
    gate 0 writes=+7% '.counts[0].stats.stddev = 20'
    says 'writes .* within$' out
    gate 2 writes=+1% '.counts[0].stats.stddev = 10'
    gate 1 writes=+0.5% '.counts[0].stats.stddev = 10'
    says 'writes .* higher$' out
    gate 2 writes=+2% '.counts[0].stats.stddev = 10'
}

@test "single runs are judged only for events that hardly vary" {
    need user watchpoints
    save base.json 1000
    save new.json 1005
    gate 1 writes=+0.1%
    says 'writes .* higher$' out
    sed -i 's/"writes"/"page-faults"/' base.json new.json
    gate 0 page-faults=+1.1%
    gate 2 page-faults=+0.6%
    sed -i 's/"page-faults"/"cycles"/' base.json new.json
    gate 2 cycles=+50%
    says 'cycles .* unclear$' out
    ctrstat --quiet --save base.json -e task-clock true
    gate 2 task-clock=+50% "$(jq '.counts[0].value += 1' base.json)"
}

@test "an estimate is judged only if the part that was not seen can't matter" {
    need user watchpoints
    save base.json 1000 -r 2
    save new.json 1000 -r 2
    local -r scaled='.counts[0] += {status: "scaled", reason: "turns", enabled_ns: 1000}'
    gate 0 writes=+1% "$scaled | .counts[0].running_ns = 995"
    gate 2 writes=+1% "$scaled | .counts[0].running_ns = 500"
    says 'too rough' <(xargs <out)
    gate 0 writes=+51% "$scaled | .counts[0].running_ns = 500"
    gate 2 writes=+1% "$scaled | .counts[0] += {running_ns: 995, value: 0}"
}

# unlike STATUS BASE_FILTER NEW_FILTER: gates two changed copies of new.json.
unlike() {
    jq "$2" new.json >base.json
    gate "$1" writes=+1% "$3"
}

@test "interrupted runs, and runs with another filter, delay or duration, are not judged" {
    need user watchpoints
    save new.json 1000
    unlike 2 . '.runs[0].interrupted = 15'
    says 'a run of #2 was interrupted' out
    unlike 2 '.counts[0].filter = "fd == 1"' .
    says 'filters differ' out
    unlike 0 '.counts[0].filter = "fd == 1"' '.counts[0].filter = "fd == 1"'
    unlike 2 '.counts[0].spec = "faults/name=writes/"' '.counts[0].spec = "cs/name=writes/"'
    says 'one name stands for different' out
    unlike 0 '.counts[0].spec = "mem:0x10/name=writes/"' '.counts[0].spec = "mem:0x20/name=writes/"'
    unlike 2 '.launch = {rank: 0, size: 2}' '.launch = {rank: 0, size: 4}'
    unlike 0 . '.time_limit_ns = 6e10'

    local -r off='.runs[0] += {elapsed_ns: 1e9, paused_ns: 1e8}'
    unlike 2 "$off | .delay_ns = 1e8" "$off | .delay_ns = 99e6"
    says 'delays of -D differ: 100 ms and 99 ms' out
    unlike 0 "$off | .delay_ns = 1e8" "$off | .delay_ns = 1e8 | .runs[0].paused_ns = 2e8"
    unlike 2 "$off | .time_limit_ns = 1e9" "$off | .time_limit_ns = 5e8"
    unlike 0 "$off" "$off | .delay_ns = 1e8"
    unlike 2 "$off" "$off | .runs[0].paused_ns = 2e8"

    for window in '.command = []' '.cpus = "0" | .command = ["sleep", "1"]'; do
        unlike 2 "$window | .runs[0].elapsed_ns = 1e9" "$window | .runs[0].elapsed_ns = 5e8"
        says 'durations differ: 1000 ms and 500 ms' out
        unlike 0 "$window | .runs[0].elapsed_ns = 1e9" "$window | .runs[0].elapsed_ns = 1001e6"
    done
    local -r second='.command = [] | .time_limit_ns = 1e9 | .runs[0].elapsed_ns = 1e9'
    unlike 0 "$second" "$second | .counts[0].value = 1005"
    unlike 2 "$second" "$second | .counts[0].value = 1005 | .runs[0].elapsed_ns = 95e7"
    says 'durations differ too much' <(xargs <out)
}

@test "a breakdown is held to its total" {
    need user watchpoints
    save base.json 1000 --per-process
    save new.json 1020 --per-command
    gate 1 writes=+1%
    gate 0 writes=+2%
}

@test "a warning says when the machines differ" {
    need user watchpoints
    save base.json 10
    save new.json 10
    gate 0 writes=+1%
    never_says 'machines differ' out
    gate 0 writes=+1% '.machine.cpu = "Other"'
    says "machines differ" out
}

@test "the rulings are in Markdown and in JSON" {
    need user watchpoints
    save base.json 1000
    save new.json 1020
    exits 1 ctrreport diff --format markdown --limit writes=+1% base.json new.json
    says '^- REGRESSION' out
    says '^\| writes \| 1,000 \| 1,020 \| \+2.00% \|' out
    exits 1 ctrreport diff --json -o report.json --limit writes=+1% base.json new.json
    keep report.json
    check '.limits == [{limit: "writes=+1%", outcome: "regression", reason: "+2%"}]' \
        '.changes[0].percent == 2'
    for format in table json markdown html; do
        exits 0 ctrreport show --format $format report.json
        ctrreport diff --format $format --limit writes=+1% base.json new.json | diff - out
    done
}

@test "standard error says why a gate failed, where no table does" {
    need user watchpoints
    save base.json 1000
    save new.json 1020
    gate 1 writes=+1% '.machine.cpu = "Other"'
    never_says .
    for way in --csv -ofile; do
        exits 1 ctrreport diff $way --limit writes=+1%,writes=+5% base.json changed.json
        says 'REGRESSION.*writes=\+1%: \+2%'
        says 'machines differ'
        never_says Within
    done
}

@test "a limit that could be misread is refused" {
    for limit in writes writes=1 writes=1,5% =1% writes=% writes=1e3% writes=--1% writes=1.2.3%; do
        exits 2 ctrreport diff --limit "$limit" a b
        says 'a limit is an event'
    done
    exits 2 ctrreport diff a
    says 'two files'
    exits 2 ctrreport shwo a
    says 'one of show, diff'
}

@test "a formula is as noisy, and as unlike, as the events that it comes down to" {
    need user
    ctrstat --quiet --save base.json --define 'clock=task\-clock' --define 't=clock' --define 'u=t*2' \
        --define 'k=page\-faults*4' -e 'u,k,page-faults,faults/name=x/' true
    jq '.counts[:3] |= (.[0].value = 1e6 | .[1].value = 400 | .[2].value = 100)' base.json >new.json
    cp new.json base.json
    gate 2 u=+1% '.counts[0].value = 9e5'
    gate 2 k=+1% '.counts[1].value = 408'
    gate 0 k=+10% '.counts[1].value = 408'
    gate 1 k=+10% '.counts[1].value = 480'
    gate 2 k=+10% '.counts[1].operands = "major-faults"'
    jq '.counts[3].spec = "major-faults/name=x/"' new.json >changed.json
    exits 0 ctrreport diff --define 'y=x*2' --limit y=+5% base.json new.json
    exits 2 ctrreport diff --define 'y=x*2' --limit y=+5% base.json changed.json
}
