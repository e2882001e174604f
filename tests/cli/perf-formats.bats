#!/usr/bin/env bats
# -x, -j and perf's table, beside the real perf stat and by the rules of programs that read them.

load helper

ours() {
    "$BUILD/libexec/perf" stat "$@"
}

# What is left of a report when all that varies between runs is masked: the counts of other events
# than watchpoints, and times. A rate's prefix varies too, and perf shortens a watchpoint's name.
shape() {
    sed -E '/^# [^ ]/d; s|/8:w:u||; s/"\(null\)"/""/; s|[KMG]/sec|/sec|; s/[0-9]+\.[0-9]+"/&@/g' "$1" |
        awk '{ exact = /mem:/ && match($0, /[0-9]+(,,mem|\.000000"@| +mem)/) ? substr($0, RSTART, RLENGTH) + 0 : "" }
            match($0, /(S[0-9]+(-[DC][0-9]+)*|N[0-9]+)(,| +|", "aggregate-number" : )[0-9]+|CPU[0-9]+|"cpu" : "[0-9]+|work-[0-9]+/) {
                exact = exact " " substr($0, RSTART, RLENGTH) }
            { gsub(/[0-9]+/, "N"); gsub(/ +/, " "); sub(/ $/, ""); gsub(/ +/, " ", exact); print $0 "|" exact }'
}

# Under -I, perf may miss the end of a short command: it prints no interval, or sleeps through one.
perf_reports() {
    timeout -s KILL 5 perf stat --log-fd 4 "$@" 4>theirs 3>&- || return
    [[ " $* " != *' -I '* ]] || grep -Eq '^( +|\{"interval" : )[0-9]+\.[0-9]{9}(,| +[^ s])' theirs
}

# agree ARG...: in all three formats.
agree() {
    local format
    need perf
    for format in '-x,' -j --no-big-num; do
        eventually perf_reports "$format" "$@"
        ours "$format" --log-fd 4 "$@" 4>mine 3>&-
        says '[0-9]' mine
        diff <(shape theirs) <(shape mine) || fail "for $format $*" "$(cat theirs mine)"
    done
}

need_perf_6_1() {
    need perf "$@"
    [[ $(perf --version) == 'perf version 6.1.'* ]] || skip "the formats are those of perf 6.1"
}

@test "a command's fields and exact counts are perf's" {
    need_perf_6_1 watchpoints kernel
    agree -e "task-clock,faults,$(watchpoint)" work writes 1234 2 2
    same "$(awk '/mem:/ { print $1 }' mine)" 4936
    agree -e "{faults,$(watchpoint)},faults,duration_time" work writes 77
    ! has no-pmu || agree -e cycles,faults true
}

@test "intervals and their summary are perf's" {
    need_perf_6_1 watchpoints kernel
    agree -I 60000 -e "task-clock,$(watchpoint)" work writes 321
    agree -I 60000 --summary -e "$(watchpoint)" work writes 321
    agree -I 60000 --summary --no-csv-summary -e "$(watchpoint)" work writes 321
}

@test "rows of CPUs, cores, dies, sockets and nodes are perf's" {
    need_perf_6_1 system
    for mode in -a -A --per-core --per-die --per-socket --per-node; do
        agree -a "$mode" -e cs,faults,duration_time true
    done
    ! has no-pmu || agree -a -A -e cs,cycles true
    ! has no-pmu || agree -a --per-core -e cs,cycles true
    agree -a --per-core -I 60000 --summary -e cpu-clock,cs sleep 0.02
    agree -C 0 -A -I 60000 -e cs sleep 0.02
}

@test "rows of attached threads are perf's" {
    need_perf_6_1 kernel
    start work spin 60000
    eventually grep -qx work "/proc/${started[0]}/comm"
    # perf has no count for a thread that was never on a CPU, so the command waits for that.
    # shellcheck disable=SC2016
    local -ra wait=(sh -c 'a=$(cut -d" " -f14 "$0"); while [ "$(cut -d" " -f14 "$0")" = "$a" ]; do :; done'
        "/proc/${started[0]}/stat")
    agree -p "${started[0]}" --per-thread -e task-clock,faults "${wait[@]}"
    agree -t "${started[0]}" -e faults "${wait[@]}"
}

@test "the cgroup's column is where perf has it" {
    need_perf_6_1 system
    for mode in '-G /' '--for-each-cgroup /' '-A -G /'; do
        # shellcheck disable=SC2086
        perf stat -x, -a -e cs,faults $mode true 2>theirs || skip "perf can't count a cgroup here"
        # shellcheck disable=SC2086
        ours -x, -a -e cs,faults $mode true 2>mine
        same "$(awk -F, '{ print NF, $(NF - 5), $(NF - 4) }' mine)" \
            "$(awk -F, '{ print NF, $(NF - 5), $(NF - 4) }' theirs)"
    done
    ours -j -a -e cpu-clock,cs -G / sleep 0.01 2>mine
    jq -s . mine >report.json
    # shellcheck disable=SC2016
    check 'map(.["counter-value"] | tonumber) as [$ms, $count] | .[1] |
        .["metric-value"] * {"/sec": 1, "K/sec": 1e3, "M/sec": 1e6}[.["metric-unit"]] * $ms / 1000 - $count |
        fabs < 0.5'
}

@test "a separator or a quote in a name shifts no column, and -j -o is JSON" {
    need kernel
    table -x, -e software/config=2,period=1000/ true
    same "$(cut -d, -f3,5 err)" 'software/config=2\x2cperiod=1000/,100.00'
    cp "$(command -v work)" 'a,"b'
    table -x, --per-thread -e faults './a,"b' writes 1
    says '^a\\x2c\\x22b-[0-9]+,[0-9]+,,faults,[0-9]+,100.00,,$'
    table -j -o report.json --per-thread -e faults './a,"b' writes 1
    check '.thread | test("^a,\"b-[0-9]+$")'
    table -x '\t' -o file -e faults true
    same "$(sed -E 's/ on .*//; s/[0-9]+/N/g' file)" $'# started\n\nN\t\tfaults\tN\tN.N\t\t'
    refused 'one format' -j -x,
    refused -B -B -x,
    refused separator -x ''
}

@test "metrics have lines of their own, or columns with --metric-only" {
    need watchpoints
    local -ra half=(--define "half=[$(watchpoint)] / 2" -M half work writes 50)
    table -x, "${half[@]}"
    says '^,,,,,25.000,half$'
    table -x, --metric-only "${half[@]}"
    same "$(<err)" $'half,\n25.000,'
    table -j --metric-only "${half[@]}"
    same "$(<err)" '{"half" : "25.000"}'
}

@test "-B groups thousands, and --quiet prints nothing" {
    need watchpoints
    exits 0 ours -B -e "$(watchpoint)" work writes 1234
    says '^ +1,234 +mem:'
    exits 3 ours --quiet --save report.json -e "$(watchpoint)" sh -c 'work writes 5; exit 3'
    same "$(cat out err)" ''
    check 'column(.value) == [5]'
}

@test "rustc-perf finds its names, in fields 1, 3 and 5, never multiplexed" {
    need kernel no-pmu
    local -r events=instructions:u,cycles:u,task-clock,cpu-clock,faults,context-switches,branch-misses,cache-misses
    exits 0 ours '-x;' -e "$events" --log-fd 1 env true
    same "$(cut -d';' -f3 out | paste -sd,)" "$events"
    same "$(awk -F';' '$1 !~ /^<not/ && $1 ~ /^[0-9.]+$/ && $5 ~ /^100\./ { print $3 }' out | paste -sd,)" \
        task-clock,cpu-clock,faults,context-switches
}

@test "JMH finds time, count and name in fields 1, 2 and 4" {
    need watchpoints kernel
    exits 0 ours --log-fd 2 --field-separator , --event "$(watchpoint)" -I 100 work writes 999
    same "$(awk -F, -v name="$(watchpoint)" '!/^#/ && $1 > 0 && $4 == name { n += $2 } END { print n }' err)" 999
    exits 0 ours --log-fd 2 --field-separator , --detailed --detailed --detailed echo 1
    says '^([0-9]+|<not [a-z]+>),,L1-dcache-prefetch-misses,'
}

@test "PerfSpect finds its types" {
    need system
    exits 0 ours -I 60000 --json -a -A -e '{cpu-clock,cs}' -e '{software/config=2,name=f/}' -- true
    jq -s . err >report.json
    check 'map(select(.cpu == "0").event) == ["cpu-clock", "cs", "f"]' \
        'all(.interval > 0 and .["pcnt-running"] == 100 and (.["event-runtime"] | . == floor))' \
        'all([.cpu, .["counter-value"], .unit, .event] | all(type == "string"))'
}

@test "the perf link passes all else to the next perf, and never to itself" {
    mkdir real again
    printf '#!/bin/sh\necho "real $*"; exit 7\n' >real/perf
    chmod +x real/perf
    ln -s "$BUILD/ctrstat" again/perf
    local -r links=$BUILD/libexec:$PWD/again
    for words in 'record -g true' --version '--no-pager report' 'stat -e cs record true' 'stat rep'; do
        # shellcheck disable=SC2086
        exits 7 env "PATH=$links:$PWD/real" perf $words
        same "$(<out)" "real $words"
    done
    exits 127 env "PATH=$links" perf record true
    says 'no other perf'
    exits 0 env "PATH=$links" perf --version
    says '^perf version 6\.1\.' out
    exits 0 env "PATH=$links" perf --no-pager stat -e duration_time /bin/true
    says "^ Performance counter stats for '/bin/true':"
}

@test "the perf link is installed outside bin, and uninstalled" {
    local -ra make=(env MAKEFLAGS= make -s -C "$BUILD" "DESTDIR=$PWD/root" bindir=/bin libexecdir=/libexec)
    "${make[@]}" install-exec >/dev/null
    same "$(find root -name perf)" root/libexec/ctrstat/perf
    same "$(realpath root/libexec/ctrstat/perf)" "$(realpath root/bin/ctrstat)"
    "${make[@]}" uninstall >/dev/null
    same "$(find root -name perf)" ''
}
