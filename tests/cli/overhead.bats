#!/usr/bin/env bats
# ctrcheck overhead. The guests have the tests that need a PMU.
# shellcheck disable=SC2016

load helper

# overhead [STATUS] ARG...: leaves the JSON in report.json.
overhead() {
    local expected=0
    [[ ${1-} != [0-9]* ]] || { expected=$1 && shift; }
    exits "$expected" "${via[@]}" ctrcheck overhead --json "$@"
    cp out report.json
    keep report.json
}

@test "by default each probe runs 1,000 times, or is skipped with a reason" {
    need user
    overhead
    check '.trials == 1000 and .cutoff == 0.05 and .regions_counted == false' \
        '.costs | length > 0 and all(.n > 0 and .n <= 1000 and .mean >= 0.05)' \
        '.costs | all(.min <= .median and .median <= .max and .min <= .mean and .mean <= .max)' \
        '["read", "nested-read", "region", "rdtsc", "rdtsc-rdpmc", "rdtsc-rdpmc-rdpmc"] -
            [(.costs[], .skipped[]).probe] == []' \
        '.sets[0].reads.syscall.ns > 0'
    exits 0 ctrcheck overhead
    says '^  nested read +(user|syscall) ' out
    says 'region was idle' out
    never_says '^.{81}' out
}

@test "x86 without a PMU: cpuid and rdtsc are measured, and rdpmc is skipped" {
    need no-pmu
    [[ $(uname -m) == x86_64 ]] || skip "needs x86"
    overhead --trials 5
    check '[.costs[].probe] ==
        ["read", "nested-read", "region", "cpuid-0", "cpuid-1", "cpuid-2", "cpuid-3", "rdtsc"]' \
        '[.skipped[].probe] == ["rdpmc", "rdtsc-rdpmc", "rdtsc-rdpmc-rdpmc"]' \
        '.sets[0].reads.user | .ns == null and (.reason | mentions("no hardware PMU"))'
}

@test "a read is exactly one system call, and a nested one a second" {
    with_tracefs
    overhead --trials 50 --cutoff 0 -e 'syscalls:sys_enter_rea[d]'
    check '[.costs[] | select(.probe | test("read|region")) | [.probe, .min, .mean, .max, .stddev, .net]] ==
        [["read", 1, 1, 1, 0, 0], ["nested-read", 2, 2, 2, 0, 1], ["region", 1, 1, 1, 0, 0]]'
    overhead --trials 50 --cutoff 2 -e syscalls:sys_enter_read
    check '[.costs[].probe] == ["nested-read"] and .hidden >= 2'
}

@test "under ctrstat --regions the region is counted, and costs two more reads" {
    with_tracefs
    count --regions -e page-faults ctrcheck overhead --json --trials 50 -e syscalls:sys_enter_read
    check '[.counts[] | select(.scope.region == "ctrcheck-overhead").calls >= 50] == [true]'
    cp out report.json
    check '.regions_counted' '.costs[] | select(.probe == "region") | .median == 3 and .net == 2'
}

@test "the cutoff hides what measuring does not cause, and says so" {
    need user
    overhead --trials 1 -e major-faults --cutoff 0
    check '.hidden == 0' '.costs | all(.domain == ["user"] and .n == 1 and .stddev == null)'
    exits 0 ctrcheck overhead -e major-faults
    says '^Hidden: [0-9]+ means under 0.05' out
    never_says 'two reads' out
}

@test "a list that does not fit is swept set by set, in order" {
    need watchpoints
    overhead --trials 2 -e "$(repeated 20 page-faults)" -e ' Minor-Faults, {task-clock,major-faults}, m*-faults'
    check '[.sets[].events | length] == [16, 9]' \
        '.sets[1].events[4:] == ["Minor-Faults", "task-clock", "major-faults", "minor-faults", "major-faults"]'
    overhead --trials 2 --cutoff 0 -e "$(seq 4096 8 4224 | xargs printf 'mem:%#x/8:w\n' | paste -sd,)"
    check '.sets | length > 1' '[.sets[].events[]] | length == 17' '[.skipped[].event // empty] == []' \
        '.costs | all(.status == "counted" and .max == 0)'
}

@test "an event that can't be counted is named, and with none left the status is 77" {
    need no-pmu
    overhead --trials 2 -e cycles,task-clock
    check '[.sets[].events] == [["task-clock"]]' \
        '.skipped[] | select(.event == "cycles").reason | mentions("no hardware PMU")'
    via=(refuse EPERM)
    overhead 77
    check '.costs == [] and .sets == []' '[.skipped[] | select(.event).reason | mentions("seccomp")] == [true, true]'
}

@test "mistakes are refused before anything is measured" {
    exits 2 ctrcheck overhead -e task-clock,page-fault
    says "\^ did you mean 'page-faults'"
    [[ ! -s out ]]
    exits 2 ctrcheck overhead -e 'nothing-like-it*'
    says 'unknown event'
    exits 2 ctrcheck overhead -e ''
    says empty
    exits 2 ctrcheck overhead --trials 0
    says 'from 1 to 1000000'
    exits 2 ctrcheck overhead --cutoff -1
    says 'needs a number'
}
