#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq expands these.
# The tree of regions in tables, HTML, merges and comparisons, on reports with chosen numbers.

load helper

# A row's paths are [[names inside], order, calls, milliseconds, total, self]. It is their sum.
REGIONS='
    def row($event; $value): {event: $event, scope: {}, domain: ["user"], status: "counted",
        value: $value, raw: $value, unit: "", enabled_ns: 10, running_ns: 10};
    def region($event; $name; $paths): row($event; $paths | map(.[4]) | add) + {
        scope: {region: $name}, calls: ($paths | map(.[2]) | add), threads: 1,
        elapsed_ns: (1e6 * ($paths | map(.[3]) | add)), paths: ($paths | map({inside: .[0],
            order: .[1], calls: .[2], elapsed_ns: (1e6 * .[3]), total: .[4], self: .[5]}))};
    def usual($r): [row("a"; 2000),
        region("a"; "halo"; [[["main", "solve"], 4, 10, 50, 30, 30], [["main"], 5, 1, 10, 5, 5]]),
        region("a"; "init"; [[["main"], 2, 1, 100, 200, 200]]),
        region("a"; "main"; [[[], 1, 1, 900, 1000, 95]]),
        region("a"; "solve"; [[["main"], 3, 10, (if $r == 2 then 700 else 300 end), 700, 670]])];
    def named($name): .counts[] | select(.scope.region == $name);
    def threads($times): .total = {counts: .counts, metrics: []}
        | (.total | named("solve")) |= (.threads = ($times | length))
        | .counts = [$times | to_entries[] | row("a"; .value * 2) + {calls: 1, threads: 1,
            elapsed_ns: (1e6 * .value), scope: {comm: "app", pid: 10, tid: (10 + .key), region: "solve"}}];
    def report($r; $size): {format: "ctrstat", version: 1, command: ["./app"], labels: {},
        started: "2026-01-31T12:00:00Z", machine: {host: "n\($r / 2 | floor)", kernel: "6", cpu: "c"},
        launch: {rank: $r, size: $size, job: "1"}, counts: usual($r), metrics: [],
        runs: [{elapsed_ns: 1e9, exit: {code: 0}, counts: []}], warnings: []};'

# ranks COUNT [FILTER]: writes 0.json and on, two ranks to a host. Rank 2 is slow in "solve".
ranks() {
    rm -f ./?.json
    jq -nc --argjson size "$1" "$REGIONS"' range($size) as $r | report($r; $size) | '"${2:-.}" |
        awk '{ print > (NR - 1 ".json") }'
}

# shown FILTER [OPTION...]: shows one such report, in "out".
shown() {
    ranks 1 "$1"
    exits 0 ctrreport show "${@:2}" 0.json
}

merged() {
    exits 0 ctrreport merge --json -o report.json ./?.json
    keep report.json
    exits 0 ctrreport show report.json
}

# paragraph PATTERN: the lines of "out" from the first match to a blank one, with single spaces.
paragraph() {
    sed -nE "/$1/,/^\$/{/^\$/q; s/([^ |]) +/\\1 /g; p}" out
}

# paths NAME FILTER EXPECTED: what the filter gives for each of the region's paths in report.json.
paths() {
    same "$(jq -c "[.counts[] | select(.scope.region == \"$1\") | .paths[] | $2]" report.json)" "$3"
}

is_narrow() {
    (($(LC_ALL=C.UTF-8 wc -L <out) <= 80)) || fail "over 80 columns:" "$(<out)"
}

@test "regions are a tree in order of entry, with times, shares, totals and self counts" {
    shown .
    same "$(paragraph '^  region')" '  region calls threads elapsed of run total self
  main 1 1 900.0 ms 90.0% 1,000 95
  |-init 1 1 100.0 ms 10.0% 200 200
  |-solve 10 1 300.0 ms 30.0% 700 670
  | `-halo 10 1 50.00 ms 5.0% 30 30
  `-halo 1 1 10.00 ms 1.0% 5 5'
    says '^  a +35$' out
    exits 0 ctrreport show --json -o report.json 0.json
    keep report.json
    same "$(jq -S .counts report.json)" "$(jq -S .counts 0.json)"
}

@test "statuses and notes are marked, and what is not known is not a number" {
    shown 'named("main").note = "one thread" | named("init") += {status: "scaled", reason: "shared"}
        | named("solve") |= (. + {status: "partial", reason: "lost"} | del(.paths[0].self))
        | .counts += [.counts[] | .event = "b" | .status = "unsupported" | .reason = "no PMU"]'
    says '^  main \[2\] +1 ' out
    says '^ \[2\] one thread$' out
    says '^  \|-init .* ~200 +~200 +\[3\]$' out
    says '^  \|-solve .* >700 +- +\[4\]$' out
    says '^ No region has a value for b \[1\]$' out
}

@test "a path whose parent is missing hangs from its nearest ancestor" {
    shown 'del(named("solve"))'
    same "$(paragraph '^  main' | cut -d ' ' -f 3 | paste -s)" $'main\t|-init\t|-.../halo\t`-halo'
}

@test "a report without paths shows every region, with its figures for one call and its ratios" {
    shown 'del(.counts[] | .paths, .threads, .elapsed_ns)
        | named("solve").per_call = {n: 10, min: 50, mean: 70, max: 90, stddev: 2}
        | .metrics = [{name: "ipc", scope: {region: "solve"}, status: "counted", value: 1.5, unit: "IPC", row: 4}]'
    same "$(grep -c '^ Region ' out)" 4
    says '^  a +700 +50 +70 +90 +2$' out
    says '^  solve +1.50$' out
    never_says 'order of entry' out
}

@test "long, wide and deep names, many events and huge numbers stay within 80 columns" {
    local -r wide='("界" * 42) as $wide | ("x" * 127) as $long | .counts = [range(0; 9; 2) as $e
        | ("e\($e)" + "v" * (11 * $e)) as $event | pow(10; 5 * $e) as $value | row("\($e)"; 1),
        (range(12) as $d | region($event; "\($d)" + [$wide, $long, "\u001b" * 40][$d % 3];
            [[[range($d) | "\(.)" + [$wide, $long, "\u001b" * 40][. % 3]], $d + 1, 1e13, 1e9, $value, $value]])
            | .threads = 1e6 | .status = "partial" | .reason = "in \(.scope.region)" | .note = "note \($e + $d)"
            | .per_call = {n: 9, min: $value, mean: $value, max: $value, stddev: $value})]'
    shown "$wide"
    is_narrow
    says '\+11 11' out
    ranks 3 "$wide"' | .machine.host = "h" * 60'
    merged
    is_narrow
    shown "$wide"' | .total = {counts, metrics} | .counts |= [.[] | select(.calls)
        | .scope += {comm: ("c" * 99), pid: 1, tid: (1, 2)} | del(.paths)] | .total.counts[].threads = 2'
    is_narrow
    says '^ the slowest is c' out
}

@test "several threads' rates are over the elapsed time, and a process's and a socket's are named" {
    shown '.counts += [row("f"; 1), region("f"; "solve"; [[["main"], 3, 10, 300, 7, 7]])
        + {ratio: true, all_threads: 28}] | named("solve").threads = 4'
    same "$(paragraph 'All threads together' | tail -n 2)" $'  region rate value\n  solve 2.33 K/s 28'
    shown '.counts[] |= (.socket_wide = true | if .calls then .processes = 1 | del(.threads) else . end)'
    says 'counting the whole process$' out
    says " socket's a$" out
    says '^  main +1.11 K/s$' out
}

@test "--per-thread lists a region's threads, with the imbalance and the slowest" {
    shown 'threads([100, 300, 100, 100])'
    says '^ Threads of solve: the slowest is app 11, 100.0% above the mean$' out
    says '^  app 11 +1 +300.0 ms +600$' out
    says '^  imbalance +100.0% +100.0%$' out
    same "$(grep -c '2,000 ' out)" 1
    shown 'threads([range(256) | 1 + .])'
    same "$(paragraph '^  app 265' | cut -d ' ' -f 3,4 | sed -n '1p; 12,14p; 17,18p' | paste -sd,)" \
        'app 265,app 254,(240 more),app 13,app 10,imbalance 99.2%'
    shown 'threads([100, 300, 100, 100]) | del(.counts[1]) | .hidden = 1'
    says '^ Threads of solve: 3 of 4$' out
    never_says 'imbalance|slowest' out
}

@test "every format and the gate take a report by thread, and count nothing twice" {
    shown 'threads([100, 250])' --format prometheus
    same "$(grep '^ctrstat.*events_total.*solve\|^ctrstat_events_total' out | sed 's/{.*}//' | paste -sd,)" \
        'ctrstat_events_total 2000,ctrstat_region_events_total 700,ctrstat_task_region_events_total 200,ctrstat_task_region_events_total 500'
    exits 0 ctrreport show --csv 0.json
    same "$(cut -d, -f 2 out | paste -sd,)" value,200,500
    same "$(awk -F, 'NR > 1 { print $(NF - 3), $(NF - 2) }' out)" \
        "$(jq -r '.counts[] | "\(.threads) \(.elapsed_ns)"' 0.json)"
    exits 0 ctrreport show --format gnuplot 0.json
    says ' 200 500$' out
    exits 0 ctrreport show --format markdown 0.json
    same "$(grep -c '^| \(app 10 1. \)\?solve a |' out)" 3
    exits 0 ctrreport show --format html 0.json
    says 'the slowest is app 11, 42.9% above the mean' out
    never_says 'id=tasks|id=scopes' out
    ranks 1 'threads([100, 250]) | (.counts[], .total.counts[]).event = "syscalls:a"'
    mv 0.json base.json
    jq '.total.counts[4].value = 770 | .counts[].scope.pid = 9' base.json >new.json
    exits 1 ctrreport diff --json -o report.json --limit 'syscalls:a[region:sol*]=+5%' base.json new.json
    check '[.changes[:-1][] | .percent] == [0, 0, 0, 0, 10]'
    exits 2 ctrreport diff --limit 'syscalls:a[region:solv]=+5%' base.json new.json
    says 'no region has such a name' out
}

@test "ranks merge into one tree, which names each region's slowest" {
    ranks 4
    merged
    same "$(paragraph '^  region')" '  region calls threads elapsed of run imbalance slowest total self
  main 4 4 900.0 ms 90.0% 0.0% 4,000 380
  |-init 4 4 100.0 ms 10.0% 0.0% 800 800
  |-solve 40 4 700.0 ms 70.0% 75.0% rank 2 2,800 2,680
  | `-halo 40 4 50.00 ms 5.0% 0.0% 120 120
  `-halo 4 4 10.00 ms 1.0% 0.0% 20 20'
    says '^ Imbalance costs the most in the region solve, where rank 2 on n1 takes 300.0' out
    says '^  solve +4.00 K/s$' out
    paths solve '.elapsed_over_ranks | [.n, .min, .mean, .max, .max_at]' \
        '[[4,300000000,400000000,700000000,{"host":"n1","rank":2}]]'
    ctrreport merge ./?.json | diff - out
    exits 0 ctrreport show --format html report.json
    says 'solve<td class=picture>.*width=70.00%.*>75.0%<td>rank 2$' out
    says '4 ranks: min 2,000 .* max 2,000 ' out
    ranks 4 'threads([300])'
    ctrreport merge --json ./?.json | diff - report.json
}

@test "a path that one rank takes keeps its place, and what a rank lacks is not a short sum" {
    ranks 3 'if $r == 1 then (.counts[].paths[]?.order |= 2 * .) | del(named("main").paths[0].self)
        | .counts += [region("a"; "write"; [[["main"], 5, 2, 40, 9, 9]])] else . end'
    merged
    same "$(paragraph '^  main' | cut -d ' ' -f 3 | paste -s)" $'main\t|-init\t|-write\t|-solve\t|\t`-halo'
    paths write '[.order, .calls, .total, .elapsed_over_ranks.n]' '[[3,2,9,1]]'
    paths main '[.total, .self]' '[[3000,null]]'
    ranks 2 'if $r == 1 then del(named("solve") | .paths, .threads, .elapsed_ns) else . end'
    merged
    check '.counts[4] | .value == 1400 and .calls == 20 and ([.paths, .threads, .elapsed_ns] | unique == [null])'
    says '^ Region solve: 20 calls$' out
}

@test "over ranks a ratio is a mean, and a socket's count is taken once for each host" {
    ranks 2 '.counts = [region("f"; "r"; [[[], 1, 1, 10, 2 + 2 * $r, 1]]) + {ratio: true}
        + if $r == 0 then {threads: 2, all_threads: 10} else {} end]'
    merged
    paths r '[.total, .self]' '[[3,1]]'
    check '.counts[0] | [.value, .threads, .all_threads] == [3, 3, 7]'
    says 'region +per rank$' out
    ranks 4 '.counts = [region("u"; "r"; [[[], 1, 1, 10, 7, 7], ([["x"], 2, 1, 10, 1, 1] | select($r == 1 or $r == 2))])
        + {socket_wide: true}]'
    merged
    paths r '[.calls, .total]' '[[4,14],[2,null]]'
}

@test "a region's CPUs utilized are over its own time in a merge too" {
    ranks 2 '.counts = [region("task-clock"; "r"; [[[], 1, 1, 10, 2e7, 2e7]]) + {cpu_time: true, unit: "ns"}]
        | .metrics = [{name: "cpus_utilized", scope: {region: "r"}, status: "counted", value: 2, unit: "CPUs", row: 0}]'
    merged
    check '.metrics[0].value == 2'
}

@test "a process's region is neither added to nor compared with a thread's" {
    ranks 2 'if $r == 1 then named("solve") |= (.processes = 1 | del(.threads)) else . end'
    merged
    check '.counts[4] | .status == "not-counted" and (.reason | mentions("whole process"))'
    exits 2 ctrreport diff --json -o report.json --limit 'a[region:solve]=+5%' 0.json 1.json
    check '.limits[0].reason | mentions("whole process")'
}

@test "a formula over a saved report gets each path's value, and that of all threads together" {
    shown '.counts |= [(.[] | .event = "page-faults"), (.[] | .event = "duration_time" | .unit = "ns"
        | .value = 4 * (.elapsed_ns // 1e9) | .paths[]? |= (.total = 4 * .elapsed_ns | del(.self)))]
        | named("halo") += {threads: 4, note: "some threads"}' --json -o report.json --define 'f=1e9*[page-faults]/duration_time'
    keep report.json
    check '[.metrics[] | select(.name == "f" and .scope.region == "halo")
        | .all_threads, (.paths[] | .total, .self // -1) | round] == [583, 150, -1, 125, -1]' \
        '[.metrics[] | select(.note | endswith("some threads")) | .scope.region] == ["halo"]'
}

@test "damaged paths are refused" {
    local damage
    for damage in '.paths = 1' '.paths = [1]' '.paths[0].inside = [1]' 'del(.paths[0].order)' '.threads = -1' \
        '.paths[0].inside = [range(1025) | "a"]' '.paths[0].calls = 1e300' '.paths[0].self = "1"' \
        'del(.elapsed_ns)' '.processes = 1' '.paths[0].elapsed_over_ranks = {n: 1}'; do
        ranks 1 ".counts[1] |= ($damage)"
        exits 2 ctrreport show 0.json
        says 'damaged: counts\[1\]'
    done
}
