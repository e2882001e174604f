#!/usr/bin/env bats
# The LIMITS of ctrstat(1): each holds what it says, and one more is refused within 256 MB.

load helper

@test "events" {
    cap_memory
    table --dry-run -e "$(repeated 16384 cs)" true
    same "$(grep -c '^group' out)" 16384
    refused 'more than 16384 events' -e "$(repeated 16385 cs)"
    refused 'more than 16384 events' --dry-run --pmu skx -e "$(repeated 16383 cs)" -M ipc
}

@test "CPU numbers" {
    cap_memory
    mkdir -p root/sys/devices/system/cpu
    echo 0-8191 >root/sys/devices/system/cpu/online
    plan --sysroot root -C 8191 -e cs
    check 'column(.cpu) == [8191]'
    for list in 8192 0-4294967296 0-99999999999999999999999; do
        refused 'CPU 8192 .*does not exist' --dry-run --sysroot root -C $list -e cs
    done
    refused 'more than 4194304 counters' --dry-run --sysroot root -a -e "$(repeated 16384 cs)"
}

@test "formulas" {
    cap_memory
    nested=$(printf '(%.0s' {1..63})7$(printf ')%.0s' {1..63})
    count --define "a=$nested" true
    check 'value("a") == 7'
    refused 'nests at most 64' --define "a=($nested)"
    refused 'nests at most 64' --define "a=$(printf -- '-%.0s' {1..100000})1"
    long=-$(repeated 1024 1 | tr , +)
    count --define "a=$long" true
    check 'value("a") == 1022'
    refused 'at most 2048' --define "a=-$long"
}

@test "definitions that double at each step share their parts, but may not grow too long or deep" {
    cap_memory
    doubling=(--define a0=faults)
    for n in {1..60}; do
        doubling+=(--define "a$n=a$((n - 1))+a$((n - 1))")
    done
    count "${doubling[@]}" --define 'ratio=a60/faults' -e ratio true
    check 'value("ratio") == pow(2; 60)'
    refused 'more than 2048 steps' --define "a=$(seq -s '*faults+' 400)" \
        --define "b=$(seq -s '*cs+' 401 800)" --define 'c=a+b' -e c
    seq 4000 | awk '{ print "EVENT,a" $1 ",NOT_DERIVED,a" $1 + 1 }' >chain
    refused 'nest more than 64 deep' --events-file chain -e a1
}

@test "an events file" {
    cap_memory
    seq 5000 | sed 's/.*/EVENT,a&,NOT_DERIVED,faults/' >many
    plan --events-file many -e a5000 true
    check 'column(.event) == ["a5000"]'
    echo EVENT,more,NOT_DERIVED,faults >>many
    refused 'more than 5000 definitions' --events-file many
    refused 'limit of 4 MiB' --events-file <(yes '# no end' 3>&-)
}

@test "a catalog" {
    cap_memory
    truncate -s $((64 * 2 ** 20 + 1)) catalog
    exits 2 "${via[@]}" ctrlist --catalog catalog
    says 'limit of 64 MiB'
}

@test "another program's JSON is refused, even if it has no end" {
    cap_memory
    for opening in '[' '{"traceEvents": [' '{"runs": [' '{"intervals": [' '{"counts": [' '{"command": [' \
        '{"format": "other", "reports": ['; do
        exits 2 "${via[@]}" ctrreport show <(exec 3>&- && echo "$opening" && yes '{},')
        says 'not a ctrstat report'
    done
}

@test "a report of 10,000 tasks, with its keys sorted, is shown within 24 MB" {
    cap_memory 24000000
    jq -S '.counts |= [.[0] | .serial = range(1; 10001) | .scope.pid = .serial] | .metrics = [] |
        .runs[0].counts = .counts' --indent 7 "$SOURCE/tests/fuzz/corpus/reports/good-tree" >tasks.json
    exits 0 "${via[@]}" ctrreport show --csv tasks.json
    same "$(wc -l <out)" 10001
}

@test "a report with a value that has no end is refused when memory runs out" {
    cap_memory
    ((${#via[@]})) || skip "needs a limit on memory"
    exits 2 "${via[@]}" ctrreport show <(exec 3>&- && echo '{"format": "ctrstat", "command": [' && yes '{},')
    says 'needs more memory'
}
