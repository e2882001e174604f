#!/usr/bin/env bats
# shellcheck disable=SC2016 # Quoted filters are jq's.
# Symbols of real programs: watchpoints by name, and files that are stripped, changed or damaged.

load helper

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local -r file=$SOURCE/tests/workloads/named.c
    cc -O1 -fPIE -D_GNU_SOURCE -c "$file" -o first.o
    cc -O1 -fPIE -D_GNU_SOURCE -DSECOND -c "$file" -o second.o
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
    count -e 'mem:grid::size() const:x,mem:size,mem:solve(int)' ./named work
    counts_exactly 3,3,10
    count -e 'mem:title:x,mem:grid::title(int):x,mem:grid::title[abi:cxx11]:x,mem:largest:x' ./named work
    counts_exactly 9,9,9,7
    exits 125 ctrstat -e mem:grid::solve:x ./named
    says 'grid::solve\(int\) or grid::solve\(int, long\)'
}

@test "a note tells of a loop that begins at a function's first instruction" {
    need_watchpoints
    take named
    count -e mem:count_down:x,mem:step:x ./named work
    # Whether the loop begins there is the compiler's choice.
    check '.counts[0] | [.value, (.note // "" | mentions("jump back"))] | . == [50, true] or . == [1, false]' \
        '.counts[1].note == null'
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

# --- --per-function on files that change under it. touch_pages() takes 500 page faults.

# faults_of PROGRAM STEP...
faults_of() {
    count --per-function -e page-faults:u "./$1" fault "${@:2}"
}

is_named() {
    check 'first(.counts[] | select(.scope.function == "touch_pages")).value == 500'
}

# has_no_names OBJECT PATTERN: all of the object's faults are in one row, whose note matches.
has_no_names() {
    check "[.counts[] | select(.scope.object == \"$1\")] | length == 1 and (.[0] |
               .scope.function == \"(no symbol)\" and .value >= 500 and (.note | mentions(\"$2\")))" \
        '([.counts[].value] | add) == .total.counts[0].value'
}

@test "a stripped program is one row with a hint, until its own debug file is beside it" {
    need user objcopy
    take named reordered
    objcopy --only-keep-debug named named.debug
    objcopy --strip-all --add-gnu-debuglink=named.debug named
    faults_of named
    is_named
    mkdir .debug
    mv named.debug .debug
    faults_of named
    is_named
    objcopy --only-keep-debug reordered .debug/named.debug
    faults_of named
    has_no_names named 'stripped'
}

@test "a debug file is found by its build id" {
    need user objcopy readelf
    take named
    local -r id=$(readelf -n named | sed -n 's/.*Build ID: //p')
    mkdir -p "debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug named "debug/.build-id/${id:0:2}/${id:2}.debug"
    objcopy --strip-all named
    with_mounts 'mount --bind debug /usr/lib/debug'
    faults_of named
    is_named
}

@test "a program that is deleted or replaced during the run gets no other's names" {
    need user
    take named reordered
    faults_of named run 'rm named'
    has_no_names named 'no longer exists'
    take named
    faults_of named run 'mv reordered named'
    has_no_names named 'replaced'
    take no-id reordered
    faults_of no-id run 'rm no-id; cp reordered no-id'
    has_no_names no-id 'replaced'
    take no-id reordered
    count --per-function -e page-faults:u sh -c './no-id fault; cat reordered >no-id'
    has_no_names no-id 'replaced'
    take named
    faults_of named run 'rm named; mkfifo named'
    has_no_names named 'named'
}

# A file's times lag by up to a tick, and each run starts at another point of one.
@test "a program with no build ID is told from a replacement that is written within a tick" {
    need user
    take reordered
    for _ in {1..15}; do
        take no-id
        faults_of no-id
        is_named
        count --per-function -e page-faults:u sh -c './no-id fault; cat reordered >no-id'
        has_no_names no-id 'replaced'
    done
}

@test "a program with no build ID that the command writes is named if it runs for long enough" {
    need user
    take no-id
    count --per-function -e page-faults:u sh -c 'cp no-id built; ./built run "sleep 0.2" fault'
    is_named
}

@test "a file server's slow clock hides no replacement of a program with no build ID" {
    need user
    preload file_server.c
    take no-id reordered
    count --per-function -e page-faults:u ./no-id run 'sleep 0.3' fault
    is_named
    count --per-function -e page-faults:u sh -c './no-id run "sleep 0.3" fault; cat reordered >no-id'
    has_no_names no-id 'replaced'
    # Here ctrstat first sees the file when it has already been replaced.
    take no-id
    count --per-function -e page-faults:u \
        sh -c 'kill -STOP $PPID; ./no-id fault; cat reordered >no-id; kill -CONT $PPID'
    has_no_names no-id "file server's clock"
}

@test "a time namespace neither hides a replacement nor costs a program its names" {
    need user
    unshare -Tf true || skip "this user may not make a time namespace"
    for offset in -5 5000; do
        via=(unshare -Tf "--monotonic=$offset")
        take no-id reordered
        faults_of no-id
        is_named
        count --per-function -e page-faults:u sh -c './no-id fault; cat reordered >no-id'
        has_no_names no-id 'replaced'
    done
}

@test "two programs that had one path in turn keep their faults apart" {
    need user
    take named reordered
    count --per-function -e page-faults:u sh -c './named fault fault; cp reordered named; ./named fault'
    is_named
    check 'first(.counts[] | select(.scope == {object: "named", function: "(no symbol)"})).value >= 1000'
}

# The kernel reads no section of a program, so each of these still runs.
@test "a program with damaged sections gets its right names or none" {
    need user readelf
    local -r original=$BATS_FILE_TMPDIR/named
    local -r headers=$(readelf -h "$original" | awk '/Start of section headers/ { print $5 }')
    local symbols strings place byte
    symbols=0x$(readelf -SW "$original" | sed -n 's/.* \.symtab *SYMTAB *[0-9a-f]* \([0-9a-f]*\).*/\1/p')
    strings=0x$(readelf -SW "$original" | sed -n 's/.* \.strtab *STRTAB *[0-9a-f]* \([0-9a-f]*\).*/\1/p')
    for place in $((symbols + 100)) $((strings + 100)) "$headers" $((headers + 1000)); do
        take named
        truncate -s "$place" named
        faults_of named
        has_no_names named 'damaged|stripped'
        for byte in '\0' '\377'; do
            take named
            head -c 600 /dev/zero | tr '\0' "$byte" | dd of=named seek="$place" oflag=seek_bytes conv=notrunc status=none
            faults_of named
            check '.counts[0] | .value >= 500 and (.scope.function | . == "touch_pages" or . == "(no symbol)")'
        done
    done
}

@test "only a run that needs symbols loads libelf" {
    need user
    loads() {
        LD_DEBUG=files exits 0 ctrstat "$@" -- true
        grep -Eo 'file=libelf' err | uniq
    }
    same "$(loads)" ''
    same "$(loads --per-process -e page-faults)" ''
    same "$(loads --per-function -e page-faults:u)" 'file=libelf'
}

# Writes total.c, whose variable "total" gets 100 writes and lies behind PAD others.
write_total_source() {
    cat >total.c <<'C'
#include <sys/wait.h>
#include <unistd.h>
volatile long pad[PAD] = {1}, total;
int main(int argc, char **argv)
{
    for (int i = 0; i < 100; i++)
        total = i;
    if (argc > 1 && !fork())
        execv(argv[1], argv + 1);
    wait(0);
}
C
}

@test "another build of the program is counted only if it has the symbol in the same place" {
    need user watchpoints
    write_total_source
    gcc -DPAD=1 total.c -o prog
    count -e mem:total:w:u --pre 'gcc -DPAD=1 -g total.c -o prog' ./prog
    check '.counts[0] | [.status, .value] == ["counted", 100]'
    mkdir same other
    cp prog same/
    gcc -DPAD=100 total.c -o other/prog
    count -e mem:total:w:u ./prog same/prog
    check '.counts[0] | [.status, .value] == ["counted", 200]'
    count -e mem:total:w:u ./prog other/prog
    check '.counts[0] | .status == "partial" and (.reason | mentions("another build"))'
    count -e mem:total:w:u --per-process ./prog other/prog
    check '[.counts[] | select(.scope.pid).status] == ["partial", "partial"]'
    count -e mem:total:w:u --pre 'gcc -DPAD=100 total.c -o prog' ./prog
    check '.counts[0] | .status == "partial" and (.reason | mentions("another build"))'
}

@test "a symbol is in doubt if the attached process made an exec between two runs" {
    need user watchpoints
    gcc -x c - -o waiter <<'C'
#include <fcntl.h>
#include <unistd.h>
volatile long total;
int main(void) { close(open("ready", O_WRONLY)); close(open("go", O_RDONLY)); execlp("sleep", "sleep", "60", (char *)0); }
C
    mkfifo ready go
    start ./waiter
    cat ready
    local -r pid=${started[0]}
    count -e mem:total:w:u -p "$pid" --warmup 1 -r 2 \
        sh -c "[ -e gone ] || : >go >gone; until grep -q sleep /proc/$pid/comm; do sleep 0.01; done"
    check '.counts[0] | .status == "partial" and (.reason | mentions("has run another program"))'
}
