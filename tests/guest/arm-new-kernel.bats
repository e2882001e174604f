#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Quoted filters are jq's, and helpers.bash sets variables.
# The arm guest under the kernel of Debian testing, which records a task's counts at its exit but
# may drop the time that its counters last spent waiting. exact-forks runs 31,000,000 user instructions.

load helpers

setup_file() {
    boot arm --kernel testing <<'GUEST'
copies() { yes "$2" | head -n "$1" | paste -s -d ,; }
six=$(copies 6 instructions:u)
eight=$(copies 8 instructions:u)

# attach NAME EVENTS: counts a shell that runs exact-forks once the counters are on.
attach() {
    sh -c 'read -r _ <gate; exact-forks; exit' &
    count "$1" -p $! -e "$2" sh -c 'echo >gate; while [ -e /proc/$0/exe ]; do sleep 0.01; done' $!
}

echo 2 >/proc/sys/kernel/perf_event_paranoid
via=as-user
count brood --strict --per-process -e instructions:u exact-brood
count shared -e "$eight" exact-forks
count shared-beside-clock -e "$eight,task-clock" exact-forks
count shared-by-process --per-process -e "$eight" exact-forks
count fits --strict -e "$six" exact-forks
count fits-intervals -I 1 -e "$six,page-faults" exact-forks
via=
mkfifo gate
attach shared-attached "$eight"
attach fits-attached "$six"
record shared-library self inherit "$eight" exact-forks
record fits-library self inherit "$six" exact-forks
via="ctrstat -o /dev/null -a -e $(copies 6 instructions:D)"
count starved -e instructions:u exact-forks
echo 2000 >/proc/sys/kernel/perf_event_max_sample_rate
record throttled self overflow instructions,cycles 1 100000
GUEST
}

@test "2,000 children each have their exact instructions, without privilege" {
    recorded brood
    holds '[.counts[] | select(.parent == 1).value] == [range(1; 2001) | 2 * . + 5]' \
        'all(.counts[]; .status == "counted")' '([.counts[].value] | add) == .total.counts[0].value'
}

@test "counters that took turns in children are scaled to the children's whole time" {
    for name in shared shared-beside-clock shared-by-process shared-attached; do
        recorded $name
        holds '(.total // .).counts[:8] | (map(.enabled_ns) | min as $least | max | within(2; $least))
            and any(.status == "scaled") and all(.value | within(10; 31000000))
            and all(.status == "scaled" or .raw >= 31000000)'
    done
}

@test "counters that fit stay counted beside their timekeeper" {
    for name in fits fits-intervals; do
        recorded $name
        holds 'all(.counts[:6][]; .value == 31000000)' \
            'all(.counts[], .intervals[]?.counts[]; .status == "counted")'
    done
    recorded fits-attached
    holds 'all(.counts[]; .status == "counted" and (.value | within(1; 31000000)))'
}

@test "an inheriting set of the library is scaled likewise, and only if it took turns" {
    for name in shared fits; do
        recorded $name-library
        awk '/_value/ { seen++; if ($2 < 28e6 || $2 > 34e6) bad = 1 } END { exit bad || seen < 6 }' <<<"$output"
    done
    [[ $(grep -c '_status[0-9] 0$' <<<"$output") == 6 ]]
}

@test "a lone event that another program keeps off the counters is not a count of 0" {
    recorded starved
    holds '.counts[0] | lacks_value("not-counted")'
}

@test "a pause of an overflowing counter makes its whole group partial" {
    recorded throttled
    found '.set0_value0 < 30000000 and .set0_status0 == 2 and .set0_status1 == 2' '.set1_status0 == 0'
}
