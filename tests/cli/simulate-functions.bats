#!/usr/bin/env bats
# --simulate --per-function. With 100,000 rounds, a call of one of the spinners of places.c takes
# 200,002 instructions.
# shellcheck disable=SC2016

load helper

need_workloads() {
    need valgrind gcc
    [[ $(uname -m) == x86_64 ]] || skip "the workloads are x86-64 programs"
    [[ -e $(gcc -print-file-name=libc.a) ]] || skip "needs a static C library"
}

# build FOLDER [FLAG...] makes FOLDER/places, which is static unless a flag links its library.
build() {
    need_workloads
    local -r program=$SOURCE/tests/workloads/places.c
    mkdir -p "$1"
    if [[ $* == *-lplaces* ]]; then
        gcc -DLIBRARY -shared -o "$1/libplaces.so" "$program"
        gcc -O1 -pthread -o "$1/places" "$program" -L"$1" -Wl,-rpath,'$ORIGIN' "${@:2}"
    else
        gcc -DLIBRARY -c -o "$1/library.o" "$program"
        gcc -O1 -pthread -static -o "$1/places" "$program" "$1/library.o" "${@:2}"
    fi
}

# takes OBJECT FUNCTION INSTRUCTIONS
takes() {
    check "[.counts[] | select(.event == \"instructions\" and
        .scope == {object: \"$1\", function: \"$2\"}).value] == [$3]"
}

# Each event's rows add up to its total, and none is left over.
adds_up() {
    check '. as $report | all(.total.counts[] | select(.value); .event as $event |
        .value == ([$report.counts[] | select(.event == $event).value] | add))'
}

@test "each function has its own count, however it is reached" {
    build 'a folder' -lplaces
    NO_FIBER=1 count --simulate --per-function --strict -e instructions,branches,L1-dcache-loads \
        'a folder/places' 100000
    takes places in_thread 600006
    takes libplaces.so in_library 400004
    takes places in_child 200002
    takes places in_handler 200002
    takes places in_section 200002
    takes places leaper 1
    takes places landing 200002
    takes places copied 200003
    takes places 'shape::area(long)' 200002
    takes '[jit]' '(no symbol)' 400004
    adds_up
    check '[.counts[] | select(.scope.function == "in_thread").value] == [600006, 300000, 3]' \
        'any(.counts[]; .scope == {object: "places", function: "(PLT stubs)"})' \
        '.warnings == []' \
        'all(.counts[]; .status == "simulated" and .scope.object and (has("ci95") | not))' \
        '[.counts[] | select(.event == "instructions").value] | . == (sort | reverse)'
}

@test "a fiber's function is exact in one object, and no function is when fibers could be in two" {
    build . -lplaces -DTHREADS=0
    count --simulate --per-function -e instructions ./places 100000
    check 'all(.counts[]; .status == "partial" and (.reason | mentions("switches stacks")))' \
        '.total.counts[0].status == "simulated"'
    gcc -DLIBRARY -c -o library.o "$SOURCE/tests/workloads/places.c"
    gcc -O1 -pthread -DTHREADS=0 -o places "$SOURCE/tests/workloads/places.c" library.o
    count --simulate --per-function --strict -e instructions ./places 100000
    check 'any(.counts[]; .scope.function == "fiber" and .value > 200000 and .value < 200020)'
}

@test "100,000 more instructions in one function show there, and nowhere else" {
    build old -DTHREADS=0
    build new -DTHREADS=0 -DEXTRA_ROUNDS=50000
    count --simulate -e instructions old/places 100000
    local -r total=$(jq '.counts[0].value' report.json)
    count --simulate --per-function -e instructions old/places 100000
    check ".total.counts[0].value == $total"
    jq '.counts | map({(.scope.function): .value}) | add' report.json >old.json
    cp report.json base.json
    count --simulate --per-function -e instructions new/places 100000
    check ".total.counts[0].value == $total + 100000" \
        "(.counts | map({(.scope.function): .value}) | add) == ($(<old.json) | .tuned += 100000)"
    mv report.json new.json
    exits 1 ctrreport diff --json -o report.json --limit 'instructions[function:*]=+0%' base.json new.json
    check '[.changes[] | select(.difference != 0) | [.scope.function, .difference]]
        == [[null, 100000], ["tuned", 100000]]'
}

@test "work around forks and execs is charged once, and a loss marks every function" {
    need_workloads
    gcc -E -include valgrind/callgrind.h - </dev/null &>/dev/null || skip "needs callgrind.h"
    gcc -O1 -fno-inline -static -o steps "$SOURCE/tests/workloads/steps.c"
    # A call of spin() takes 200,002 instructions too.
    count --simulate --per-function --strict -e instructions ./steps 100000 fork vfork-exec spawn
    takes steps spin $((8 * 200002))
    adds_up
    count --simulate --per-function -e instructions ./steps 100000 raw-fork
    takes steps spin $((2 * 200002))
    adds_up
    check 'all(.counts[]; .status == "partial")'
}

@test "a program that is deleted or replaced during the run keeps its own names" {
    build .
    cp places doomed
    count --simulate --per-function -e instructions ./doomed 100000 doomed
    takes doomed in_thread 600006
    takes doomed in_section 200002
    takes doomed copied 200003
    takes doomed 'shape::area(long)' 200002
    adds_up

    objcopy --redefine-sym in_child=renamed places other
    count --simulate --per-function -e instructions \
        sh -c './places 100000; cp other places; ./places 200000'
    takes places in_child 200002
    takes places renamed 400002
    adds_up
}

@test "a file server's slow clock hides no replacement, and costs other files no names" {
    build .
    preload file_server.c
    count --simulate --per-function -e instructions ./places 100000
    takes places landing 200002 # Valgrind's own names would give these to the function that jumped.
    # ctrstat sees the program loaded, and reads its profile only when the file has been replaced.
    cat >stopper.c <<'C'
#include <signal.h>
#include <stdlib.h>
int NAME(const char *pid) { return kill(atoi(pid), SIGSTOP); }
int main(int argc, char **argv) { return NAME(argv[1]); }
C
    gcc -static -DNAME=original -o stopper stopper.c
    gcc -static -DNAME=renamed -o other stopper.c
    count --simulate --per-function -e instructions \
        sh -c './stopper $PPID; cp other stopper; kill -CONT $PPID'
    check '[.counts[].scope | select(.object == "stopper").function] |
        index("original") != null and index("renamed") == null'
}

@test "a stripped program is one row with a hint, until its debug file is found" {
    export NO_FIBER=1
    build . -lplaces -Wl,--build-id -DTHREADS=0
    objcopy --only-keep-debug places places.debug
    strip places
    count --simulate --per-function -e instructions ./places 100000
    check '[.counts[].scope | select(.object == "places").function] == ["(no symbol)", "(PLT stubs)"]' \
        '.counts[0].note | mentions("places. is stripped")'
    adds_up
    objcopy --add-gnu-debuglink=places.debug places
    count --simulate --per-function -e instructions ./places 100000
    takes places in_child 200002
}

@test "each function gets metrics, JIT code its name, and an event without a value one row" {
    build . -DJIT_MAP
    count --simulate --per-function -e cycles,branches,instructions \
        --define 'pairs=instructions/2' -M pairs ./places 100000
    rm "$(<out)"
    takes '[jit]' 'JS:*spin a.js:1' 400004
    check '.warnings == []' \
        '[.counts[] | select(.event == "cycles") | [.scope, .status]] == [[{}, "unsupported"]]' \
        'row("branches") | .scope.function == "in_thread" and .value == 300000' \
        'any(.metrics[]; .scope.function == "in_thread" and .value == 300003)'
}
