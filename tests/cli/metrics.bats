#!/usr/bin/env bats
# What -M and --topdown count: built-in trees, and the metrics of a catalog that is made up here.

load helper

# catalog NAME: makes the metrics on standard input, one to a line, the user's import for that CPU.
catalog() {
    export XDG_DATA_HOME=$PWD/data
    mkdir -p data/ctrstat/catalogs
    jq -s --arg name "$1" '{format: "ctrstat-catalog", version: 2, name: $name, arch: "x86",
        ids: [".*"], source: "a test", events: [], metrics: sort_by(.name)}' \
        >"data/ctrstat/catalogs/$1.json"
}

# On the count of work's writes and of its calls, so that each value is known.
known_catalog() {
    need watchpoints
    [[ $(uname -m) == x86_64 ]] || skip "the catalog is for any x86 CPU"
    local -r writes="'$(watchpoint)'"
    catalog made_up <<METRICS
{"name": "writes", "formula": "$writes", "groups": ["Work"]}
{"name": "share", "formula": "writes / 200", "scale": 100, "unit": "%", "groups": ["Work", "Mem"], "threshold": "share > 0.3"}
{"name": "rest", "formula": "1 - share", "scale": 100, "unit": "%", "threshold": "rest > 0.1 & faults > 0"}
{"name": "faults", "formula": "page\\\\-faults"}
{"name": "seconds", "formula": "duration_time", "unit": "s"}
{"name": "cpus_utilized", "formula": "7"}
{"name": "broken", "formula": "writes +", "groups": ["Work"]}
{"name": "circle", "formula": "round + 1"}
{"name": "round", "formula": "circle + 1"}
{"name": "absent", "formula": "NO_SUCH.EVENT / writes", "groups": ["Work"]}
METRICS
    CATALOG=(--catalog data/ctrstat/catalogs/made_up.json)
}

# metrics FILTER...: checks the report with the metrics of -M in place of its counts.
metrics() {
    jq '.counts = [.metrics[] | select(has("row") | not) | .event = .name]' \
        report.json >metrics.json
    mv metrics.json report.json
    check "$@"
}

# formulas EXPECTED ARG...: the names of a plan's formulas.
formulas() {
    plan "${@:2}" true
    same "$(jq -r '[.formulas[].event] | join(" ")' report.json)" "$1"
}

# codes EXPECTED ARG...: the different hardware codes that a plan opens, in order of size.
codes() {
    plan "${@:2}" true
    same "$(jq -r '[.opens[] | select(.type != 1).config[2:]] | unique | sort_by(length) | join(" ")' \
        report.json)" "$1"
}

@test "a condition on the machine chooses the events that are opened" {
    "$SOURCE/tests/machines/make" xeon m
    local -r choice='x = r11 if #core_wide else r22 if #SMT_on else r33'
    mkdir -p m/sys/devices/system/cpu/smt
    echo 1 >m/sys/devices/system/cpu/smt/active
    codes 22 --sysroot m --define "$choice"
    codes 11 --sysroot m -a --define "$choice"
    codes 11 --sysroot m -C 0,8 --define "$choice"
    codes 22 --sysroot m -C 0,1 --define "$choice"
    echo 0 >m/sys/devices/system/cpu/smt/active
    codes 33 --sysroot m --define "$choice"
    codes '11 22 33' --sysroot m --define 'x = r11 if r22 > 0 else r33'
    codes 22 --sysroot m --define 'x = no_such_event if has_event(no_such_event) else r22'
    local fact
    for fact in '#num_packages - 2' '#num_dies - 2' '#num_cores - 8' '#num_cpus_online - 16' '#has_pmem' \
        '#target_cpu' 'source_count(uncore_cha@event\=1@) - 30' 'strcmp_cpuid_str("GenuineIntel-6-8F")'; do
        codes 11 --sysroot m --define "x = r22 if $fact else r11"
    done
}

@test "a formula may count the counters of its row" {
    need system
    count -a --define 'n = aggr_nr(cpu-clock) - #num_cpus_online' -e n true
    check 'value("n") == 0'
    count -a -A --define 'n = aggr_nr(cpu-clock)' -M n true
    metrics 'column(.value) | unique == [1]'
}

@test "a mistaken constant or comparison is explained" {
    refused "did you mean 'num_cpus'" --define 'a = #num_cpu'
    refused 'only comparisons are < and >' --define 'a = cs >= 1'
    refused 'A if CONDITION else B' --define 'a = cs if cs'
}

@test "an imported metric has its scale, unit and threshold, and sees others unscaled" {
    known_catalog
    count "${CATALOG[@]}" -M share,REST,seconds,faults work writes 50
    metrics 'row("share") | [.value, .unit, .threshold, .exceeds_threshold] == [25, "%", 30, false]' \
        'row("REST") | [.value, .exceeds_threshold] == [75, true]' \
        '(value("seconds") * 1e9 / .runs[0].elapsed_ns - 1 | fabs) < 0.01'
    count "${CATALOG[@]}" -e share --define 'twice = 2 * share' work writes 100
    check 'value("share") == 50 and value("twice") == 100'
}

@test "--metric-no-threshold keeps only the thresholds that cost no event" {
    known_catalog
    count "${CATALOG[@]}" -M rest work writes 50
    check 'value("page-faults") > 0'
    metrics 'row("rest").exceeds_threshold'
    count "${CATALOG[@]}" --metric-no-threshold -M rest,share work writes 100
    check 'column(.event) | index("page-faults") == null'
    metrics 'row("rest") | .value == 50 and (has("exceeds_threshold") | not)' 'row("share").exceeds_threshold'
}

@test "one faulty metric of a group leaves the others their values" {
    known_catalog
    count "${CATALOG[@]}" -M work,Mem,circle work writes 50
    metrics 'column(.event) == ["absent", "broken", "share", "writes", "circle"]' \
        'value("writes") == 50' 'row("broken").reason | mentions("imported formula is faulty: expected")' \
        'row("circle").reason | mentions("nest more than")' 'row("absent").status == "unsupported"'
}

@test "an import does not change what a built-in metric means" {
    known_catalog
    count "${CATALOG[@]}" -M cpus_utilized,imported::cpus_utilized true
    metrics 'row("cpus_utilized").formula | mentions("clock")' 'value("imported::cpus_utilized") == 7'
}

@test "a glob after -M matches metrics or groups, and never events" {
    local -r level1='tma_retiring tma_frontend_bound tma_backend_bound tma_bad_speculation'
    formulas "$level1" --pmu spr -M topdownl1
    formulas "$level1" --pmu spr -M 'topdown*1',tma_retiring
    formulas 'tma_fetch_latency tma_fetch_bandwidth' --pmu skx -M 'tma_fetch*'
    refused "no metric or group matches 'inst_retired\.\*'" --dry-run --pmu spr -M 'inst_retired.*'
    refused 'ctrlist --import' --dry-run --pmu spr -M TopdownL3
}

@test "Sapphire Rapids counts two levels in one group" {
    codes '400 10ad 8000 8100 8200 8300 8400 8500 8600 8700' --pmu spr --td-level 2
    check '[.opens[] | select(.type != 1).group] | unique | length == 1'
}

@test "imported levels go on below the built-in ones" {
    refused 'ends at level 2' --dry-run --pmu spr --td-level 3
    says 'ctrlist --import'
    catalog sapphirerapids <<'METRICS'
{"name": "tma_memory_bound", "formula": "r99", "parent": "tma_backend_bound", "level": 2}
{"name": "tma_near", "formula": "r11 / slots", "parent": "tma_memory_bound", "level": 3, "threshold": "r22 > 0"}
{"name": "tma_nearer", "formula": "tma_near * r33", "parent": "tma_near", "level": 4}
METRICS
    plan --pmu spr --td-level 4 true
    check '[.formulas[].event] | index(["memory_bound", "near", "nearer", "core_bound"]) != null' \
        'column(.config) | (["0x11", "0x22", "0x33"] - .) == [] and index("0x99") == null'
    codes 99 --pmu spr -M tma_memory_bound
    refused 'ends at level 4' --dry-run --pmu spr --td-level 5
}

@test "each kind of core of a hybrid CPU has its own tree" {
    plan --pmu adl --topdown true
    check '[.opens[] | select(.type != 1) | [.group, .pmu]] | unique | map(.[1]) == ["cpu_core", "cpu_atom"]'
    plan --pmu adl --topdown --cputype atom true
    check '[.opens[] | select(.type != 1).pmu] | unique == ["cpu_atom"]' \
        '[.formulas[].event] | sort == (["backend_bound", "bad_speculation", "frontend_bound", "retiring", "td_cycles"])'
}

@test "a CPU with no tree says so" {
    refused 'no top-down tree is known for this CPU, .*Sandy Bridge' --dry-run --pmu snb --topdown
}
