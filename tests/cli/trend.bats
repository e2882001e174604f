#!/usr/bin/env bats
# ctrreport trend. tests/unit/steps.c tests how steps are told from noise.
# shellcheck disable=SC2016

load helper

# history COUNT FILTER: writes that many copies of a real report, each with 1,000,000 page faults and
# 1 s elapsed. The jq filter then changes them, and has the index as $i.
history() {
    [[ -e seed.json ]] || ctrstat --quiet -e page-faults --save seed.json true
    jq -c --argjson count "$1" 'range($count) as $i | .labels = {commit: "c\($i)", os: "same"} |
        del(.runs[].counts) | .runs[0] += {elapsed_ns: 1e9, counts: []} |
        .counts[0] += {event: "page-faults", value: 1e6} | '"$2" seed.json >history.json
}

trend() {
    exits 0 ctrreport trend --json -o report.json "${@:-history.json}"
    keep report.json
}

narrow() {
    LC_ALL=C.UTF-8 never_says '^.{81}' out
}

STEPS='[.changes[] | [.event, .report, .percent]]'
FAULTS='(.series[] | select(.event == "page-faults"))'

@test "known counts step at the exact report, which is named by its labels or its file" {
    local -r event=$(watchpoint)
    local i
    for i in 0 1 2 3 4; do
        WRITES=$((i < 3 ? 1000 : 1001)) ctrstat --quiet -e "$event" --save "$i.json" \
            --label "commit=c$i" -- sh -c 'exec work writes $WRITES'
    done
    trend ./?.json
    check '[.changes[] | select(.event != "duration_time") | [.report, .name, .before, .after]] ==
        [[3, "commit=c3", 1000, 1001]]' '.series[1].values == [1000, 1000, 1000, 1001, 1001]'
    jq 'del(.labels.commit)' 3.json >new.json
    exits 0 ctrreport trend 2.json new.json
    says 'new.json: mem:.* \+0.10%, from 1,000 to 1,001' out
}

@test "every format shows a step, and keeps a label as text" {
    history 12 '.counts[0].value += (if $i >= 8 then 30000 else 0 end) |
        .labels.commit |= if $i == 8 then "<b>|@x,\u001b" else . end'
    trend
    check "$STEPS"' == [["page-faults", 8, 3]]' '.reports[1].file == "history.json#2"'
    exits 0 ctrreport trend history.json
    says 'page-faults +(▁){8}(█){4} +1,000,000 +1,030,000 +1$' out
    says 'commit=<b>\|@x,\\x1b: page-faults \+3.00%, from 1,000,000 to 1,030,000' out
    never_says 'os=same' out
    exits 0 ctrreport trend --format markdown history.json
    grep -qF -- '- commit=\<b\>\|@&#8203;x,\\x1b: page-faults +3.00%' out
    exits 0 ctrreport trend --format html history.json
    says '<text[^>]*>(commit=)?&#60;b&#62;.* \+3.00%</text>' out
    never_says '=<b>' out
    exits 0 ctrreport trend --csv history.json
    grep -qxF '8,"commit=<b>|@x,\x1b",history.json#9,page-faults,,1030000,,counted,30000,0' out
}

@test "the elapsed time and a metric step too, and a step from 0 has no percentage" {
    history 6 'if $i < 3 then .counts[0].value = 0 else .runs[0].elapsed_ns = 5e9 end'
    trend --define 'more=page\-faults + 1000000' history.json
    check "$STEPS"' == [["duration_time", 3, 400], ["page-faults", 3, null], ["more", 3, 100]]'
}

@test "unlike reports break the line and say why, and no step is claimed across it" {
    local change
    for change in '.machine.cpu = "other"#CPUs differ' '.machine.host = "other"#hosts differ' \
        '.command = ["other"]#programs differ' '.no_inherit = true#without their children' \
        '.counts[0].domain = ["kernel"]#kernel' \
        '.simulator = {name: "callgrind", version: "3", caches: "x"}#simulated'; do
        history 8 "if \$i >= 4 then ${change%#*} | .counts[0].value *= \$i - \$i % 2 else . end"
        trend
        check "$STEPS"' == [["page-faults", 6, 50]]' \
            "[.breaks[] | [.report, (.reason | mentions(\"${change#*#}\"))]] == [[4, true]]"
    done
    exits 0 ctrreport trend history.json
    says '(▁){4}¦' out
    says 'commit=c4: one is simulated' out
}

@test "a new host or build directory for each report breaks nothing" {
    history 8 '.machine.host = "runner\($i)" | .command = ["build\($i)/app"] |
        .counts[0].value *= (if $i < 5 then 1 else 2 end)'
    trend
    check "$STEPS"' == [["page-faults", 5, 100]]' '.breaks == []' '.warnings[0] | mentions("pool")'
}

@test "other arguments break no line, and are named in a warning" {
    history 8 'if $i >= 5 then .command += ["-v"] | .counts[0].value *= 2 else . end'
    trend
    check "$STEPS"' == [["page-faults", 5, 100]]' '.breaks == []' \
        '.warnings == [.warnings[] | select(mentions("arguments or variables change at commit=c5, "))]' \
        '.warnings | length == 1'
}

@test "what was not measured is a gap, and a step is found across it" {
    history 9 'if $i == 1 then .counts = []
        elif $i == 2 then .counts[0] += {status: "partial", reason: "short", value: 5}
        elif $i == 3 then .counts[0] += {status: "not-counted", reason: "never", value: null}
        elif $i == 5 or $i == 6 then .runs[0].exit.code = 1 | .counts[0].value = 7
        elif $i > 6 then .counts[0].value = 2e6 else . end'
    trend
    check "$FAULTS.values == [1e6, null, null, null, 1e6, null, null, 2e6, 2e6]" \
        '[.changes[] | [.since, .report]] == [[4, 7]]' '.outliers == []'
    exits 0 ctrreport trend history.json
    says '▁···▁··██' out
    says 'partial: short' out
    says 'commit=c5: a run failed, and so on up to commit=c6' out
}

@test "a change that fits in the unseen part of a scaled count is no step" {
    history 9 '.counts[0] += {status: "scaled", reason: "shared", enabled_ns: 100, running_ns: 90,
        value: ([1e6, 1.1e6, 2.2e6][$i / 3 | floor])}'
    trend
    check "$STEPS"' == [["page-faults", 6, 100]]' "$FAULTS.doubts[0] == 1e5"
    exits 0 ctrreport trend history.json
    says '~1,000,000 +~2,200,000' out
}

@test "regions have lines of their own, and long names and histories fit 80 columns" {
    history 200 '.counts += [.counts[0] + {scope: {region: ("解" * 60)}, value: 1e15},
        .counts[0] + {scope: {region: "solve"}, value: (if $i < 150 then 5000 else 4000 end)}] |
        .labels.commit *= 30'
    trend
    check '[.changes[] | [.scope, .report, .percent]] == [[{region: "solve"}, 150, -20]]'
    exits 0 ctrreport trend history.json
    says 'solve page-faults +(█)+(▁)+ ' out
    narrow
}

@test "repeats, merged jobs, and the reports of version 1 are read" {
    local -r samples=$SOURCE/tests/cli/samples
    trend "$samples"/report-v1-repeats.json{,} "$samples/report-v1-intervals.json"
    check '.changes == []' '.series[0].values | length == 3 and all(. > 0)'
    history 2 '.launch = {rank: $i, size: 2} | .runs[0].elapsed_ns *= $i + 1'
    ctrreport merge --json -o job.json history.json
    trend job.json job.json
    check '[.series[].values] == [[2e9, 2e9], [2e6, 2e6]]'
}

@test "two reports of a noisy event show a step only with repeats, also those of a job's ranks" {
    ctrstat --quiet -r 3 -e task-clock --save seed.json true
    history 2 '.counts[0] += {event: "task-clock", value: ([1e6, 2e6][$i])} |
        .counts[0].stats += {mean: .counts[0].value, stddev: 1000} | .runs[].counts = []'
    trend
    check '[.changes[] | select(.event == "task-clock") | .percent] == [100]'
    split -l 1 history.json part
    for part in parta?; do
        ctrreport merge --json "$part"
    done >jobs.json
    trend jobs.json
    check "$STEPS"' == [["task-clock", 1, 100]]'
    jq 'del(.counts[0].stats)' history.json >single.json
    trend single.json
    check '[.changes[] | select(.event == "task-clock")] == []'
}

@test "a file that can't be read, or a format that can't hold a trend, is refused" {
    history 2 .
    echo '{"format": ' >cut.json
    exits 2 ctrreport trend history.json cut.json
    says 'cut.json'
    [[ ! -s out ]]
    exits 2 ctrreport trend history.json absent.json
    says 'absent.json.*no such file'
    exits 2 ctrreport trend "$SOURCE/tests/cli/samples/comparison-v1.json"
    says 'is a comparison'
    exits 2 ctrreport trend --format prometheus history.json
    says "can't be written as prometheus; use table"
    exits 2 ctrreport trend
    says 'oldest to the newest'
}

@test "the guide's commands find the commit that touches more pages" {
    local i
    sed -n 's/^    //p' "$SOURCE/docs/history.md" >guide
    for i in {1..12}; do
        printf '#!/bin/sh\nexec work pages %d\n' $((i < 7 ? 200 : 2000)) >app
        chmod +x app
        COMMIT=c$i exits 0 sh -ec "$(head -n 1 guide)"
    done
    exits 0 sh -ec "$(tail -n +2 guide)"
    says 'commit=c7: page-faults.* \+[0-9]{3}' out
    says 'commit=c7: page-faults' comment.md
    says 'commit=c7: page-faults' trend.html
}
