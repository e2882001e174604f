#!/usr/bin/env bats
# Regions in programs with several threads, their call paths, and the calls that bindings use.
# shellcheck disable=SC2016

load helper
load installed
load library
load marked

# process_marks WORD...: counts the whole process's writes to one cell.
process_marks() {
    need user watchpoints
    count --regions=process -e "$(cells 1)" "$MARKED" "$@"
}

# paths EXPECTED: the call paths in their order, each as [path, calls, total, self].
paths() {
    check "[.counts[] | .scope.region as \$name | .paths[]? | .name = \$name] | sort_by(.order)
        | map([(.inside + [.name] | join(\"/\")), .calls, .total, .self]) == $1"
}

@test "a process's region counts the threads that start and end within it" {
    for threads in 1 2 8; do
        process_marks w1 +loop "${threads}t[" "w$((80 / threads))" ']' -loop '2t[' w100 ']'
        exactly loop 1 80
        region loop '.processes == 1 and .note == null'
    done
}

@test "a process's region counts the threads that were running before its first mark" {
    process_marks '8t[' w100 meet @0 +a meet w3 meet @5 -a meet w100 ']'
    exactly a 1 24
}

@test "a process's region leaves out child processes, which have regions of their own" {
    process_marks +a w1 'f[' w10 +b '2t[' w2 ']' -b ']' 'F[' +b w20 -b ']' w1 -a
    exactly a 1 2
    exactly b 2 24
    region b '.processes == 2'
}

@test "threads that enter a process's region together share one call, so no work counts twice" {
    process_marks +all '4t[' '3[' +a meet w5 -a meet ']' ']' w1 -all
    exactly a 3 60
    paths '[["all", 1, 61, 1], ["all/a", 3, 60, 60]]'
    check '.warnings == []'
}

@test "a process's regions that overlap each have all its work, and the report says so" {
    process_marks '2t[' @0 +a meet w1 meet @1 +b meet w10 meet @0 -a meet w100 meet @1 -b ']' -a
    paths '[["a", 1, 22, null], ["b", 1, 220, null]]'
    check '.warnings | any(mentions("a. ended while.*all that the process did")) and any(mentions("not open"))'
}

@test "a process's region is not counted once its descriptors are closed or too few" {
    process_marks +a w1 -a close +a w1 -a
    region a '.status == "partial" and .value == 1 and (.reason | mentions("closed its descriptor"))'
    count --regions=process -e "$(cells 1)" bash -c 'ulimit -n 30; exec "$0" "32t[" meet +a w1 -a meet ]' "$MARKED"
    region a '.status == "not-counted" and (.reason | mentions("ulimit -n"))'
}

@test "a process counts all its threads where /proc is that of an outer pid namespace" {
    need user watchpoints
    unshare -pf true || skip "needs namespaces"
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 # The leak check would look for its threads there.
    count --regions=process -e "$(cells 1)" unshare -pf "$MARKED" '3t[' meet +a meet w2 meet -a ']'
    exactly a 1 6
}

@test "a plain user's process counts its threads" {
    need root user watchpoints setpriv paranoid-2
    cp "$MARKED" . && chmod 755 . marked
    count --regions=' Process' -e "$(cells 1)" setpriv --reuid="$NOBODY" ./marked '3t[' meet +a meet w2 -a ']'
    exactly a 1 6
}

@test "a row says that it is one thread's when others did the work, also after a kill" {
    need user watchpoints
    count --regions -e "$(cells 1)" "$MARKED" +loop w1 '2t[' +in w5 p20000 -in ']' -loop
    exactly loop 1 1
    region loop '.note | mentions("only one thread.*--regions=process")'
    region in '.note == null and .threads == 2'
    count 137 --regions -e "$(cells 1)" "$MARKED" +loop '2t[' p20000 ']' -loop kill
    region loop '.note | mentions("only one thread")'
    count --regions -e "$(cells 1)" "$MARKED" '3t[' @0 +a @0 -a @1 +a @1 -a meet p20000 ']'
    region a '.note | mentions("only the count of the threads that entered")'
    # Neither a child process nor the thread's own other work is another thread's.
    count --regions -e "$(cells 1)" "$MARKED" +a 'f[' p20000 ']' -a p20000
    region a '.note == null'
}

@test "a name has a path in each region that it is entered in, with total and self counts" {
    for style in s0 handles; do
        marks "$style" +z w1 '3[' +solve w10 +halo w2 -halo -solve +io +halo w100 -halo -io ']' -z +halo w7 -halo
        exactly halo 7 313
        paths '[["z", 1, 337, 1], ["z/solve", 3, 36, 30], ["z/solve/halo", 3, 6, 6],
            ["z/io", 3, 300, 0], ["z/io/halo", 3, 300, 300], ["halo", 1, 7, 7]]'
    done
}

@test "a recursive call makes no path, and what it enters belongs to the innermost open call" {
    marks handles '3[' +a w1 +b w2 +a w4 +c w8 -c -a -b +c w16 -c -a ']'
    paths '[["a", 3, 93, 3], ["a/b", 3, 42, 18], ["a/b/c", 3, 24, 24], ["a/c", 3, 48, 48]]'
}

@test "workers' regions join the main thread's in the tree" {
    marks +solve w1 '3t[' +loop w5 +in w1 -in -loop +own w2 -own ']' +loop w5 +in w1 -in -loop -solve
    paths '[["solve", 1, 7, 1], ["solve/loop", 4, 24, 20], ["solve/loop/in", 4, 4, 4], ["own", 3, 6, 6]]'
}

@test "a region that was left open has no self count, and passes share one tree" {
    marks 137 +a w1 -a +a +b w5 -b kill
    paths '[["a", 1, 1, null], ["a/b", 1, 5, 5]]'
    count --regions --multiplex passes -e "$(cells 6)" "$MARKED" +a w1 +b w2 -b -a
    region a '.paths | map([.order, .total, .self]) == [[1, 3, 1]]'
    region b '.paths | map([.order, .inside, .self]) == [[2, ["a"], 2]]'
}

@test "regions that do not nest are exact, and make no more paths however long they go on" {
    for style in s0 handles; do
        marks "$style" +a '300[' w1 +b w2 '~a' w4 +c w8 '~b' w16 +a w32 '~c' ']' '~a' '~a'
        paths '[["a", 301, 10500, null], ["b", 300, 4200, null], ["c", 300, 16800, null]]'
        says "^EINVAL 'a' can't end, as it is not open" out
    done
    marks +a w1 +b w2 '~b' '~a'
    paths '[["a", 1, 3, 1], ["a/b", 1, 2, 2]]'
}

@test "a reset discards the finished calls of a closed region" {
    marks handles '3[' +a w9 -a ']' +out +a w9 -a -out '!a' '2[' +a w1 -a ']' '!b' +a '!a' w1 -a
    exactly a 3 3
    region a '.per_call.max == 1'
    exactly out 1 9
    same "$(cut -d ' ' -f 1 out | xargs)" "ENOENT EBUSY"
}

@test "a handle is checked as a name is, costs its regions nothing, and is accepted without ctrstat" {
    marks handles + "+$(printf 'x%.0s' {1..128})" '16t[' +shared w1 -shared ']'
    same "$(cut -d ' ' -f 1 out | xargs)" "EINVAL ENAMETOOLONG"
    exactly shared 16 16
    exits 0 "$MARKED" handles + +a '!a' '~b'
    same "$(<out)" ""
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || return 0
    local -a words=()
    for i in {1..200}; do words+=("+$i-$(printf 'x%.0s' {1..100})" "-$i-$(printf 'x%.0s' {1..100})"); done
    count --regions -e page-faults:u "$MARKED" handles +warm p1 +in -in -warm +outer "${words[@]}" p3 -outer
    exactly outer 1 3
}

@test "--per-thread gives each thread's rows, under the regions' totals" {
    need user watchpoints
    count --regions --per-thread -e "$(cells 1),user_time" "$MARKED" '3t[' +a w1 @2 w10 -a ']' +b w5 -b
    check '[.counts[] | select(.scope.region == "a").value] | sort == [1, 1, 11]' \
        '[.counts[] | select(.scope.region).scope | [.comm, .tid == .pid]] | unique == [["marked", false], ["marked", true]]' \
        '[.counts[] | select(.event == "user_time").scope.region] == [null]' \
        '[.total.counts[:3][] | [.scope.region, .value, .threads]] == [[null, 18, null], ["a", 13, 3], ["b", 5, 1]]'
    refused 'all threads together' --regions=process --per-thread
    refused 'new threads' --regions --per-thread -r 2
    refused 'one of thread, process' --regions=rank
}

@test "elapsed time is the slowest of parallel threads, and the sum of those that follow each other" {
    need user watchpoints
    count --regions --per-thread --define "w=[$(cells 1)]" --define 'rate=w/duration_time' -M rate \
        "$MARKED" '3t[' +wide meet w10 @1 z2000 meet -wide ']' '3[' '1t[' +long w10 -long ']' ']'
    check 'def times($name): [.counts[] | select(.event != "duration_time" and .scope.region == $name).elapsed_ns];
        def total($name): first(.total.counts[] | select(.event != "duration_time" and .scope.region == $name));
        total("wide").elapsed_ns == (times("wide") | max) and total("long").elapsed_ns == (times("long") | add)'
    count --regions --define "w=[$(cells 1)]" --define 'rate=w/duration_time' -M rate \
        "$MARKED" '3t[' +wide meet w10 meet -wide ']'
    check '.metrics[1] | (.all_threads * .elapsed_ns / 30 - 1 | fabs) < 1e-6 and .all_threads > .value'
}

@test "a thread's share of a region's work is no pass of the gate when the threads change" {
    need user watchpoints
    local -r limit=(--limit 'writes[region:loop]=+1%') event=(-e writes --define "writes=[$(cells 1)]")
    save() { ctrstat --quiet --save "$1.json" "${@:2}"; }
    save serial --regions "${event[@]}" "$MARKED" +loop w80 p20000 -loop
    for name in shared again; do
        save "$name" --regions "${event[@]}" "$MARKED" +loop w40 '2t[' w40 p20000 ']' -loop
    done
    exits 2 ctrreport diff "${limit[@]}" serial.json shared.json
    tr -s ' \n' ' ' <out >unwrapped
    says 'threads differ.* [0-9]% and [0-9]+% of the CPU time; count both with --regions=process' unwrapped
    exits 0 ctrreport diff "${limit[@]}" shared.json again.json
    save four --regions "${event[@]}" "$MARKED" +loop w50 '3t[' w50 p20000 ']' -loop
    save five --regions "${event[@]}" "$MARKED" +loop w48 '4t[' w48 p20000 ']' -loop
    exits 2 ctrreport diff "${limit[@]}" four.json five.json
    # A process with more threads, which does not enter the region, hides no change and makes none.
    local -r beside='"$0" "$1t[" w1 "]"; "$0" +loop w40 "$2t[" w40 p20000 "]" -loop'
    save eight --regions "${event[@]}" sh -c "$beside" "$MARKED" 20 7
    save eight-again --regions "${event[@]}" sh -c "$beside" "$MARKED" 30 7
    save nine --regions "${event[@]}" sh -c "$beside" "$MARKED" 20 8
    jq -es 'map(first(.counts[].other_threads.process_threads // empty)) |
        .[0] >= 8 and .[0] == .[1] and .[2] > .[0]' eight.json eight-again.json nine.json
    pool() { jq "(.counts[] | select(.calls).other_threads) += {process_threads: $1, cpu_share: $2}" shared.json; }
    pool 8 0.875 >eight.json
    pool 8 0.85 >eight-again.json
    pool 9 0.889 >nine.json
    keep eight.json
    exits 0 ctrreport diff "${limit[@]}" eight.json eight-again.json
    exits 2 ctrreport diff "${limit[@]}" eight.json nine.json
    exits 0 ctrreport trend eight.json nine.json
    says 'threads differ' out
}

@test "a plugin that has the library linked in can be unloaded before its thread ends" {
    need user
    need_plain_build
    cat >plugin.c <<'C'
#include <ctrstat.h>
void run(void);
void run(void) { ctr_region_begin("a"); ctr_region_end("a"); }
C
    gcc -x c - -o host <<'C'
#include <dlfcn.h>
#include <pthread.h>
static void *use(void *unused)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "run"))();
    dlclose(plugin);
    return unused;
}
int main(void) { pthread_t thread; return pthread_create(&thread, 0, use, 0) || pthread_join(thread, 0); }
C
    LINK=static build_against_library plugin.so -shared -fPIC plugin.c
    count --regions -e page-faults ./host
    region a '[.status, .calls] == ["counted", 1]'
}
