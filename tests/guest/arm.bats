#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helpers.bash sets variables, and jq has its own.
# Hardware counts from the kernel's armv8_pmuv3 driver. exact-loop runs 10,000,000 user instructions
# and exact-long 500,000,000; exact-forks runs 1,000,000, and 10,000,000 in each of three children.

load helpers

setup_file() {
    boot arm <<'GUEST'
copies() { yes "$2" | head -n "$1" | paste -s -d ,; }

count exact -e PAPI_TOT_INS:u exact-loop
record table ctrstat -e PAPI_TOT_INS:u exact-loop
record perf perf stat -x , -e instructions:u exact-loop
record perf-forks perf stat -x , -e instructions:u exact-forks
count forks -e PAPI_TOT_INS:u exact-forks
count waited -e user_time sh -c 'for i in 1 2 3 4 5 6; do env true; done'
count discarded -e user_time sh -c 'careless nocldwait work pages 1000; exit'
count first-task -i -e PAPI_TOT_INS:u exact-forks
count cycles --strict -e PAPI_TOT_CYC exact-loop
count libpfm4 -e INST_RETIRED:u,arm_n1::INST_RETIRED:u,inst_retired:u exact-loop
count spellings -e instructions:u,r8:u,armv8_pmuv3/event=0x8/u,armv8_pmuv3/inst_retired/u exact-loop
count default exact-loop
count cpu0 -a -C 0 -e instructions:u,cycles exact-loop
count domains -e '{instructions:u,instructions:k,instructions}' exact-loop
count all-user --all-user -e instructions exact-loop
count kernel-domain --domain kernel -e instructions,instructions:k,instructions:u exact-loop
count group -e '{instructions,cycles}:u' exact-loop
count multiplexed -e "$(copies 12 instructions:u)" exact-long
count strict-multiplexed --strict -e "$(copies 12 instructions:u)" exact-forks
count multiplexed-forks -e "$(copies 8 instructions:u)" exact-forks
shared="cycles,instructions,$(copies 8 instructions:u)"
record as-perf-x ctrstat -x , -e "$shared" exact-long
record as-perf-j ctrstat -j -e "$shared" exact-long
record as-perf-table /usr/libexec/ctrstat/perf stat -e "$shared" exact-long
count group-of-7 -e "{$(copies 7 instructions:u)},page-faults" exact-loop
count group-of-9 -e "{$(copies 9 instructions:u)},page-faults" exact-loop
count other-cpu -e arm_ac57::INST_RETIRED,instructions:u exact-loop
count unmodelled -e branch-misses,instructions:u exact-loop
cp "$(which exact-loop)" hidden
chown 65534 hidden
chmod u+s hidden
count setuid -e instructions:u ./hidden

# With a second CPU, QEMU would add some of the waiting shell's instructions to the count.
mkfifo gate
sh -c 'read -r _ <gate; exact-forks; exit' &
count attached -p $! -e instructions:u sh -c 'echo >gate; while [ -e /proc/$0/exe ]; do :; done' $!

count no-tracefs -e sched:sched_process_fork,instructions:u exact-forks
record mounts cat /proc/mounts
mount -t tracefs tracefs /sys/kernel/tracing
count tracefs -e sched:sched_process_fork exact-forks
count calls-by-process --per-process -e syscalls:sys_enter_getppid \
    sh -c 'work getppid 300; work getppid 20 2 2; true'

via=as-user
echo 2 >/proc/sys/kernel/perf_event_paranoid
count paranoid-2 -e instructions,PAPI_TOT_INS:u,instructions:k exact-loop
# With instructions alone, QEMU delivers only a third of the samples.
count forks-by-process --per-process -e '{instructions,cycles}:u' exact-forks
count few-samples --per-process -e instructions:u exact-forks
sample_functions functions as-user
count brood --per-process -e instructions:u exact-brood
count paranoid-2-cpu -a -e instructions exact-loop
echo 3 >/proc/sys/kernel/perf_event_paranoid
count paranoid-3 -e instructions:u,page-faults sh -c 'exit 7'
count paranoid-3-strict --strict -e instructions:u touch ran
record ran test -e ran
record paranoid cat /proc/sys/kernel/perf_event_paranoid
GUEST

    boot arm --icount 2 --cpu max <<'GUEST'
count slow-clock -e '{PAPI_TOT_CYC:u,PAPI_TOT_INS:u},cycles:u,instructions:u' exact-loop
count new-cpu -e instructions:u,r8:u,armv8_pmuv3/inst_retired/u,PAPI_TOT_INS:u exact-loop
count new-cpu-vendor -e L1D_CACHE_REFILL_RD exact-loop
record new-cpu-unknown ctrstat -e EVENT_OF_THE_FUTURE exact-loop
GUEST

    boot arm --smp 2 <<'GUEST'
count per-cpu -a -A -e instructions:u taskset 2 exact-loop
count cpu1 -C 1 -A -e instructions:u taskset 2 exact-loop

# Runs exact-loop on CPU 1 in a/deep, and exact-forks on CPU 0 in b.
cat >jobs <<'END'
taskset 2 sh -c 'echo $$ >/cg/a/deep/cgroup.procs; exec exact-loop'
taskset 1 sh -c 'echo $$ >/cg/b/cgroup.procs; exec exact-forks'
END
mkdir /cg
count no-cgroups -e cs -G a true
mount -t cgroup2 none /cg
mkdir -p /cg/a/deep /cg/b /cg/idle
count v2-bare -e instructions:u -G a true
echo +pids >/cg/cgroup.subtree_control
count v2 -e instructions:u --for-each-cgroup a,b,idle sh jobs
count cgroup-frequency -e cycles,cpu-clock --for-each-cgroup a,b sh jobs
count cgroup-no-clock -e cycles -G a sh jobs
count cgroup-order -e instructions:u,instructions:u -G b,a/deep sh jobs
count cgroup-cpus -a -A -e instructions:u --for-each-cgroup '^[ab]$' sh jobs
count cgroup-socket -C 1 --per-socket -e instructions:u --for-each-cgroup a,b sh jobs
count cgroup-intervals -I 10 -e instructions:u,page-faults -G b sh jobs

# The controller can move to v1 only once the kernel has let go of v2's cgroups.
rmdir /cg/a/deep /cg/a /cg/b /cg/idle
mkdir /v2
mount --move /cg /v2
until mount -t cgroup -o perf_event none /cg 2>/dev/null; do sleep 0.1; done
mkdir -p /cg/a/deep /cg/b /cg/idle
count v1 -e instructions:u --for-each-cgroup a,b,idle sh jobs
GUEST
}

# Of rows in $output that are [event, value, percent running, ratio, its unit].
scaled_with_ratios() {
    holds 'length == 10 and all((.[1] | within(2; 500000000)) and .[2] > 30 and .[2] < 100)' \
        '.[:2] | map([.[0], .[4]]) == [["cycles", "GHz"], ["instructions", "insn per cycle"]] and
            all(.[3] | within(2; 1))'
}

@test "perf confirms the workloads' instruction counts" {
    recorded perf
    [[ $stderr == 10000000,,instructions:u,* ]]
    recorded perf-forks
    [[ $stderr == 31000000,,instructions:u,* ]]
}

@test "user_time is counted for children that were waited for, and partial for others" {
    recorded waited
    holds '.counts[0].status == "counted"'
    recorded discarded
    holds '.counts[0].status == "partial"'
}

@test "PAPI_TOT_INS:u reads exactly the instructions of a loop" {
    recorded exact
    holds 'counted("PAPI_TOT_INS:u") == 10000000' '.counts | length == 1' \
        '.counts[0] | .domain == ["user"] and .raw == .value and .running_ns == .enabled_ns'
}

@test "the table prints that count" {
    recorded table
    grep -E '(^| )10,000,000 .*PAPI_TOT_INS:u' <<<"$stderr"
}

@test "forked children add up exactly" {
    recorded forks
    holds 'counted("PAPI_TOT_INS:u") == 31000000'
}

@test "a tracepoint is split by process exactly, whether or not the kernel records counts at exit" {
    recorded calls-by-process
    holds '[.counts[] | select(.scope.comm == "work").value] == [300, 40, 40]' \
        'all(.counts[]; .status == "counted")'
}

@test "instructions by process are exact, or estimates from about ten samples, and add up" {
    recorded forks-by-process
    holds '[.counts[] | select(.event | startswith("instr")).value] | add == 31000000' \
        '.total.counts[0].value == 31000000' \
        '[.counts[] | select(.parent == 1 and (.event | startswith("instr")))] | length == 3 and all(
            if .status == "counted" then .value == 10000000
            else .status == "scaled" and (.value | within(35; 10000000)) end)'
}

@test "rows that lack samples are lower bounds, and not estimates" {
    recorded few-samples
    holds '([.counts[].value] | add) == 31000000' \
        '[.counts[] | select(.parent == 1)] | length == 3 and all(
            if .status == "partial" then .value < 10000000 and (.reason | test("fewer samples"))
            else .value | within(35; 10000000) end)'
}

@test "counters that took turns in children are scaled to the children's whole time" {
    recorded multiplexed-forks
    holds 'any(.counts[]; .status == "scaled")' 'all(.counts[]; .value | within(10; 31000000))' \
        '[.counts[].enabled_ns] | min as $least | max | within(2; $least)'
}

@test "perf's formats give a scaled row its estimate, its share of the time and its ratio" {
    recorded as-perf-x
    output=$(jq -R 'split(",") | [.[2], (.[0, 4] | tonumber), (.[5] | tonumber? // 0), .[6]]' <<<"$stderr" | jq -s .)
    scaled_with_ratios
    recorded as-perf-j
    output=$(jq -s 'map([.event, (."counter-value" | tonumber), ."pcnt-running", ."metric-value",
        ."metric-unit"])' <<<"$stderr")
    scaled_with_ratios
    recorded as-perf-table
    grep -E '^ +(49|50)[0-9]{7} +cycles +# +[01]\.[0-9]{3} GHz +\([0-9]{2}\.[0-9]{2}%\)$' <<<"$stderr"
    grep -E '^ +(49|50)[0-9]{7} +instructions +# +[01]\.[0-9]+ +insn per cycle +\([0-9.]{5}%\)$' <<<"$stderr"
}

@test "a cgroup's frequency is its cycles over its clock, and needs one" {
    recorded cgroup-frequency
    holds '. as $report | [.metrics[] | select(.name == "frequency")] | length == 2 and all(
        . as $ratio | [$report.counts[] | select(.scope == $ratio.scope).value] as [$cycles, $ns] |
        .value | within(0.0001; $cycles / $ns))'
    recorded cgroup-no-clock
    holds 'counted("cycles") > 10000000' '.metrics == []'
}

@test "2,000 short children have their exact instructions, or none where there are only samples" {
    recorded brood
    holds '([.counts[].value] | add) == .total.counts[0].value' \
        '[.counts[] | select(.parent == 1).value] |
            . == [range(1; 2001) | 2 * . + 5] or . == [range(2000) | null]'
}

@test "-i leaves the children out exactly" {
    recorded first-task
    holds 'counted("PAPI_TOT_INS:u") == 1000000'
}

@test "PAPI_TOT_CYC is a hardware count, with no stand-in" {
    recorded cycles
    holds 'counted("PAPI_TOT_CYC") | . > 10000000 and . < 12000000' '.counts | length == 1'
}

@test "cycles and instructions are not swapped: at four cycles an instruction they differ" {
    recorded slow-clock
    holds 'counted("PAPI_TOT_INS:u") == 10000000' 'counted("instructions:u") == 10000000' \
        'counted("PAPI_TOT_CYC:u") | within(0.01; 40000000)' \
        'counted("cycles:u") | within(0.01; 40000000)'
}

@test "libpfm4's names count, bare, with their PMU and in lower case" {
    recorded libpfm4
    holds '[counted("INST_RETIRED:u", "arm_n1::INST_RETIRED:u", "inst_retired:u")]
        == [10000000, 10000000, 10000000]'
}

@test "generic, raw, term and alias spellings of one event agree" {
    recorded spellings
    holds '[.counts[] | [.status, .value]] == [range(4) | ["counted", 10000000]]'
}

@test "the default set has cycles and instructions, and no stand-in" {
    recorded default
    holds 'counted("cycles") > 10000000' 'counted("instructions") > 10000000' \
        'all(.counts[]; has("stands_in_for") | not)'
}

@test "-a -C 0 counts the CPU's instructions and cycles" {
    recorded cpu0
    # ctrstat's own few instructions around the launch ran on that CPU too.
    holds 'counted("instructions:u") | . >= 10000000 and . < 10100000' \
        'counted("cycles") > counted("instructions:u")'
}

@test "-A and -C put the loop on the CPU that ran it" {
    # With two CPUs the emulator's counts are not exact.
    recorded per-cpu
    holds '[.counts[].scope] == [{cpu: 0}, {cpu: 1}]' \
        '.counts[1].value >= 10000000' '.counts[0] | .status == "counted" and .value < 5000000'
    recorded cpu1
    holds '[.counts[].scope] == [{cpu: 1}]' 'counted("instructions:u") >= 10000000'
}

@test ":u and :k split the instructions between them" {
    recorded domains
    holds 'counted("instructions:u") == 10000000' \
        'counted("instructions:k") | . > 1000 and . < 2000000' \
        'row("instructions:k").domain == ["kernel"]' \
        'counted("instructions") == counted("instructions:u") + counted("instructions:k")'
}

@test "a default domain applies to events with no modifier" {
    recorded all-user
    holds 'counted("instructions") == 10000000'
    recorded kernel-domain
    holds 'counted("instructions") == counted("instructions:k")' \
        'counted("instructions:u") == 10000000'
}

@test "a group's modifier applies to its members" {
    recorded group
    holds '.counts[0].value == 10000000' '.counts[1].value | within(0.01; 10000000)'
}

@test "twelve events on six counters are scaled, to within 1%" {
    recorded multiplexed
    holds '.counts | length == 12' \
        'all(.counts[]; .status == "scaled" and .reason != null)' \
        'all(.counts[]; .running_ns < .enabled_ns and .raw < .value)' \
        'all(.counts[]; .value | within(1; 500000000))'
}

@test "--strict refuses scaled counts" {
    recorded strict-multiplexed 125
}

@test "a group too big for the counters gives no false 0" {
    local name
    for name in group-of-7 group-of-9; do
        recorded "$name"
        holds 'counted("page-faults") > 0' ".counts | length == ${name##*-} + 1" \
            'any(.counts[]; .value == null)' \
            'all(.counts[:-1][]; .value == 10000000 or lacks_value("not-counted"))'
    done
}

@test "another CPU's event is unsupported, and the reason names that CPU" {
    recorded other-cpu
    holds 'row("arm_ac57::INST_RETIRED") | lacks_value("unsupported")' \
        'row("arm_ac57::INST_RETIRED").reason | test("a57"; "i")' \
        'counted("instructions:u") == 10000000'
}

@test "an event that this PMU lacks is unsupported, and the PMU is not called missing" {
    recorded unmodelled
    holds 'row("branch-misses") | lacks_value("unsupported")' \
        'counted("instructions:u") == 10000000' \
        'explanations | test("no (hardware )?PMU"; "i") | not'
}

@test "on an unknown CPU, generic, raw and sysfs events count" {
    recorded new-cpu
    holds '[.counts[] | [.status, .value]] == [range(4) | ["counted", 10000000]]'
}

@test "on an unknown CPU, a vendor name's message says how to get the CPU's names" {
    recorded new-cpu-vendor
    holds '.counts[0] | lacks_value("unsupported") and (.reason | test("no event names for this CPU.*--import"))'
}

@test "on an unknown CPU, a name in no table gets that message too" {
    recorded new-cpu-unknown 125
    grep 'no event names for this CPU.*--import' <<<"${stderr//$'\n'/ }"
}

@test "a tracepoint without tracefs says what to mount, and mounts nothing" {
    recorded no-tracefs
    holds 'row("sched:sched_process_fork") | lacks_value("unsupported")' \
        'explanations | test("mount -t tracefs")' 'counted("instructions:u") == 31000000'
    recorded mounts
    [[ $output == *sysfs* && $output != *tracefs* && $output != *debugfs* ]]
}

@test "a tracepoint counts once tracefs is mounted" {
    recorded tracefs
    holds 'counted("sched:sched_process_fork") == 3'
}

@test "paranoid 2: a user counts user mode exactly, and is told so" {
    recorded paranoid-2
    holds 'counted("instructions") == 10000000' 'row("instructions").domain == ["user"]' \
        'counted("PAPI_TOT_INS:u") == 10000000' \
        'row("instructions:k") | lacks_value("denied")' \
        'explanations | test("perf_event_paranoid ?= ?1")'
}

@test "paranoid 2: a user is denied a whole CPU, and told the level that allows it" {
    recorded paranoid-2-cpu
    holds 'row("instructions") | lacks_value("denied")' \
        'explanations | test("perf_event_paranoid ?= ?0")'
}

@test "paranoid 3: every event is denied, with the setting and the least change, and the target runs" {
    recorded paranoid-3 7
    holds '.counts | length == 2 and all(lacks_value("denied"))' \
        'explanations | test("perf_event_paranoid\\D*3") and test("perf_event_paranoid ?= ?2")'
    recorded paranoid
    [[ $output == 3 ]]
}

@test "paranoid 3: --strict fails before the target runs" {
    recorded paranoid-3-strict 125
    recorded ran 1
}

@test "the kernel drops hardware counters at a setuid exec, and the count says so" {
    recorded setuid
    holds 'row("instructions:u") | .status == "partial" and .value == 0 and (.reason | test("hidden"))'
}

@test "an attached process's children are counted" {
    recorded attached
    holds 'counted("instructions:u") | . >= 31000000 and . < 31100000'
}

# The shell that joins a cgroup runs a few thousand instructions before its exec.
in_cgroups() {
    holds 'all(.counts[]; .status == "counted")' \
        "[.counts[] | [.scope[], (.value / 100000 | floor / 10)]] == $1"
}

@test "a cgroup counts its tasks and those below it, and an idle one reads 0, in v1 and v2" {
    local name
    for name in v1 v2; do
        recorded "$name"
        in_cgroups '[["a", 10], ["b", 31], ["idle", 0]]'
        holds '.counts[2].value == 0'
    done
    recorded v2-bare
    holds '.counts[0] | lacks_value("unsupported") and (.reason | test("subtree_control"))'
    recorded no-cgroups 125
    [[ $stderr == *"neither cgroup v2 nor"* ]]
}

@test "cgroups go with -G's order, -A, -C, --per-socket and -I" {
    recorded cgroup-order
    in_cgroups '[["b", 31], ["a/deep", 10]]'
    recorded cgroup-cpus
    in_cgroups '[["a", 0, 0], ["a", 1, 10], ["b", 0, 31], ["b", 1, 0]]'
    recorded cgroup-socket
    holds '[.counts[] | [.scope.cgroup, (.scope | has("socket")), (.value / 1e6 | floor)]] ==
        [["a", true, 10], ["b", true, 0]]'
    recorded cgroup-intervals
    holds '.intervals | length > 1' '([.intervals[].counts[0].value] | add) == .counts[0].value' \
        'counted("instructions:u") | within(1; 31000000)' \
        'all(.intervals[].counts[]; .status == "counted")'
}

@test "intervals hold the true shares of loops of round length, and of a parent of short children" {
    functions_hold functions
}
