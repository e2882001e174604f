#!/usr/bin/env bats
# libctrstat on Arm's PMU driver.

load helpers

setup_file() {
    boot arm <<'GUEST'
record closed self reads
echo 1 >/proc/sys/kernel/perf_user_access
record open self reads
record sets self count instructions:u,cycles:u PAPI_TOT_INS:u
record full self count r8,r8,r8,r8,r8,r8,r8
record absent self count L1-dcache-load-misses
record denied as-user self count instructions
GUEST
}

# found FILTER...: as holds, for the lines of NAME VALUE that self prints.
found() {
    output=$(jq -Rn '[inputs / " " | {(.[0]): .[1] | tonumber}] | add' <<<"$output")
    holds "$@"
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
    [[ $stderr == *"a conflict: r8 wants any counter"* ]]
    recorded absent 1
    [[ $stderr == *"no such event"* ]]
    recorded denied 1
    [[ $stderr == *perf_event_paranoid* ]]
}
