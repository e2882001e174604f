#!/usr/bin/env bats
# How counts by function are shown, repeated and merged, mostly from profile_reports.py.

load helper

REPORTS=$BATS_FILE_TMPDIR/reports

setup_file() {
    mkdir "$REPORTS" && cd "$REPORTS" || return
    "$PYTHON" -B "$SOURCE/tests/cli/profile_reports.py"
}

# show [OPTION...]: leaves the output for the report of a billion cycles in "err".
show() {
    ctrreport show "$@" "$REPORTS/hardware.json" >err
}

@test "the table has shares, intervals and ratios, shortens names and folds the tail" {
    show
    fits_80_columns
    says '^  app +71.1% +~711,000,000$'
    says '^  void std::__introsort_loop<...>\(...\) +40.0% +38.7-41.3% +~400,000,000 +~2.50$'
    says '^  solver::Grid<...>::relax\(...\) const +~2.00% +app +~100,000,000$'
    says '^  \(99 more functions\) +9.8% +~98,100,000$'
    says '^  \(not attributed\) +5.0% +4.6-5.4% +~50,000,000$'
    says_once 'the cause of scaled'
}

@test "lines that would look alike are told apart" {
    show
    says '^  \(no symbol\) in libz.so.1 \[2\] '
    says '\[2\] libz.so.1 is stripped'
    says '^  init in app +5.0%'
    says '^  init in libc.so.6 +4.0%'
    says '^  codec::Parser::parse\(...\) \[3\] +3.0%'
    says '^ \[3\] codec::Parser::parse\(std::__cxx11::basic_string'
}

@test "a function that is large in another event is listed, and a few samples give no ratio" {
    show --max-functions 4
    says '^  touch_pages +0.1% +0.0-0.2% +~900,000$'
    says '^  touch_pages .* 900$'
    says '^  \(105 more functions\) +24.9% '
    show --max-functions ' ALL '
    fits_80_columns
    says '^  rare +<0.1% '
    never_says 'more function'
    exits 2 show --max-functions 0
    exits 2 ctrreport show --max-functions many "$REPORTS/hardware.json"
    says "a number from 1, or 'all'"
}

@test "Markdown folds, and the formats for programs have every function" {
    show --format markdown --max-functions 2
    says '^\| function \| object \| share \| 95% CI \| cycles \\\[1\\\] \| ipc \| branch\\_miss\\_rate \|'
    says '^\| \(107 more functions\) \|  \| 35.0% \|'
    show --csv --max-functions 2
    says '^cycles,100000,,scaled,.*,0,300000,,,,,,,,,app,rare,'
    show --format prometheus
    says '^ctrstat_events_total\{event="cycles"\} 1000000000$'
    says '^ctrstat_function_events_total\{object="app",function="rare",event="cycles"\} 100000$'
    show --format gnuplot
    says '^# function object cycles instructions branches branch-misses page-faults$'
    says '^"touch_pages" "app" 900000 900000 180000 3600 900$'
    ctrreport show --json "$REPORTS/hardware.json" >report.json
    keep report.json
    check '.counts | length == 550' '.counts[2] | .ci95 == [93675445, 106324555]'
}

@test "a damaged interval is refused" {
    jq '.counts[0].ci95 = [2, 1]' "$REPORTS/hardware.json" >bad.json
    exits 2 ctrreport show bad.json
    says 'ci95.* is not a lower and an upper bound'
}

@test "metrics are worked out for each function of a saved report" {
    show --define 'cpi = cycles / instructions' -M cpi --json
    mv err report.json
    check '[.metrics[] | select(.name == "cpi") | .value][:2] == [0.4, 2]'
    show --define 'cpi = cycles / instructions' -M cpi
    says '^  solver::.* ~2.00% +~2.00 +app'
}

@test "a merge adds up functions, orders them again and names the rank that spent most in each" {
    ctrreport merge --json -o report.json "$REPORTS"/job.?.json
    keep report.json
    check '[.total.counts[].value] == [240000000, 60]' \
        '[.counts[] | [.scope.function, .value, .status]] == [["solve", 130000000, "scaled"],
            ["pack", 90000000, "scaled"], ["wait", 10000000, "scaled"], ["(not attributed)", 10000000, "scaled"],
            ["solve", 50, "counted"], ["pack", 10, "counted"], ["(not attributed)", 0, "counted"]]' \
        '.counts[0].ci95 | map(round) == [122788897, 137211103]' \
        '.counts[1].over_ranks | [.n, .min, .mean, .max_at.rank] == [2, 0, 45000000, 0]' '.warnings == []'
    ctrreport show report.json >err
    says '^  solve +54.2% +51.2-57.2% +~130,000,000 +~90,000,000 +rank 1$'
    says '^  cycles +100,000,000 +120,000,000 +140,000,000 +rank 0$'
}

@test "a missing rank makes the functions partial, and a rank without any leaves only totals" {
    ctrreport merge --json "$REPORTS/job.0.json" >report.json
    check 'all(.counts[]; .status == "partial" and (.reason | test("rank 1 is missing")))'
    ctrreport merge --json "$REPORTS/job.0.json" "$REPORTS/plain.1.json" >report.json
    check '[.counts[].value] == [140000100, 35]' \
        '.warnings == ["the functions are left out, as there are none in rank 1"]'
}

@test "--per-function refuses what it can't be used with" {
    refused 'no place for a function' --per-function -x,
    refused 'splits the rows by function, so it can.t be used with --per-thread' --per-function --per-thread
    refused 'can.t be used with -a or -C' --per-function -a
    refused 'can.t be used with -I' --per-function -I 100
    refused '--max-functions needs --per-function' --max-functions 5
    exits 2 ctrreport show -j "$REPORTS/hardware.json"
    says 'no place for functions'
}

@test "repeats count a function as 0 where it never ran, and order the functions by their means" {
    cc -O1 -pthread -o faulters "$SOURCE/tests/workloads/faulters.c"
    count --per-function -r 2 -e page-faults -- \
        sh -c 'if [ -e ran ]; then exec ./faulters small large; fi; : >ran; exec ./faulters small'
    check '[.counts[:2][] | [.scope.function, .value, .stats.min, .serial]] == [["large", 3500, 0, 1], ["small", 3000, 3000, 2]]' \
        '([.counts[].value] | add) == .total.counts[0].value' 'all(.runs[]; [.counts[].scope] == [{}])'
    count --per-function --cutoff 2000 -e page-faults ./faulters small large
    ctrreport show report.json >err
    says '^  large +6[0-9.]+% +7,000 +faulters$'
    says '^  small +2[0-9.]+% +3,000 +faulters$'
    never_says 'more function'
}
