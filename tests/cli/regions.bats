#!/usr/bin/env bats
# ctrstat --regions, on programs that are built outside the tree against the installed library.
# shellcheck disable=SC2016

load helper
load installed
load library
load marked

example_is_exact() {
    count --regions --strict -e "$(watch "$1" updates)" "./$1"
    same "$(cat out err)" "220 updates"
    check 'column(.scope.region) == [null, "step", "thread"]' '.counts[0].value == 220' '.warnings == []'
    exactly step 40 220
    exactly thread 4 220
    region step '.per_call | [.n, .min, .mean, .max] == [40, 1, 5.5, 10]
        and (.stddev - (330 / 39 | sqrt) | fabs) < 1e-9'
    region thread '.per_call == {n: 4, min: 55, mean: 55, max: 55, stddev: 0}'
}

@test "the example gets exact counts from four threads, and runs alone too" {
    need user watchpoints
    build_against_library example "$SOURCE/examples/regions.c" -fno-pie -no-pie
    example_is_exact example
    exits 0 ./example
    same "$(cat out err)" "220 updates"
    exits 0 "$MARKED" -a + +b
    same "$(<out)" ""
}

@test "regions and event sets are clean under ThreadSanitizer, and still exact" {
    need user watchpoints
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "the plain build runs this"
    local -ra sanitize=(-fsanitize=thread -g -fno-pie -no-pie -Wno-error "-Wl,--no-as-needed" -lm)
    if ! gcc "${sanitize[@]}" -x c - <<<'int main(void) { return 0; }' || ! setarch -R ./a.out; then
        skip "ThreadSanitizer does not run here"
    fi
    MAKEFLAGS='' make -s -j2 -C "$BUILD" tests/tsan/libctrstat.a
    cp "$BUILD/tests/tsan/libctrstat.a" "$INSTALLED/lib/"
    LINK=static build_against_library example "$SOURCE/examples/regions.c" "${sanitize[@]}"
    LINK=static build_against_library marked -D_GNU_SOURCE "$SOURCE/tests/workloads/marked.c" "${sanitize[@]}"
    nm -u "$INSTALLED/lib/libctrstat.a" | grep -q __tsan_read8
    via=(setarch -R)
    example_is_exact example
    count --regions -e "$(watch marked cells)" --define 'twice=2*page-faults' ./marked \
        '4t[' '3[' +a set +b w2 -b -a ']' names40 -stray ']'
    same "$(<err)" ""
    check '[.counts[] | select(.scope.region == "a")][0] | [.calls, .value] == [12, 84]'
}

@test "regions nest, and a recursive call is part of the one around it" {
    marks +outer w1 '3[' +inner w10 -inner ']' +again w1 +other +again w2 -again -other -again -outer w100
    exactly outer 1 34
    exactly inner 3 30
    exactly again 1 3
    exactly other 1 2
    region outer '.per_call.stddev == null'
    check '.counts[0].value == 134'
}

@test "a region is not charged with the faults of the library's own records" {
    need user
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "a sanitizer has faults of its own"
    count --regions -e page-faults:u "$MARKED" +warm p1 names1 -warm +outer names300 '5[' +in p7 -in ']' -outer
    exactly in 5 35
    exactly outer 1 35
    check '[.counts[].scope.region | strings] | length == 303 and .[2:5] == ["r0", "r1", "r2"]'
}

@test "children count, forked or run, and behind a wrapper that closes descriptors" {
    marks +parent w1 'f[' +child w5 -child -parent ']' w1 -parent
    exactly parent 1 2
    exactly child 1 5
    says '^EINVAL .*in no region' out
    count --regions -e "$(cells 1)" sh -c '"$0" +a w1 -a; "$0" close +a w2 -a' "$MARKED"
    exactly a 2 3
}

@test "files that take the numbers of closed counters are not read, closed or taken for counts" {
    need user watchpoints
    local -r lost='.status == "partial" and .value == 1 and (.reason | mentions("closed its descriptor"))'
    local -ra reopen=(close '32[' open ']')
    local scope
    seq 1000 >data
    for scope in thread process; do
        count --regions=$scope -e "$(cells 1)" "$MARKED" +a w1 -a close +a w1 -a
        region a "$lost"
        count --regions=$scope -e "$(cells 1)" "$MARKED" +a w1 -a "${reopen[@]}" +a w1 -a untouched
        region a "$lost"
        # A thread's end and a fork close the counters.
        count --regions=$scope -e "$(cells 1)" "$MARKED" '1t[' +a w1 -a "${reopen[@]}" ']' untouched
        exactly a 1 1
        count --regions=$scope -e "$(cells 1)" "$MARKED" +a w1 -a "${reopen[@]}" 'f[' untouched +a w2 -a ']'
        exactly a 2 3
        same "$(<err)" ""
    done
    # The counter of a second thread takes the number of the first one's.
    count --regions -e "$(cells 1)" "$MARKED" close '2t[' @0 +a @0 w1 @0 -a @0 close meet @1 +b @1 -b meet \
        @0 +a @0 w2 meet @1 w4 meet @0 -a meet ']'
    region a "$lost"
}

@test "a child of another user counts through the descriptor" {
    need root user watchpoints setpriv paranoid-2
    cp "$MARKED" . && chmod 755 . marked
    count --regions -e "$(cells 1)" setpriv --reuid="$NOBODY" ./marked +a w3 -a
    exactly a 1 3
    count --regions -e page-faults setpriv --reuid="$NOBODY" ./marked +a -a
    region a '.status == "denied" and .value == null'
}

@test "a child of _Fork starts in no region, and its calls count" {
    marks literal +parent w1 'F[' literal literal 'F[' literal ']' ']' \
        'F[' -parent ']' 'F[' '1t[' literal ']' literal ']' w1 -parent literal
    exactly literal 7 7
    exactly parent 1 2
    same "$(cut -d ' ' -f 1 out)" EINVAL
}

@test "prctl does not stop a region's counters, and the program stays single-threaded" {
    marks +a w1 -a off +a w2 -a +a w4 on w8 off w16 -a
    exactly a 3 31
    count --regions -e "$(cells 2),page-faults:u" "$MARKED" +a alone off w5 -a
    check '[.counts[] | select(.scope.region).value][:2] == [5, 5]'
}

@test "a process counts without the variable, with or without the descriptor" {
    need user watchpoints
    count --regions --strict -r 2 -e "$(cells 1)" sh -c '"$0" +a w1 -a; env -i "$0" +a w2 -a
        env -i "$0" close +a w4 -a; CTRSTAT_REGIONS= "$0" +a w100 -a' "$MARKED"
    exactly a 3 7
    count --regions -e task-clock ctrstat --regions --save inner.json -e task-clock \
        env -i "$MARKED" +a -a
    check '.warnings | any(mentions("entered no region"))'
    says '"region"' inner.json
}

@test "a process that ctrstat did not start is not counted" {
    need user watchpoints
    mkfifo told finished
    (
        read -r address <told
        env -i "$MARKED" +a w100 -a
        # The descriptor's number is wrong, so that only the socket is left to try.
        CTRSTAT_REGIONS=${address/:*:/:9999:} "$MARKED" +a >stranger
        echo >finished
    ) 3>&- &
    count --regions -e "$(cells 1)" sh -c '"$0" +a w1 -a
        echo "$CTRSTAT_REGIONS" >told; read -r _ <finished' "$MARKED"
    exactly a 1 1
    says '^ENOTCONN' stranger
}

@test "a process counts as another user, or in namespaces of its own" {
    need root user watchpoints setpriv paranoid-2
    cp "$MARKED" . && chmod 755 . marked
    count --regions -e "$(cells 1)" sh -c 'setpriv --reuid="$0" ./marked close +a w1 -a
        setpriv --reuid="$0" env -i ./marked close +a w2 -a' "$NOBODY"
    exactly a 2 3
    unshare -pfn --mount-proc true || skip "needs namespaces"
    count --regions -e "$(cells 1)" sh -c 'unshare -pf --mount-proc ./marked close +a w1 -a
        unshare -pfn --mount-proc env -i ./marked +a w2 -a; unshare -n env -i ./marked close +a w4 -a'
    exactly a 3 7
}

@test "a thread that has to open its own counters, which prctl could stop, makes its regions partial" {
    need root user watchpoints
    # A process whose children would be in another pid namespace can start no thread.
    unshare -p true || skip "needs namespaces"
    local scope
    for scope in --regions --regions=process; do
        ASAN_OPTIONS=detect_leaks=0 count $scope -e "$(cells 1)" unshare -p "$MARKED" +a w1 off w2 on -a
        region a '.status == "partial" and .value == 1 and (.reason | mentions("prctl"))'
    done
}

@test "a process that is cut off in every way makes the regions partial, unless it is kept out on purpose" {
    need root user watchpoints
    unshare -pfn --mount-proc true || skip "needs namespaces"
    local variable
    for variable in '' -i; do
        count --regions -e "$(cells 1)" sh -c '"$0" +a w1 -a
            unshare -pfn --mount-proc env $1 "$0" close +a w2 -a' "$MARKED" "$variable"
        region a '.status == "partial" and .value == 1 and (.reason | mentions("container"))'
    done
    count --regions -e "$(cells 1)" sh -c '"$0" +a w1 -a; CTRSTAT_REGIONS= "$0" +a w2 -a' "$MARKED"
    exactly a 1 1
}

@test "dropped records make the regions partial, as a process that is cut off would go unseen" {
    need user watchpoints
    # While ctrstat is stopped, nothing empties the rings.
    count --regions -e "$(cells 1)" sh -c '"$0" +a w1 -a
        kill -STOP $PPID; "$1" threads 4000; kill -CONT $PPID' "$MARKED" "$BUILD/tests/workloads/strain"
    region a '.status == "partial" and .value == 1 and (.reason | mentions("dropped records"))'
}

@test "a setuid process takes no orders from ctrstat, and makes the regions partial" {
    need root user watchpoints setpriv paranoid-2
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "LeakSanitizer can't run in a setuid program"
    cp "$MARKED" . && cp marked setuid && chmod 755 . marked && chown "$NOBODY" setuid && chmod 4755 setuid
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "setuid is off here"
    count --regions -e "$(cells 1)" sh -c './marked +a w1 -a; ./setuid +a w2 -a'
    region a '.status == "partial" and .value == 1'
    check '.warnings | any(mentions("more privilege"))'
    same "$(<out)" ""
}

@test "a process that has no room to map the memory makes the regions partial" {
    need user watchpoints
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "a sanitizer needs more room itself"
    count --regions -e "$(cells 1)" sh -c '"$0" +a w1 -a; "$0" unmappable +a w2 -a' "$MARKED"
    region a '.status == "partial" and .value == 1 and (.reason | mentions("ulimit -v"))'
    says '^ENOTCONN' out
    marks +a w1 -a unmappable names3000
    region a '.status == "partial" and .value == 1'
    says '^ENOMEM' out
}

@test "a program that locks its memory locks little of ctrstat's, however many regions follow" {
    need user watchpoints
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "a sanitizer needs more room itself"
    count --regions -e "$(cells 1)" bash -c 'ulimit -v 30000; exec "$0" +a w1 -a names9000 +b w2 -b +a w4 -a' "$MARKED"
    exactly a 2 5
    exactly b 1 2
    check '[.counts[] | select(.scope.region and .calls >= 1 and .status == "counted")] | length == 9002'
    (($(id -u) == 0)) || [[ $(ulimit -l) == unlimited ]] || (($(ulimit -l) >= 8192)) || return 0
    count --regions -e "$(cells 1),max_rss" "$MARKED" +a w1 -a lock +a w2 -a
    check 'value("max_rss") < 8e6' '[.counts[] | select(.scope.region)][0].value == 3'
}

@test "counters go beyond the soft limit on descriptors, or else leave the program some" {
    need user watchpoints
    touch data
    count --regions -e "$(cells 2)" bash -c 'ulimit -Sn 256; exec "$0" "$@"' "$MARKED" \
        '64t[' +a w1 -a meet open open open meet ']'
    exactly a 64 64
    count --regions=process -e "$(cells 2)" bash -c 'ulimit -Sn 128; exec "$0" "$@"' "$MARKED" \
        '64t[' meet @0 +a meet w1 meet @0 -a open ']'
    exactly a 1 64
    count --regions -e "$(cells 1)" bash -c 'ulimit -n 64; exec "$0" "$@"' "$MARKED" \
        '64t[' +a w1 -a meet @0 open @1 open @2 open meet ']'
    region a '.status == "partial" and (.reason | mentions("ulimit -n"))'
}

@test "a mark is no cancellation point" {
    need user watchpoints
    # ASan leaves the stack of a cancelled thread poisoned, and then reports its own use of it.
    need_plain_build
    local scope
    for scope in thread process; do
        count --regions=$scope -e "$(cells 1)" "$MARKED" '1t[' cancel '3[' +a w1 -a literal ']' z1 w10 ']'
        exactly a 3 3
        check '.counts[0].value == 6'
    done
}

@test "a mark takes no standard stream's descriptor" {
    need user watchpoints
    local scope
    for scope in thread process; do
        count --regions=$scope -e "$(cells 1)" "$MARKED" nostdin +a w1 -a stdin
        exactly a 1 1
    done
}

@test "a region in another program shares the doubt about a symbol's address" {
    need user watchpoints
    cp "$MARKED" other
    count --regions -e mem:cells/8:w:u "$MARKED" +a w1 -a
    exactly a 1 1
    cat >first.c <<'C'
#include <unistd.h>
volatile long cells;
int main(void) { return execl("./other", "other", "+a", "w1", "-a", (char *)0); }
C
    gcc -no-pie -o first first.c
    count --regions -e mem:cells/8:rw:u ./first
    region a '.status == "partial" and (.reason | mentions("may be too high"))'
}

@test "finished calls survive a crash, and open ones are reported" {
    marks 137 +done w3 -done +some w4 -some +some +never w50 kill
    exactly 'done' 1 3
    region some '[.status, .calls, .open_calls, .value] == ["partial", 1, 1, 4]'
    region never '[.status, .calls, .open_calls, .value, .per_call] == ["not-counted", 0, 1, null, null]'
    check '.warnings | any(mentions("never. was left open"))'
}

@test "an unbalanced end is an error that changes no number" {
    marks -first +a w1 +b w1 -a w1 -b w1 -a -a
    same "$(cut -d ' ' -f 1 out | xargs)" "EINVAL EINVAL EINVAL"
    says "'a' can't end, as this thread's innermost region is 'b'" out
    exactly a 1 4
    exactly b 1 2
    check '.warnings | any(mentions("unbalanced.*3 calls were refused, first for .first"))'
}

@test "limits on names and depth are kept and reported" {
    local -r longest=$(printf 'x%.0s' {1..127})
    marks + "+$longest" w1 "-$longest" "+${longest}x" deep257 '300[' +self ']' w2 '300[' -self ']'
    same "$(cut -d ' ' -f 1 out | xargs)" "EINVAL ENAMETOOLONG EOVERFLOW EINVAL"
    exactly "$longest" 1 1
    exactly r255 1 0
    exactly self 1 2
    region r256 '.status == "not-counted" and (.reason | mentions("too deep"))'
    check '.warnings | any(mentions("1 to 127 bytes: 2 calls")) and any(mentions("256 deep"))'
}

@test "what the command overwrites is never shown as counted" {
    for bytes in 0:8 8:4 0:100000 0:3000000; do
        marks +a w1 -a "scribble$bytes"
        check '[.counts[1:][] | select(.status == "counted" and .value != 1)] == []'
    done
    check '.warnings | any(mentions("overwrote"))' '.counts | length == 1'
    marks scribble24:8 scribble880:64 +a -a
    says '^ENOTCONN .*overwritten' out
}

@test "formulas, metrics, clocks and missing events each have their own status" {
    need user watchpoints
    count --regions --skip-unknown -e "$(cells 1),duration_time,user_time,nonesuch" \
        --define "more=[$(cells 1)]*3+1" --define "inverse=6/[$(cells 1)]" -M inverse \
        "$MARKED" +a w1 -a +a w3 -a +a -a
    check '.counts | map(select(.scope.region)) | map(.status) ==
            ["counted", "counted", "unsupported", "unsupported", "counted"]
        and .[1].per_call.min > 0 and .[2].per_call == null
        and (.[4].per_call | [.n, .min, .max] == [3, 1, 10])' \
        '.metrics[1] | .scope.region == "a" and .value == 1.5 and .calls == 3
        and (.per_call | [.n, .min, .mean, .max] == [2, 2, 4, 6])'
}

@test "a choice in a formula is made anew for each call" {
    need user watchpoints
    count --regions --define "w=[$(cells 1)]" --define 'folded = w * w if w > 2 else w % 2' -M folded \
        "$MARKED" +a w1 -a +a w5 -a +a w2 -a
    check '.metrics[1] | .value == 64 and (.per_call | [.n, .min, .max] == [3, 0, 25])'
}

@test "ctrreport works out a metric for each region, and never by the whole run's time" {
    need user watchpoints
    count --regions --define "w=[$(cells 1)]" -e w "$MARKED" +a w3 -a +b w5 -b +a w1 -a w1
    ctrreport show --json --define 'twice = 2 * w' --define 'rate = w / duration_time' report.json >out
    cp out report.json
    check '[.metrics[] | select(.name == "twice") | [.scope.region, .value, .calls]] ==
            [[null, 20, null], ["a", 8, 2], ["b", 10, 1]]' \
        '[.metrics[] | select(.name == "rate") | .status] == ["counted", "not-counted", "not-counted"]'
}

@test "the regions get the debug registers when there are too few for both" {
    need user watchpoints
    [[ $(uname -m) == x86_64 ]] || skip "needs exactly four debug registers"
    count --regions -e "$(cells 2)" "$MARKED" +a w3 -a w1
    check 'column(.value) == [4, 3, 4, 3]'
    count --regions --strict -e "$(cells 4),page-faults:u" "$MARKED" +a w3 -a w1
    check 'column(.value)[:8] == [null, 3, null, 3, null, 3, null, 3]' '.counts[8].value > 0' \
        '.counts[0].reason | mentions("regions have the counters")'
    count --regions --multiplex passes -e "$(cells 6)" "$MARKED" '2[' +a w3 -a ']'
    exactly a 2 6
    check '[.runs[] | [.counts[] | select(.calls)] | length] | add == 6 and length == 2'
    refused 'multiplex passes' --regions -e "$(cells 6)"
}

@test "repeats give the mean total and pool the calls, also of a region that one run lacks" {
    need user watchpoints
    count -r 2 --regions -e "$(cells 1)" sh -c \
        'if [ -e ran ]; then "$0" +a w6 -a +a w6 -a +b w2 -b; else "$0" +a w3 -a; fi; : >ran' "$MARKED"
    exactly a 1.5 7.5
    exactly b 0.5 1
    region a '(.per_call | [.n, .min, .mean, .max]) == [3, 3, 5, 6] and [.stats.min, .stats.max] == [3, 12]'
}

@test "repeats give the mean of each path, with 0 for a run that did not take it" {
    need user watchpoints
    count -r 2 --regions -e "$(cells 1)" sh -c \
        'if [ -e ran ]; then "$0" +m +b w2 -b +a w6 -a -m; else "$0" +m w1 +a w3 -a -m; fi; : >ran' "$MARKED"
    check '[.counts[1:][] | .paths[] | [.order, .calls, .total, .self]]
        == [[3, 1, 4.5, 4.5], [2, 0.5, 1, 1], [1, 1, 6, 0.5]]' '[.counts[1:][].threads] == [1, 1, 1]'
}

@test "the table and CSV show the figures for each call, and names stay text" {
    need user watchpoints
    local -ra run=(--regions --define "w=[$(cells 1)]" "$MARKED" $'+=a\e' w1 $'-=a\e' $'+=a\e' w3 $'-=a\e' +z)
    table "${run[@]}"
    says '^ Region =a\\x1b: 2 calls$'
    says '^  w +4 +1 +2 +3 +1\.41$'
    says '^ Region z: 0 calls, and 1 left open$'
    fits_80_columns
    table --csv "${run[@]}"
    says ',calls,call_min,call_mean,call_max,call_stddev,'
    says "^w,4,.*,'=a\\\\x1b,.*,2,1,2,3,1\\.41421"
}

@test "only --regions adds a variable, and it refuses what it can't follow" {
    need user
    table -e task-clock env
    grep -v '^_=' out >plain
    never_says CTRSTAT_REGIONS plain
    count --regions -e task-clock env
    same "$(grep -v '^_=' out | diff plain - | grep '^[<>]' | cut -d = -f 1)" "> CTRSTAT_REGIONS"
    check '.warnings | any(mentions("entered no region"))'
    exits 0 env "$(grep ^CTRSTAT_REGIONS out)" "$MARKED" +a
    says '^ENOTCONN' out
    for other in -a -I100 -D10 --per-process '-x,' "-p$$"; do
        refused "regions.*can't be used with" --regions "$other"
    done
}

@test "a saved report shows its regions as the run did" {
    need user watchpoints
    build_against_library example "$SOURCE/examples/regions.c"
    for format in table json csv; do
        ctrstat --regions -r 2 --format "$format" -o live --save saved.json -e task-clock ./example
        says step live
        ctrreport show --format "$format" saved.json | diff live -
    done
}
