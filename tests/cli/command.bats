#!/usr/bin/env bats
# What the command is given, and what becomes of it: --env, --command-output, --ignore-failure.
# shellcheck disable=SC2016

load helper

# program PATH SCRIPT
program() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

@test "each command gets its own variables, and the hooks get none" {
    need user
    B=outer count --compare -r 2 -e faults --env A=first --env A=all --pre 'test -z "$A"' \
        "B='x y' A=own printenv A B" 'printenv A B'
    same "$(paste -sd, out)" "own,x y,all,outer,all,outer,own,x y"
    check '[.reports[].environment] == [["B=x y", "A=own"], ["A=all"]]' \
        '[.reports[].command[0]] == ["printenv", "printenv"]'
    exits 0 ctrreport show report.json
    says "B='x y' A=own printenv A B" out
}

@test "a secret reaches the command, and not the report" {
    need user
    table -e faults --save report.json --env 'API_KEY=open sesame' printenv API_KEY
    same "$(<out)" 'open sesame'
    check '.environment == ["API_KEY=***"]'
    never_says sesame
}

@test "the command's own PATH finds it" {
    need user
    program a/prog 'echo a'
    program b/prog 'echo b'
    count --compare -r 1 -e faults 'PATH=a prog' 'PATH=none:b prog'
    same "$(xargs <out)" "a b"
    exits 127 ctrstat -e faults --env PATH=a true
    says "'true': command not found"
    exits 125 ctrstat -e faults --env PATH=a -o a/prog prog
    says 'would overwrite a program'
}

@test "the variables reach a simulated command, and join those of --markers" {
    need user valgrind
    mkdir a && cp "$(command -v printenv)" a/show
    count --simulate -e instructions --env PATH=a --env GODEBUG=x=1 --env A=1 show A GODEBUG
    same "$(xargs <out)" "1 asyncpreemptoff=1,x=1"
    count --markers --env LD_PRELOAD=libm.so.6 --env PAPI_EVENTS=minor-faults printenv LD_PRELOAD
    says 'libctrstat-markers\.so:libm\.so\.6$' out
    check 'column(.event) == ["minor-faults"]'
    exits 125 ctrstat --markers --compare 'PAPI_EVENTS=cs true' true
    says 'differ in PAPI_EVENTS'
}

@test "a variable that is mistyped is explained" {
    refused 'takes NAME=VALUE' --env A
    refused 'takes NAME=VALUE' --env =1
    exits 125 ctrstat --compare A=1 true
    says 'no command after it'
    exits 127 ctrstat A=1 true
    says 'put --env before it'
}

@test "--command-output gathers both streams of every run, and leaves ours alone" {
    need user
    echo older >log
    table --compare -r 1 --warmup 1 -e faults --command-output log --pre 'echo hook' \
        'echo a' "sh -c 'echo b >&2'"
    same "$(xargs <log)" "a b b a"
    same "$(xargs <out)" "hook hook hook hook"
    says faults
    exits 127 ctrstat -e faults --command-output null no-such-program
    says 'command not found'
    table -e faults --command-output null sh -c 'echo $((6 * 7))x; echo $((6 * 7))x >&2'
    never_says 42x
    [[ ! -s out && ! -e null ]]
    table -e faults --command-output /dev/stderr sh -c 'echo $((6 * 7))x'
    says '^42x$'
    says faults
}

@test "--command-output overwrites no report, program or input" {
    program prog true
    echo data >input
    refused 'would overwrite the report' -o new --command-output ./new
    refused 'would overwrite the report' --save input --command-output input
    # shellcheck disable=SC2094
    refused 'standard input' --command-output input <input
    refused 'cannot write' --command-output none/log
    local words
    for words in 'prog ./prog' 'input cat input' 'input dd if=input' 'input --env FILE=input true'; do
        # shellcheck disable=SC2086
        exits 125 ctrstat --command-output $words
        says 'a file that the command names'
    done
    [[ $(<input) == data && -s prog && ! -e new ]]
}

@test "--ignore-failure records the failed runs, and a gate refuses them" {
    need user watchpoints
    program prog 'work writes 100; echo >>runs; case $(wc -l <runs) in 1 | 3) exit 7 ;; 4) kill -9 $$ ;; esac'
    count -r 4 --warmup 1 --ignore-failure -e "$(watchpoint)" ./prog
    check '.repeats == 4' '.counts[0].value == 100' '[.runs[].exit | .code // .signal] == [0, 7, 9, 0]' \
        'any(.warnings[]; mentions("2 of 4 runs failed"))' 'any(.warnings[]; . == "1 warm-up failed")'
    exits 2 ctrreport diff --limit "$(watchpoint)=+5%" report.json report.json
    cat out err >both
    says failed both
}

@test "a signal to ctrstat still ends a series that ignores failures" {
    need user
    count 143 -r 5 --ignore-failure -e faults sh -c 'echo >>runs; [ "$(wc -l <runs)" = 2 ] && kill $PPID && exec sleep 30; exit 1'
    same "$(wc -l <runs)" 2
    check '.repeats == 1'
}
