#!/usr/bin/env bats
# shellcheck disable=SC2016 # Quoted filters are jq's.
# Symbols of real programs: watchpoints by name, and files that are stripped, changed or damaged.

load helper

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local -r source=$SOURCE/tests/workloads/named.c
    cc -O1 -fPIE -D_GNU_SOURCE -c "$source" -o first.o
    cc -O1 -fPIE -D_GNU_SOURCE -DSECOND -c "$source" -o second.o
    cc -pie -Wl,--build-id first.o second.o -o named
    cc -pie -Wl,--build-id second.o first.o -o reordered
    cc -pie -Wl,--build-id=none first.o second.o -o no-id
    cc -pie -Wl,-z,max-page-size=0x200000 first.o second.o -o aligned
    cc -no-pie first.o second.o -o fixed
}

# take PROGRAM...: copies programs that setup_file built into the test's folder.
take() {
    local program
    for program; do
        install -m 755 "$BATS_FILE_TMPDIR/$program" .
    done
}

need_watchpoints() {
    need watchpoints breakpoints
    setarch -R true || skip "this user may not turn address randomisation off"
}

counts_exactly() {
    check "column(.value) == [$1]" 'all(.counts[]; .status == "counted")'
}

@test "a plain user counts calls and writes by name, wherever the program is loaded" {
    need_watchpoints
    drop_root
    take named aligned fixed
    for program in named aligned fixed; do
        count -e mem:step:x,mem:total:w,mem:last:w,mem:main "./$program" work fork work
        counts_exactly 3000,3000,3000,1
    done
    PATH=$PWD:$PATH count -r 2 -e '{mem:step:X, mem:total/4:W}' named work
    counts_exactly 1000,1000
}

@test "the kernel's clearing of a variable is no write to it" {
    need_watchpoints
    take named
    count -e mem:total:w,mem:twin_total:w ./named
    counts_exactly 0,0
}

@test "static symbols of one name are added up, and a long variable takes several watchpoints" {
    need_watchpoints
    take named
    count -e mem:twin:x,mem:twin_total:w ./named work
    counts_exactly 34,34
    check 'all(.counts[]; .note | mentions("sum over 2"))'
    count -e mem:pair:w,mem:pair/8:w ./named work
    counts_exactly 3,1
}

@test "a C++ function is named as in the source, and its clones count but its cold part does not" {
    need_watchpoints
    take named
    count -e 'mem:grid::solve(int, long):x,mem:grid::solve(int),mem:grid::largest<int,long>:x' ./named work
    counts_exactly 220,10,7
    count -e mem:_ZN4grid5solveEi:x,mem:_ZN4grid5solveEil.cold:x ./named work
    counts_exactly 10,2
    exits 125 ctrstat -e mem:grid::solve:x ./named
    says 'grid::solve\(int\) or grid::solve\(int, long\)'
}

@test "a symbol that can't be watched gets its reason, and the command does not run" {
    take named
    refuses() {
        exits 125 ctrstat -e "$2" "${@:3}" ./named run 'touch ran'
        says "$1"
        [[ ! -e ran ]]
    }
    refuses "mean.*touch_pages" mem:touch_page:x
    refuses 'shared library' mem:getpagesize:x
    refuses 'is a function' mem:step:w
    refuses 'is a variable' mem:total:x
    refuses "variable's 8 bytes" mem:total/16:w
    refuses 'at most 4096' mem:large:w
    refuses 'many programs' mem:step:x -a
    refuses 'before ctrstat' mem:step:x env
    printf '#!/bin/sh\n' >script
    chmod +x script
    refuses 'not a script' mem:step:x ./script
    exits 127 ctrstat -e mem:step:x no-such-command
    exits 125 ctrstat -e mem:step:x --compare ./named ./script
    says 'addresses of its own'
}

@test "a count by name is partial if another program has something at the address" {
    need_watchpoints
    take named fixed
    count -e mem:step:x,mem:total:w ./fixed work run './fixed work'
    counts_exactly 2000,2000
    cp named other
    count -e mem:step:x,mem:total:w,page-faults ./named work run ./other
    check 'column(.status) == ["partial", "partial", "counted"]' \
        '.counts[0].reason | mentions("too high")'
}

@test "a running process is watched at its own addresses, even if its program was deleted" {
    need watchpoints breakpoints
    take named
    mkfifo gate
    start sh -c 'exec ./named work wait work <>gate'
    eventually test -e ready
    rm named
    count -p "${started[0]}" -e mem:step:x,mem:total:w \
        sh -c 'echo >gate; while [ -e /proc/$0/exe ]; do sleep 0.01; done' "${started[0]}"
    counts_exactly 1000,1000
}

@test "a stripped program takes its symbols from its own debug file, and from no other" {
    need_watchpoints
    need objcopy
    take named reordered
    objcopy --only-keep-debug named named.debug
    objcopy --strip-all --add-gnu-debuglink=named.debug named
    count -e mem:step:x,mem:total:w ./named work
    counts_exactly 1000,1000
    objcopy --only-keep-debug reordered named.debug
    exits 125 ctrstat -e mem:step:x ./named work
    says 'stripped'
}
