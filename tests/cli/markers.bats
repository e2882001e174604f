#!/usr/bin/env bats
# ctrstat --markers, on programs that are built against the distribution's PAPI and LIKWID.
# shellcheck disable=SC2016,SC2171 # The brackets are the player's.

load helper

PROGRAMS=$BATS_FILE_TMPDIR
WORKLOADS=$SOURCE/tests/workloads/markers
PLAYER=$PROGRAMS/player
FORTRAN=$PROGRAMS/fortran
# A program needs the sanitizers that the library was built with.
SANITIZERS=$(sed -n 's/^CFLAGS = .*\(-fsanitize=[a-z,]*\).*/\1/p' "$BUILD/Makefile")
unset PAPI_EVENTS

setup_file() {
    if has gfortran && gcc -E -include papi.h -include likwid-marker.h - </dev/null &>/dev/null; then
        "$WORKLOADS/build" "$PROGRAMS" ${SANITIZERS:+"$SANITIZERS"}
    fi
}

need_programs() {
    need user
    [[ -e $PLAYER ]] || skip "needs gfortran, and PAPI's and LIKWID's headers"
}

# marks WORD...: counts the player's writes.
marks() {
    need_programs
    need watchpoints
    count --markers -e mem:cell:w:u "$PLAYER" "$@"
}

# regions JSON: the regions' [name, calls, value], by name. All are counted.
regions() {
    check "[.counts[] | select(.scope.region) | [.scope.region, .calls, .value]] | sort == $1" \
        '[.counts[] | select(.scope.region).status] | unique == ["counted"]'
}

# faults JSON: each region's name, and its least page faults in a call. A thread's first call also
# faults in the program's code, and under a sanitizer its shadow memory.
faults() {
    check "[.counts[] | select(.scope.region) | [.scope.region, .per_call.min]] | sort == $1"
}

no_region() {
    check '[.counts[] | select(.scope.region)] == []' ".warnings | any(mentions(\"$1\"))"
}

@test "PAPI's regions are exact, nest, and leave no files of PAPI's" {
    marks w1 begin=outer w2 3[ begin=inner w10 read=inner end=inner ] end=outer w4 hl-stop
    regions '[["inner", 3, 30], ["outer", 1, 32]]'
    check '.warnings == []' '.counts[0].value == 37' \
        '.counts[] | select(.scope.region == "inner") | .paths[0].inside == ["outer"]'
    same "$(cat out err)" ""
    [[ ! -e papi_hl_output ]]
}

@test "PAPI's calls return PAPI's codes, and its other calls reach libpapi" {
    marks hl-stop read=a end=a begin=a begin=b end=a end=b end=a hl-stop hl-stop low-level
    same "$(<out)" $'hl-stop -7\nread=a -14\nend=a -14\nend=a -1\nhl-stop -7\nNo error'
    check '.warnings | any(mentions("\\ba\\b"))'
}

@test "LIKWID's regions are exact, and need not nest" {
    marks init thread register=a register=unused 2[ start=a w1 start=b w10 stop=a w100 stop=b switch ] cpu close
    regions '[["a", 2, 22], ["b", 2, 220]]'
    same "$(cat out err)" known
}

@test "LIKWID's calls out of turn fail as they do in LIKWID" {
    marks start=early stop=early init reset=a start=a reset=a w5 stop=a reset=a start=a w3 stop=a close start=late
    same "$(<out)" $'start=early -14\nstop=early -14\nreset=a -14\nreset=a -14\nstart=late -14'
    says_once 'before LIKWID_MARKER_INIT'
    regions '[["a", 1, 3]]'
    marks init start=a stop=a stop=a
    same "$(<out)" 'stop=a -14'
}

@test "a region that is started twice is a recursion, or else is reported as left open" {
    marks init start=a w1 start=a w2 stop=a w4 stop=a get=a
    regions '[["a", 1, 7]]'
    says '^a: 1 calls' out
    marks init start=a w1 start=a w2 stop=a
    check '.counts[1] | .status == "not-counted" and (.reason | mentions("left open"))'
}

@test "LIKWID_MARKER_GET gives the thread's true calls and time, and no events" {
    marks init get=a 3[ start=a stop=a ] get=a f[ get=a ] reset=a get=a
    same "$(<out)" "$(printf 'a: %d calls, 0 events, -1, time %s\n' 0 0 3 passed 0 0 0 0)"
    says_once 'LIKWID_MARKER_GET .* 0 events'
    # All these names pass through one buffer.
    local -a words
    read -ra words <<<"$(seq 300 | sed 's/.*/start=& stop=&/' | xargs)"
    marks init "${words[@]}" "${words[@]}" get=1 get=300
    same "$(cut -d, -f1 out)" $'1: 2 calls\n300: 2 calls'
}

@test "page faults are exact, in OpenMP threads and forked children" {
    need_programs
    count --markers -e page-faults "$PLAYER" init 4t[ 3[ begin=papi p100 end=papi start=likwid p50 stop=likwid ] ] \
        f[ 2[ begin=child p7 end=child ] ]
    faults '[["child", 7], ["likwid", 50], ["papi", 100]]'
    [[ -n $SANITIZERS ]] ||
        check '[.counts[] | select(.scope.region | IN("papi", "likwid")) | [.calls, .value]] | sort == [[12, 600], [12, 1200]]'
}

@test "Fortran's marks are exact, with padded names and in OpenMP threads" {
    need_programs
    need watchpoints
    count --markers -e mem:cell:w:u "$FORTRAN"
    regions '[["likwid1", 6, 60], ["likwid2", 6, 120], ["literal", 1, 7], ["papi 1", 6, 60], ["papi 2", 6, 120]]'
    same "$(<out)" '2 calls, 0 events'
    count --markers -e page-faults "$FORTRAN"
    faults '[["likwid1", 100], ["likwid2", 200], ["literal", 0], ["papi 1", 100], ["papi 2", 200]]'
}

@test "marks also count the whole process, or each thread" {
    need_programs
    need watchpoints
    count --markers --regions=process -e mem:cell:w:u "$PLAYER" init begin=papi start=likwid 4t[ w25 ] stop=likwid end=papi
    regions '[["likwid", 1, 100], ["papi", 1, 100]]'
    count --markers --per-thread -e mem:cell:w:u "$PLAYER" init 3t[ start=a w25 stop=a ]
    regions '[range(3) | ["a", 1, 25]]'
    check '[.counts[].scope.tid | values] | unique | length == 3'
}

@test "a program's own marks and the others make one tree" {
    need_programs
    need watchpoints
    gcc ${SANITIZERS:+"$SANITIZERS"} -fopenmp -no-pie -DWITH_CTRSTAT -I"$SOURCE/src" -o both \
        "$WORKLOADS/player.c" "$PROGRAMS/work.o" -lpapi -llikwid -L"$BUILD/.libs" -lctrstat "-Wl,-rpath,$BUILD/.libs"
    count --markers -e mem:cell:w:u ./both init +own w1 begin=papi w2 start=likwid w4 stop=likwid end=papi -own
    regions '[["likwid", 1, 4], ["own", 1, 7], ["papi", 1, 6]]'
    check '.counts[] | select(.scope.region == "likwid") | .paths[0].inside == ["own", "papi"]'
}

@test "empty and long names are counted, and stay apart" {
    local -r long=$(printf 'é%.0s' {1..100})
    marks begin= w1 end= "begin=x${long}1" w2 "end=x${long}1" "begin=x${long}2" w3 "end=x${long}2"
    same "$(cat out err)" ""
    check '[.counts[] | select(.scope.region).value] | sort == [1, 2, 3]' \
        '[.counts[].scope.region | values] | sort | .[0] == "(unnamed)" and (.[1:] | all(test("^xé+~[0-9a-f]{16}$")))'
}

@test "PAPI_EVENTS is the default list, as PAPI reads it" {
    need_programs
    export PAPI_EVENTS=' perf::PAGE-FAULTS=delta, ,perf::TASK-CLOCK = instant,nvml:::power,PAPI_ABSENT'
    count --markers "$PLAYER" 2[ begin=a p9 end=a ]
    check '[.counts[] | select(.scope.region).event] == ["perf::PAGE-FAULTS", "perf::TASK-CLOCK", "PAPI_ABSENT"]' \
        'first(.counts[] | select(.scope.region)).per_call.min == 9' 'row("PAPI_ABSENT").status == "unsupported"' \
        '.warnings | any(mentions("nvml:::power is left out"))' \
        '.warnings | any(mentions("=instant is ignored for perf::TASK-CLOCK"))'
    count --markers -e cs "$PLAYER" begin=a end=a
    check 'column(.event) == ["cs", "cs"]' '.warnings == []'
    count --regions true
    check '.counts[0].event == "task-clock"'
    PAPI_EVENTS=' , ' count --markers true
    check '.counts[0].event == "task-clock"'
    PAPI_EVENTS='{cs' refused PAPI_EVENTS --markers
}

@test "the library exports the marks in every spelling, and needs only the C library" {
    need_programs
    local -r library=$BUILD/.libs/libctrstat-markers.so
    exported() { nm -D --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort -u; }
    same "$(exported "$library")" "$({
        exported "$(gcc -print-file-name=libpapi.so)" "$(gcc -print-file-name=liblikwid.so)"
        printf '%s\n' likwid_markerWriteFile likwid_markerwritefile_ # since LIKWID 5.3
        echo __gmon_start__
    } | grep -Ei '^(papif?_hl_|likwid_marker|__gmon)' | sort -u)"
    readelf -d "$library" | grep NEEDED >needed
    never_says 'ctrstat|jansson|san\.' needed
}

@test "launchers and the user's own variables are left to work, and --pre has no preload" {
    need_programs
    local -r own=$(gcc -print-file-name=libm.so.6)
    LD_PRELOAD=$own ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 count --markers -e page-faults \
        --pre 'echo "$LD_PRELOAD" >pre' sh -c 'echo "$LD_PRELOAD"; cd /; nice "$@"' sh "$PLAYER" 2[ begin=a p5 end=a ]
    faults '[["a", 5]]'
    same "$(cat out err pre)" "$BUILD/.libs/libctrstat-markers.so:$own"$'\n'"$own"
}

@test "a program with AddressSanitizer runs, and so does a plugin that brings libpapi" {
    need_programs
    cat >plugin.c <<'C'
#include <papi.h>
int run(void) { int set = PAPI_NULL; return PAPI_hl_region_begin("plugin") || PAPI_hl_region_end("plugin") || PAPI_create_eventset(&set); }
C
    cat >host.c <<'C'
#include <dlfcn.h>
int main(void) { return ((int (*)(void))dlsym(dlopen("./plugin.so", MODE), "run"))(); }
C
    gcc -shared -fPIC -o plugin.so plugin.c -lpapi
    gcc "${SANITIZERS:--fsanitize=address}" -DMODE=RTLD_LAZY -o host host.c || skip "AddressSanitizer is not installed"
    plugin_is_counted() {
        count --markers -e page-faults ./host
        check '.counts[1] | [.scope.region, .calls, .status] == ["plugin", 1, "counted"]'
    }
    plugin_is_counted
    [[ -z ${SANITIZERS-} ]] || return 0 # A sanitizer refuses RTLD_DEEPBIND.
    gcc -D_GNU_SOURCE -DMODE='RTLD_NOW | RTLD_DEEPBIND' -o host host.c
    for flags in -fplt -fno-plt -Wl,-z,relro,-z,now; do
        gcc -shared -fPIC "$flags" -o plugin.so plugin.c -lpapi
        plugin_is_counted
    done
}

@test "a process that loses LD_PRELOAD makes the regions partial" {
    need_programs
    count --markers -e page-faults sh -c '"$0" begin=a end=a; env -u LD_PRELOAD "$0" w1; env -i true' "$PLAYER"
    check '.counts[1] | .status == "partial" and (.reason | mentions("player.* losing LD_PRELOAD"))'
    local -r in_child='import ctypes, os
os.wait() if os.fork() else ctypes.CDLL("libpapi.so")'
    count --markers -e page-faults sh -c '"$0" begin=a end=a; env -u LD_PRELOAD "$@"' \
        "$PLAYER" "$PYTHON" -c "$in_child"
    check '.counts[1] | .status == "partial" and (.reason | mentions("python.* losing LD_PRELOAD"))'
    count --markers -e page-faults sh -c '"$0" begin=a end=a; env -i true' "$PLAYER"
    check '.counts[1].status == "counted"'
}

@test "an install works when moved, also to a path that LD_PRELOAD can't hold" {
    need_programs
    MAKEFLAGS='' make -s -C "$BUILD" install-libLTLIBRARIES install-pkglibLTLIBRARIES DESTDIR="$PWD" libdir=/lib &>log
    local prefix
    for prefix in moved 'with a space:and $LIB'; do
        mkdir -p "$prefix/bin"
        cp -R lib "$prefix"
        cp "$BUILD/ctrstat" "$prefix/bin"
        exits 0 "$prefix/bin/ctrstat" --json -o report.json --markers -e page-faults nice "$PLAYER" 2[ begin=a p5 end=a ]
        faults '[["a", 5]]'
        same "$(cat out err)" ""
    done
}

@test "a program that LD_PRELOAD can't reach is refused before it runs, or explained after" {
    need_programs
    printf '#include <papi.h>\nint main(void) { return PAPI_hl_region_begin("a") || PAPI_hl_region_end("a"); }\n' >a.c
    gcc -static -o static a.c -lpapi -lpfm 2>/dev/null || skip "there are no static libraries"
    exits 125 ctrstat --markers ./static
    says "'./static' is statically linked"
    says 'link it with libpapi.so'
    gcc -o inside a.c -l:libpapi.a -lpfm
    exits 125 ctrstat --markers ./inside
    says "'./inside' has PAPI or LIKWID statically linked in"
    [[ ! -e papi_hl_output ]]
    strip static
    count --markers -e page-faults nice sh -c './static; :' ./static
    no_region "'./static' is statically linked.* link it with libpapi.so"
}

@test "marks that are statically linked into any child or plugin make the regions partial" {
    need_programs
    printf '#include <papi.h>\nint main(void) { return PAPI_hl_region_begin("a") || PAPI_hl_region_end("a"); }\n' >a.c
    gcc -static -s -o static a.c -lpapi -lpfm 2>/dev/null || skip "there are no static libraries"
    gcc -s -o inside a.c -l:libpapi.a -lpfm
    echo 'int main(void) { return 0; }' | gcc -static -o unmarked -xc -
    echo 'const char *said = "Running without Marker API.";' | gcc -shared -fPIC -o libplugin.so -xc -
    beside_player() {
        count -r 2 --markers -e page-faults sh -c "\"\$0\" begin=a end=a; $1; exit 0" "$PLAYER"
    }
    for program in static inside; do
        beside_player "./$program"
        check ".counts[1] | .status == \"partial\" and (.reason | mentions(\"$program. has PAPI or\"))"
    done
    beside_player 'LD_PRELOAD=$LD_PRELOAD:$PWD/libplugin.so /bin/true'
    check '.counts[1] | .status == "partial" and (.reason | mentions("libplugin.so. has PAPI or"))'
    beside_player 'cp static gone; ./gone; rm gone'
    check '.counts[1] | .status == "partial" and (.reason | mentions("gone.* be read"))'
    beside_player 'cp static changed; ./changed; cp unmarked changed'
    check '.counts[1] | .status == "partial" and (.reason | mentions("changed.* during the run"))'
    beside_player './unmarked; ctrstat --version; cp "$0" gone; ./gone begin=a end=a; rm gone'
    check '.counts[1] | .status == "counted" and .calls == 2'
}

@test "a setuid program is refused" {
    need_programs
    need root
    cp "$PLAYER" setuid
    chown "$NOBODY" setuid || skip "there is no user $NOBODY"
    chmod u+s setuid
    ! findmnt -no OPTIONS -T . | grep -q nosuid || skip "this directory is mounted nosuid"
    exits 125 ctrstat --markers ./setuid
    says 'setuid.* ignores LD_PRELOAD'
}

@test "a command that enters no region is told why" {
    need_programs
    count --markers -e page-faults true
    no_region '-DLIKWID_PERFMON'
    count --markers -e page-faults "$PLAYER" w1
    no_region 'has marks, so it reached none'
    count --regions -e page-faults nice "$PLAYER" w1
    no_region "player' has PAPI's or LIKWID's marks, which --markers counts"
}

@test "a mark that is looked up on the library's handle counts, like one that is linked" {
    need_programs
    cat >lookup.c <<'C'
#include <dlfcn.h>
typedef int mark(const char *);
int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW);
    if (argc > 4)
        ((void (*)(void))dlsym(library, argv[4]))();
    return ((mark *)dlsym(library, argv[2]))("a") || ((mark *)dlsym(library, argv[3]))("a");
}
C
    gcc ${SANITIZERS:+"$SANITIZERS"} -o lookup lookup.c
    count --markers -e page-faults sh -c '"$0" begin=a end=a &&
        ./lookup libpapi.so PAPI_hl_region_begin PAPI_hl_region_end &&
        ./lookup liblikwid.so likwid_markerStartRegion likwid_markerStopRegion likwid_markerInit' "$PLAYER"
    check '.counts[1] | [.scope.region, .calls, .status] == ["a", 3, "counted"]'
}
