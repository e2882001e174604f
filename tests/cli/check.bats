#!/usr/bin/env bats
# ctrcheck's checks on this machine. The guests run those that need a PMU.

load helper

# checked STATUS ARG...: leaves the document in report.json.
checked() {
    exits "$1" "${via[@]}" ctrcheck --json "${@:2}"
    cp out report.json
    keep report.json
}

# miscount PER_MILLE: from here on, the kernel seems to give that part of each count.
miscount() {
    preload miscount.c "-DPER_MILLE=$1"
}

are_exact() {
    checked 0 faults watchpoint
    check '[.checks[] | .name, .verdict] == ["faults", "pass", "watchpoint", "pass"]' \
        '[.checks[].lines[] | [.expected, .measured, .lowest, .highest] | unique[]] ==
            [1000, 1000, 1000, 3000]' \
        '[.checks[] | .error_percent, .tolerance_percent] == [0, 0, 0, 0]'
}

@test "faults and watchpoint are exact" {
    need user watchpoints
    are_exact
}

@test "they need no privilege" {
    drop_root
    ! has root || cp "$BUILD/ctrcheck" bin
    need user watchpoints
    are_exact
}

@test "a count that is one too high or too low fails, and so does none" {
    need user watchpoints
    miscount 1000
    are_exact
    miscount 1001
    checked 1 faults watchpoint
    check '[.checks[] | .verdict, .measured, .error_percent] == ["fail", 1001, 0.1, "fail", 1001, 0.1]' \
        '.checks | all(.reason | mentions("too high"))'
    miscount 999
    exits 1 "${via[@]}" ctrcheck watchpoint
    says '^  writes +1,000 +999 +-0.10% +exact FAIL \[1\]$' out
    says '^\[1\] the count is too low$' out
    says '^0 passed, 1 failed, 0 skipped$' out
    miscount 0
    checked 1 faults
    check '.checks[0] | .measured == 0 and (.reason | mentions("counts nothing"))'
}

@test "without a PMU, what needs one is skipped with the reason" {
    need no-pmu
    checked 77 million calibrated inherit domains multiplex branches flops
    check '[.checks[].lines[] | [.verdict, .measured, .error_percent]] | unique == [["skip", null, null]]' \
        '.checks | length == 7 and all(.reason | mentions("no hardware PMU|other|this CPU"))'
    exits 0 ctrcheck million faults
    says '^million +skip \[1\]$' out
    says '^1 passed, 0 failed, 1 skipped$' out
    never_says '^.{81}' out
}

@test "under seccomp no check passes, and the cause is named" {
    via=(refuse EPERM)
    checked 77
    check '.checks | all(.verdict == "skip")' \
        '.checks[] | select(.name == "faults").reason | mentions("seccomp")' \
        '["million", "fldcw", "rep", "calibrated", "inherit", "domains", "multiplex", "branches",
          "flops", "faults", "watchpoint", "uncore"] - [.checks[].name] == []'
}

@test "names may be in any case, in lists and repeated" {
    via=(refuse EPERM)
    checked 77 ' Faults, REP' faults $'million\r'
    check '[.checks[].name] == ["faults", "rep", "million"]'
}

@test "a mistake exits 2 and is named, before any check runs" {
    exits 2 ctrcheck faults milion
    says "unknown check 'milion'"
    says "did you mean 'million'"
    [[ ! -s out ]]
    exits 2 ctrcheck ''
    says 'names no check'
    exits 2 ctrcheck faults doctor
    says 'not both'
    exits 2 ctrcheck --trials 5 faults
    says 'is for ctrcheck overhead'
    exits 2 ctrcheck doctor --long
    says 'is for the checks'
}

@test "a report that can't be written exits 2" {
    exits 2 sh -c 'ctrcheck faults >/dev/full'
    says 'No space left'
    exits 2 sh -c 'ctrcheck --json faults >&-'
}

@test "the man page describes each check" {
    via=(refuse EPERM)
    checked 77
    for name in $(jq -r '.checks[].name' report.json); do
        says "^\.B $name\$" "$SOURCE/man/ctrcheck.1"
    done
}
