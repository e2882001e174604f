#!/usr/bin/env bats
# --simulate, and the gate over it. The workloads are static, which Valgrind starts far faster.
# Callgrind leaves out a thread's last block, which in the assembled ones has 3 instructions.

load helper

# assemble NAME SOURCE [FLAG...]. Valgrind's files then go to tmp/.
assemble() {
    local flags=("${@:3}")
    need valgrind gcc
    [[ $(uname -m) == x86_64 ]] || skip "the workloads are x86-64 programs"
    mkdir -p tmp "$(dirname "$1")"
    export TMPDIR=$folder/tmp
    gcc -nostdlib -static -g -DLENGTH=1000000 "${flags[@]//$'\n'/ }" -o "$1" "$SOURCE/tests/workloads/$2.S"
}

compile_steps() {
    assemble loop loop
    [[ -e $(gcc -print-file-name=libc.a) ]] || skip "needs a static C library"
    gcc -E -include valgrind/callgrind.h - </dev/null &>/dev/null || skip "needs callgrind.h"
    gcc -O1 -static "$@" -o steps "$SOURCE/tests/workloads/steps.c"
}

# spins TIMES STEP...: 100,000 more instructions in each spin add that many times as much.
spins() {
    count --simulate -e instructions ./steps 100000 "${@:2}"
    local -r before=$(jq '.counts[0].value' report.json)
    count --simulate --strict -e instructions ./steps 150000 "${@:2}"
    check "value(\"instructions\") == $before + $1 * 100000" '.warnings == []'
}

# is_partial REASON STEP...
is_partial() {
    count --simulate -e instructions ./steps 100000 "${@:2}"
    check "row(\"instructions\") | .status == \"partial\" and (.reason | mentions(\"$1\"))"
}

# Writes a byte, and sleeps until a signal.
# shellcheck disable=SC2016
WAITS='mov $1, %eax; mov $1, %edi; mov %rsp, %rsi; mov $1, %edx; syscall; mov $34, %eax; syscall'

child_of() {
    tr -d ' ' <"/proc/$1/task/$1/children"
}

# The copy of ctrstat that stays to remove the files has the test's folder among its arguments.
sweeper_takes_signals() {
    local line
    for line in /proc/[0-9]*/cmdline; do
        grep -qszxF -- "$folder" "$line" && grep -qszx -- --simulate "$line" &&
            grep -Eqsx 'SigBlk:.0+' "${line%/*}/status" && return
    done
    false
}

is_tidy() {
    [[ -z $(ls -A "$TMPDIR") ]]
}

@test "a loop of a million instructions, by generic and PAPI names and in formulas" {
    assemble loop loop
    echo --no-such-option >.valgrindrc
    mkdir '100%p' && TMPDIR='100%p'
    VALGRIND_OPTS=--cache-sim=no count --simulate --strict --define 'pairs=instructions/2' \
        -e PAPI_TOT_INS,branches:u,PAPI_BR_CN,PAPI_LST_INS,PAPI_L1_ICM,cache-misses,pairs \
        -M l1i_mpki ./loop
    check 'column(.value)[:7] == [999997, 499998, 499998, 0, 1, 1, 499998.5]' \
        'column([.status, .domain]) | unique == [["simulated", ["user"]]]' \
        '.metrics[0] | .value == 1000 / 999997 and .status == "simulated"' \
        '.simulator.name == "callgrind"' \
        '.simulator.caches == "D1=32768,8,64 I1=32768,8,64 LL=8388608,16,64"' \
        '.simulator.version | test("^[0-9]+[.][0-9]+[^-]*$")'
    same "$(cat out err)" ''
    is_tidy
}

@test "loads, stores and their misses are those of the recorded caches" {
    # Twice over 1 MiB, which misses L1 each time and the last level once; then 3 stores to a line.
    assemble walk loop -DEXTRA='.lcomm area, 1 << 21; .rept 2; mov $1 << 20, %ecx;
        2: mov area(%rcx), %al; sub $64, %ecx; jnz 2b; .endr; .rept 3; mov %al, area; .endr;
        jmp 3f; 3:'
    count --simulate -e PAPI_LD_INS,PAPI_L1_LDM,LLC-loads,PAPI_L3_LDM,PAPI_SR_INS,PAPI_L1_STM \
        -e LLC-store-misses,PAPI_L3_DCH ./walk
    check 'column(.value) == [32768, 32768, 32768, 16384, 3, 1, 1, 16384]'
}

@test "no cycles are invented, and Valgrind's time and faults are not the command's" {
    assemble loop loop
    table --simulate -r 2 --save report.json -M ipc \
        -e instructions,cycles,task-clock,faults,duration_time,instructions:k,PAPI_L2_TCM ./loop
    keep report.json
    check 'column(.value) == [999997, null, null, null, null, null, null]' \
        '.metrics[0].value == null' 'row("instructions").stats.stddev == 0' \
        '.runs[0] | has("user_ns") | not' 'row("faults").reason | mentions("Valgrind")'
    says '999,997 .*instructions'
    never_says 'elapsed|/s\b|stand-in'
    fits_80_columns
    mv err live
    exits 0 ctrreport show report.json
    diff live out
    table --simulate -x, -e instructions ./loop
    says '^999997,,instructions,'
    refused 'cycles.* is unsupported' --simulate --strict -e cycles
}

@test "only the models that the events need are run, and no count depends on the others" {
    assemble loop loop
    mkdir bin
    # A first run with the same options keeps its log, which lists the events that were collected.
    printf '%s\n' '#!/bin/bash' \
        "$(command -v valgrind)"' "${@/*-file=*/--log-file=log}" || exit' \
        "exec $(command -v valgrind)"' "$@"' >bin/valgrind
    chmod +x bin/valgrind
    PATH=$folder/bin:$PATH count --simulate -e instructions,branches:k ./loop
    check 'value("instructions") == 999997'
    says 'Events +: Ir$' log
    PATH=$folder/bin:$PATH count --simulate -e instructions,cachegrind::Bc ./loop
    check 'column(.value) == [999997, 499998]'
    says 'Events +: Ir Bc Bcm Bi Bim$' log
    PATH=$folder/bin:$PATH count --simulate -M l1i_mpki ./loop
    check '.metrics[0].value == 1000 / 999997'
    says 'Events +: Ir Dr .* DLmw$' log
}

@test "work on either side of a fork or an exec, or in a signal handler, is counted once" {
    compile_steps
    spins 8 fork signal fork failed-exec
    spins 10 exec fork fexec vfork-exec spawn
    is_tidy
}

@test "a spawned child is counted where the C library does not name its first function" {
    compile_steps
    strip -N __spawni_child steps
    spins 3 spawn
}

@test "a shell script behind env gets a verdict on its subshell" {
    assemble loop loop
    printf '%s\n' '#!/usr/bin/env sh' \
        'x=$(i=0; while [ $i -lt "$1" ]; do i=$((i + 1)); done; ./loop)' 'exec ./loop' >script
    chmod +x script
    exits 0 ctrstat --simulate -e instructions --save old.json ./script 01
    exits 0 ctrstat --simulate -e instructions --save new.json ./script 50
    exits 1 ctrreport diff --limit instructions=+1% old.json new.json
}

@test "--per-command gives each process to its last program" {
    assemble 'a loop' loop -ULENGTH -DLENGTH=3000
    # The names of the functions that make the system calls are all that Callgrind needs.
    assemble tree tree -DNAMED
    table --simulate --per-command --save report.json -e instructions,branch-misses,branches \
        ./tree './a loop'
    keep report.json
    check '.total.counts[0] | .value == 1003018 and .status == "simulated"' \
        'column([.scope.comm, .value])[:2] == [["tree", 1000014], ["a loop", 3004]]'
    mv err live
    exits 0 ctrreport show report.json
    diff live out
}

@test "a fork or an exec that Callgrind can't see makes a lower bound" {
    assemble tree tree
    count --simulate -e instructions ./tree
    check 'row("instructions") | .value == 1000012 and .status == "partial"' \
        'row("instructions").reason | mentions("forked by a system call")'
    exits 125 ctrstat --simulate --strict ./tree
    compile_steps
    is_partial forked fork raw-fork fork
    is_partial forked failed-spawn raw-fork
    is_partial 'replaced itself' failed-exec raw-exec
    strip steps
    is_partial 'without symbols' exec
}

@test "a program that stops or zeroes Callgrind's counts makes a lower bound" {
    compile_steps
    is_partial callgrind.h zero exec
    is_partial callgrind.h stop
    compile_steps -DTOGGLES
    is_partial "'steps' has CALLGRIND_TOGGLE_COLLECT" signal failed-exec toggle toggle
    count --simulate -e instructions sh -c './steps 100000 toggle signal failed-exec failed-exec; rm steps'
    check 'row("instructions") | .status == "partial" and (.reason | mentions("callgrind.h"))'
    # Too little is left out for the number of blocks to show it.
    for removal in 'rm steps' 'cp /bin/true steps'; do
        compile_steps -DTOGGLES
        count --simulate -e instructions sh -c "./steps 10 toggle toggle; $removal"
        check 'row("instructions") | .status == "partial" and (.reason | mentions("has CALLGRIND_TOGGLE"))'
    done
    compile_steps
    count --simulate -e instructions sh -c './steps 10; rm steps'
    check 'row("instructions").status == "simulated"'
}

@test "profiles that were overwritten while ctrstat was stopped make a lower bound" {
    assemble waits loop -DEXTRA="$WAITS"
    mkfifo go
    start ctrstat --simulate --json -o report.json -e instructions \
        sh -c 'echo; read -r line <go; exec env ./waits' >ready
    eventually test -s ready
    kill -STOP "${started[0]}"
    echo >go
    eventually sh -c '[ "$(wc -c <ready)" = 2 ]'
    kill -TERM "$(child_of "${started[0]}")"
    kill -CONT "${started[0]}"
    ends 143
    check 'row("instructions").status == "partial"'
}

@test "a child that came and went while ctrstat was stopped is counted in full" {
    # The parent reads standard input to its end, and then forks a child that exits.
    assemble forks loop -DEXTRA='mov $1, %eax; mov $1, %edi; mov %rsp, %rsi; mov $1, %edx; syscall;
        xor %eax, %eax; xor %edi, %edi; syscall; call _Fork; jmp 2f;
        .type _Fork, @function; _Fork: mov $57, %eax; syscall; ret; .size _Fork, . - _Fork;
        .data; .byte 0; .text; 2: mov $61, %eax; mov $-1, %rdi; xor %esi, %esi; xor %edx, %edx;
        xor %r10d, %r10d; syscall'
    count --simulate --strict -e instructions ./forks </dev/null
    local -r expected=$(jq '.counts[0].value' report.json)
    mkfifo go
    exec 5<>go
    start sh -c "exec ctrstat --simulate --json -o report.json -e instructions ./forks <go" >ready 5>&-
    eventually test -s ready
    kill -STOP "${started[0]}"
    exec 5>&-
    eventually in_state Z "$(child_of "${started[0]}")"
    kill -CONT "${started[0]}"
    ends 0
    check "row(\"instructions\") | .value == $expected and .status == \"simulated\""
}

@test "SIGKILL makes a lower bound of a child, and no count of the command itself" {
    assemble tree tree -DNAMED
    assemble waits loop -DEXTRA="$WAITS"
    start ctrstat --simulate --json -o report.json -e instructions ./tree ./waits >ready
    eventually test -s ready
    kill -KILL "$(child_of "$(child_of "${started[0]}")")"
    ends 0
    check 'row("instructions") | .value == 1000021 and .status == "partial"' \
        'row("instructions").reason | mentions("waits. left no counts")'

    start ctrstat --simulate --json -o report.json -e instructions ./waits >alone
    eventually test -s alone
    kill -KILL "$(child_of "${started[0]}")"
    ends 137
    check 'row("instructions") | .value == null and .status == "not-counted"'
    is_tidy
}

@test "threads are all counted" {
    assemble threads loop -DEXTRA='mov $56, %eax; mov $0x10f00, %edi; lea -4096(%rsp), %rsi;
        syscall; mov $250000, %ecx; 2: dec %ecx; jnz 2b'
    count --simulate -e instructions ./threads
    check 'row("instructions") | .value == 2000003 and .status == "simulated"'
}

@test "a daemon makes a lower bound, and the files go when it ends" {
    # The child reads standard input to its end.
    assemble daemon loop -DEXTRA='mov $57, %eax; syscall; test %eax, %eax; jnz 2f;
        xor %edi, %edi; mov %rsp, %rsi; mov $1, %edx; syscall; 2:'
    mkfifo hold
    exec 5<>hold
    count --simulate -e instructions ./daemon "$folder" <hold 5>&-
    check 'row("instructions") | .value == 1000001 and .status == "partial"' \
        'row("instructions").reason | mentions("--wait-all")'
    eventually sweeper_takes_signals
    exec 5>&-
    eventually is_tidy
    count --simulate --wait-all -e instructions ./daemon </dev/null
    check 'row("instructions").reason | mentions("forked")'
}

@test "exit statuses are as without it, and nothing is left behind" {
    assemble fails loop -DEXTRA='mov $60, %eax; mov $127, %edi; syscall'
    count 127 --simulate -e instructions ./fails
    check 'value("instructions") == 999997'
    assemble crashes loop -DEXTRA='mov %al, 0'
    count 139 --simulate -e instructions ./crashes
    check '.runs[0].exit.signal == 11' 'value("instructions") > 999990'
    same "$(cat out err)" ''
    assemble waits loop -DEXTRA="$WAITS"
    count 124 --simulate --timeout 100 ./waits
    start ctrstat --simulate --json -o report.json -e instructions ./waits >ready
    eventually test -s ready
    kill -TERM "${started[0]}"
    ends 143
    check 'row("instructions") | .value >= 999997 and .status == "simulated"'

    exits 127 ctrstat --simulate no-such-command
    says "^ctrstat: cannot run 'no-such-command': command not found"
    printf '#!/no/such/shell\n' >script
    exits 126 ctrstat --simulate ./script
    chmod +x script
    exits 127 ctrstat --simulate ./script
    says 'its interpreter was not found'
    chmod u+s fails
    exits 126 ctrstat --simulate ./fails
    says setuid
    is_tidy
}

@test "a missing Valgrind, a missing TMPDIR and an instruction that it can't run are errors" {
    assemble wide loop -DEXTRA='vpxord %zmm0, %zmm0, %zmm0'
    exits 125 ctrstat --simulate --save report.json ./wide
    says "Valgrind cannot run an instruction of 'wide', at 0x"
    [[ ! -e report.json ]]
    exits 125 env PATH=/nowhere "$BUILD/ctrstat" --simulate ./wide
    says 'needs Valgrind'
    is_tidy
    TMPDIR=/nowhere refused 'cannot make a directory in /nowhere' --simulate
    assemble traps loop -DEXTRA=ud2
    count 132 --simulate ./traps
}

@test "what can't go with it is refused by name" {
    local options
    for options in -a '-C 0' '-p 1' -i '-I 10' '-D 5' '--control fd:0' '-G /' --dry-run -n \
        '--multiplex passes' '--table -r 2' '--sweep imc' --regions; do
        # shellcheck disable=SC2086
        refused "can't be used with .*${options%% *}" --simulate $options
    done
    refused 'only --per-command and --per-function' --simulate --per-process
    refused 'gets no thread ids from Callgrind' --simulate --per-thread
    refused 'no counters to read where a region begins' --simulate --regions
    says 'use --per-function'
    exits 125 ctrstat --simulate
    says 'needs a command'
}

@test "Go is told not to preempt by signals, and Valgrind is given no debuginfod server" {
    need valgrind
    DEBUGINFOD_URLS=file:///nonexistent GODEBUG=gctrace=1 count --simulate -e instructions env
    same "$(grep -E '^(GODEBUG|DEBUGINFOD_URLS)=' out)" GODEBUG=asyncpreemptoff=1,gctrace=1
}

@test "the working folder does not move the stack" {
    # Its count is the stack's place in a page.
    assemble stack loop -DEXTRA='mov %esp, %ecx; and $4095, %ecx; inc %ecx; 2: dec %ecx; jnz 2b'
    mkdir a-folder-with-a-name-that-is-a-good-deal-longer
    count --simulate -e instructions "$folder/stack"
    cd a-folder-*
    count --simulate -e instructions "$folder/stack"
    check "value(\"instructions\") == $(jq '.counts[0].value' ../report.json)"
}

@test "--compare tells 2% from no change" {
    assemble old loop
    assemble new loop -ULENGTH -DLENGTH=1020000
    count --simulate -e instructions --compare ./old ./new ./old
    check '[.changes[] | [(.percent * 1000 | round / 1000), .verdict]] == [[2, "higher"], [0, "same"]]'
}

@test "the guide's gate passes an unchanged build, and catches a 2% regression" {
    assemble old/prog loop
    assemble new/prog loop
    sed -n 's/^    //p' "$SOURCE/docs/ci.md" >guide
    exits 0 sh -e guide
    says 'instructions.*999,997.*999,997' summary.md

    jq '.simulator.version = "3.0"' old.json >other.json
    exits 0 ctrreport diff --limit instructions=+1% old.json other.json
    says "'3.0'" out
    jq '.simulator.caches = "LL=65536,8,64"' old.json >other.json
    exits 2 ctrreport diff --limit instructions=+1% old.json other.json
    says 'simulated caches differ' out
    jq '.simulator += {name: "cachegrind", caches: "I1=32768,8,64 D1=32768,8,64 LL=8388608,16,64"}' \
        old.json >other.json
    exits 2 ctrreport diff --limit instructions=+1% other.json new.json

    assemble new/prog loop -ULENGTH -DLENGTH=1020000
    exits 1 sh -e guide
    says 'instructions.*999,997 .*1,019,997' out
}

@test "merged ranks stay simulated and untimed, and don't mix with real ones" {
    assemble loop loop
    OMPI_COMM_WORLD_RANK=0 table --simulate -e instructions --save 0.json ./loop
    jq '.launch.rank = 1' 0.json >1.json
    exits 0 ctrreport merge 0.json 1.json
    says '1,999,994 .*instructions' out
    never_says 'elapsed|slowest is' out
    jq 'del(.simulator)' 1.json >real.json
    exits 2 ctrreport merge 0.json real.json
    says 'one is simulated'
}

@test "the diagnosis of a missing PMU suggests it" {
    need no-pmu
    count -e instructions true
    check 'row("instructions").reason | mentions("--simulate")'
}
