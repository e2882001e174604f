#!/usr/bin/env bats
# The table that people read.

load helper

# on_terminal ARG...: leaves what a terminal would receive in "out".
on_terminal() {
    need script
    SHELL=/bin/sh TERM=xterm exits 0 script -qec "ctrstat $*" /dev/null </dev/null
}

@test "the report goes to standard error, with grouped digits and the command" {
    need watchpoints
    table -e "$(watchpoint)" work writes 12345
    says "^ *12,345 +$(watchpoint)"
    says 'work writes 12345'
    [[ ! -s out ]]
}

@test "counts have units and rates, with the times below them" {
    need user
    table -e task-clock,page-faults work pages 2000
    says '[0-9]\.[0-9]+ +msec +task-clock .*[0-9].* CPUs'
    says 'page-faults .*[0-9].*/s'
    for kind in elapsed user 'sys(tem)?'; do
        says "[0-9]\\.[0-9]+ .*$kind|$kind.* [0-9]+\\.[0-9]+"
    done
}

@test "counts and names line up" {
    need user
    table -e page-faults,major-faults,minor-faults work pages 2000
    grep -E '^ *[0-9,]+ +[a-z]+-faults' err >rows
    same "$(wc -l <rows)" 3
    same "$(awk '{ match($0, /[0-9] /); print RSTART, index($0, $2) }' rows | sort -u | wc -l)" 1
}

@test "ordinary names and a long command fit in 80 columns" {
    need user
    table -ddd true
    fits_80_columns
    table -e stalled-cycles-frontend,task-clock,duration_time,PAPI_TOT_CYC true $(seq 100)
    fits_80_columns
}

@test "what was not measured shows as a word, with its reason at the foot" {
    need user
    table --skip-unknown -e no-such-event,faults true
    says 'supported.* no-such-event'
    sed -n '/ faults/,$p' err >foot
    says unknown foot
}

@test "colour appears on a terminal only, and not under NO_COLOR" {
    need user
    on_terminal true
    says $'\e\\[[0-9;]*m' out
    NO_COLOR=1 on_terminal true
    says page-faults out
    never_says $'\e' out
    NO_COLOR='' on_terminal true
    says $'\e\\[' out
    on_terminal -o report true
    never_says $'\e' report
    TERM=xterm table true
    never_says $'\e'
}

@test "control bytes and bad UTF-8 in a name or argument are shown as text" {
    need user
    table -e $'software/config=2,name=\'a\e[2J\xff\'/' true $'\e]0;title\a' $'x\ry\nz' $'\xc2\x9b' é
    never_says $'\e|\a|\r|\xff|\xc2\x9b'
    says 'a\\x1b\[2J\\xff'
    says 'x\\x0dy\\x0az'
    says é
    exits 127 ctrstat $'no\e[2Jwhere'
    says 'no\\x1b\[2Jwhere'
}
