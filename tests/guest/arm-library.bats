#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets variables.
# shellcheck disable=SC2016
# libctrstat on Arm's PMU driver.
# shellcheck disable=SC2154

load helpers

setup_file() {
    boot arm <<'GUEST'
record closed self reads
record doctor-closed ctrcheck doctor --json
record doctor-user as-user ctrcheck doctor --json
record overhead-closed ctrcheck overhead --json --trials 20
echo 1 >/proc/sys/kernel/perf_user_access
record doctor ctrcheck doctor --json
# A read that is preempted starts again, and so costs more.
record overhead self realtime ctrcheck overhead --json -e instructions
record overhead-regions ctrstat --regions -e instructions:u,cycles:u ctrcheck overhead --json -e instructions
record overhead-sweep ctrcheck overhead --json --trials 5 -e 'r8,r8,r8,r8,r8,{r8,r8}:uk,INST_*'
record open self reads
count regions --regions -e instructions,cycles -M ipc regions
count regions-turns --regions -e r8,r8,r8,r8,r8,r8,r8,r8 regions 5000000 1
count_team team
record sets self count instructions:u,cycles:u PAPI_TOT_INS:u
record full self count r8,r8,r8,r8,r8,r8,r8
record absent self count L1-dcache-load-misses
record denied as-user self count instructions
record checks ctrcheck --json million calibrated inherit domains multiplex faults watchpoint
record overflow ctrcheck --json overflow
record unmodelled ctrcheck --json fldcw rep branches flops
record checks-denied as-user ctrcheck --json million faults
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
record unthrottled self overflow instructions,cycles 1 100000
record unanswered self overflow cycles 0 12000 blocked
echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
echo 2000 >/proc/sys/kernel/perf_event_max_sample_rate
record throttled self overflow instructions,cycles 1 100000
GUEST
}

@test "counters are read from user space once the kernel allows it, and count the same" {
    recorded closed
    found '.default_in_user_space == 0' '[.["more_\(range(1; 7))"]] | unique == [3000000]'
    recorded open
    found '.default_in_user_space == 1 and .all_in_user_space == 1 and .syscall_in_user_space == 0' \
        '[.["more_\(range(1; 7))"]] | unique == [3000000]' \
        '[.["after_stop_\(range(1; 7))"]] | all(. > 0 and . < 5000)'
}

@test "two sets run together" {
    recorded sets
    found '.set0_status0 == 0 and .set1_status0 == 0' '.set1_value0 | within(1; 3000000)' \
        '.set0_value0 > .set1_value0'
}

@test "a failed add tells a conflict from a missing event and from a lack of privilege" {
    recorded full 1
    [[ $stderr == *"a conflict: r8 wants any of 6 counters"* ]]
    recorded absent 1
    [[ $stderr == *"no such event"* ]]
    recorded denied 1
    [[ $stderr == *perf_event_paranoid* ]]
}

@test "overhead: a read costs the same instructions every time, and fewer in user space" {
    recorded overhead
    # shellcheck disable=SC2016
    local -r cost='def cost($probe; $path): .costs[] | select(.probe == $probe and .path == $path);'
    holds '.costs | all(.n == 1000 and .min == .max and .stddev == 0 and .domain == ["user"])' \
        "$cost"'cost("read"; "user").mean | . > 20 and . <= 65' \
        "$cost"'cost("read"; "user").mean < cost("read"; "syscall").mean' \
        "$cost"'cost("read"; "user").mean - cost("nested-read"; "user").net | fabs <= 4' \
        "$cost"'cost("region"; "user").net | . > 0 and . < 15' \
        '.sets[0].reads | .syscall.ns > 10 * .user.ns' \
        '[.skipped[].probe] == ["cpuid", "rdtsc", "rdpmc", "rdtsc-rdpmc", "rdtsc-rdpmc-rdpmc"]'
    holds '.regions_counted == false'
    recorded overhead-regions
    holds .regions_counted "$cost"'cost("region"; "user").net > 100'
    recorded overhead-closed
    holds '[.costs[].path] | unique == ["syscall"]' \
        '.sets[0].reads.user | .ns == null and (.reason | contains("perf_user_access=1"))'
}

@test "overhead: a long list is swept set by set, and a group stays whole" {
    recorded overhead-sweep
    holds '[.sets[].events] == [["r8", "r8", "r8", "r8", "r8"], ["r8", "r8", "INST_RETIRED"]]' \
        '.costs | all(.status == "counted" and .n == 5)' \
        '[.costs[] | select(.set == 1 and .probe == "read" and .path == "syscall").min] |
            .[0] > 5 * .[2]' \
        '[.skipped[].event // empty] == ["INST_SPEC"]'
}

@test "doctor: counts the counters, and names the setting that is in the way" {
    recorded doctor
    holds '.findings | all(.verdict != "problem")' 'finding("counters").value == 7' \
        'finding("user-reads").verdict == "ok"' 'finding("hypervisor").summary == "QEMU"' \
        'finding("libpfm4").summary | contains("arm_n1")' 'finding("watchpoints").value == 4'
    recorded doctor-closed
    holds 'finding("user-reads").fix | contains("kernel.perf_user_access=1")'
    recorded doctor-user
    holds 'finding("paranoid") | .value == 3 and .verdict == "problem"' \
        '[finding("counters", "user-mode").fix] | all(contains("perf_event_paranoid=2"))' \
        'finding("whole-cpus").fix | contains("perf_event_paranoid=0")'
}

@test "ctrcheck passes what the emulator counts, and skips no line of it" {
    recorded checks
    holds '[.checks[].lines[].verdict] | unique == ["pass"]' \
        '[.checks[].lines | length] == [1, 11, 4, 13, 2, 2, 2]' \
        '.checks[0] | [.lowest, .highest, .runs] == [1000000, 1000000, 100]' \
        '[.checks[1].lines[].measured] == [pow(2; range(20; 31))]' \
        '[.checks[2].lines[].measured] | (.[:3] | all(within(0.01; 10000000))) and (.[3] | fabs) < 1000' \
        '.checks[4].lines | all(.runs == 12 and .highest < 1.01 * .lowest)'
}

@test "ctrcheck fails an event that opens and reads 0, and skips what is absent or denied" {
    recorded unmodelled 1
    holds '[.checks[].verdict] == ["skip", "skip", "skip", "fail"]' \
        '.checks[3] | [.label, .expected, .measured] == ["PAPI_FP_INS", 600000, 0]'
    recorded checks-denied 77
    holds '.checks | all(.reason | test("perf_event_paranoid"))'
}

@test "regions are exact with no system call, and estimates say so" {
    local -r of='def of($name): [.counts[] | select(.scope.region == $name)];'
    recorded regions
    holds '.counts | all(.status == "counted")' \
        "$of"'of("long")[0].per_call.min - of("loop")[0].per_call.min | within(1; 3000000)' \
        "$of"'of("empty")[0] | .calls == 3000 and .per_call.min < 1000' \
        "$of"'of("long")[0] | .enabled_ns as $time | .value | within(2; $time)' \
        '.metrics[] | select(.scope.region == "long" and .per_call) | .per_call.mean | within(1; 1)'
    recorded regions-turns
    holds "$of"'of("long") | length == 8 and all(.status == "scaled" and (.value | within(5; 45000000)))' \
        '.counts[0] | lacks_value("not-counted")'
}

@test "each period of instructions has its interrupt, and all three timers fire" {
    recorded overflow
    holds '[.checks[0].lines[].verdict] == ["pass", "pass", "pass", "pass"]' \
        '.checks[0].lines[0] | [.expected, .measured, .reason] == [10, 10, null]'
}

@test "counts are partial once the kernel has paused an overflowing counter, until a reset" {
    recorded unthrottled
    found '.set0_status0 == 0 and .set0_status1 == 0' '.set0_value1 | within(2; 60000000)'
    recorded throttled
    found '.set0_value1 < 30000000 and .set0_status1 == 2' '.set1_status1 == 0 and .set1_value1 > 0'
    recorded unanswered
    found '.set0_value0 >= 60000000 and .set0_status0 == 2' '.set1_status0 == 0'
}

@test "a region of the whole process has every thread's instructions" {
    team_is_whole team
}
