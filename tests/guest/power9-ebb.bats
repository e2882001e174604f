#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets variables.
# Event-based branches. QEMU makes them only for cycles and under --icount, and counts instructions
# exactly only without it, on a CPU that the kernel leaves alone. So there are two boots.

load helpers

setup_file() {
    # An instruction takes 16 cycles.
    boot power9 --icount 4 <<'GUEST'
for part in ten registers reads wide spurious stall rules; do
    record $part ebb $part
done
record four ebb add r1001e,cycles,instructions,PM_RUN_INST_CMPL
record software ebb add cycles,faults
record conflict ebb add r1001e,r10002
GUEST
    # The kernel still visits the isolated CPU now and then, and QEMU counts its instructions too.
    # interruptions.so tells which measurements it visited. There are always three runs, so that
    # each length is measured without a visit at least once.
    boot power9 --smp 2 --icount off \
        --kernel-args 'nohz_full=1 isolcpus=1 irqaffinity=0 nowatchdog sysctl.vm.stat_interval=3600' <<'GUEST'
for run in 1 2 3; do
    record calibrated$run taskset 2 env LD_PRELOAD=/usr/bin/interruptions.so ctrcheck --json calibrated
done
GUEST
}

# calibrated_lines RUN: prints the lines of that run's report, each with the `interruptions` of its
# measurements. Those measurements are the last ones that interruptions.so logged, in order.
calibrated_lines() {
    local -r recording=$BATS_FILE_TMPDIR/calibrated$1
    jq -c --slurpfile log <(sed -n 's/^interruptions //p' "$recording.stderr") '
        .checks[0].lines | (map(.runs) | add) as $measurements
        | if ($log | length) < $measurements then error("interruptions.so missed some") else . end
        | foreach .[] as $line (($log | length) - $measurements; . + $line.runs;
            $line + {interruptions: $log[. - $line.runs:.] | add})' "$recording.stdout"
}

@test "the handler takes 10 of 10 overflows of cycles, across a reset and a pause" {
    recorded ten
    found '.calls == 10 and .taken == 10 and .spurious == 0 and .is_partial == 0' \
        '.first | within(1; 105000000)'
}

@test "registers and the red zone survive a callback that spoils them" {
    recorded registers
    found '.were_loaded == 1 and .calls_in_hold >= 16' '.changed_bytes == 0 and .lost_turns == 0'
}

@test "a read takes too few instructions to hold a system call" {
    recorded reads
    found '.in_user_space == 1' '.read_cycles > 0 and .read_cycles < .syscall_cycles'
}

@test "counts go on past 32 bits" {
    recorded wide
    found '.taken == 2 and .spurious == 0' '.first >= 5e9 and (.first / .ns | within(1; 1))' \
        '.last | within(10; 5e9 / 16)'
}

@test "a branch with no overflow is spurious, and leaves the counters running or frozen" {
    recorded spurious
    found '.taken == 2 and .spurious == 2' \
        '.was_frozen == 0 and .stayed_frozen == 1 and .while_frozen == 0'
}

@test "a count is partial when an overflow brings no branch, as with QEMU's instructions" {
    recorded stall
    found '.is_partial == 1 and .first == 100000 * (.taken + 1)'
}

@test "one set of one thread has the PMU, and a forked child starts afresh" {
    recorded rules
    found '.second_is_refused == 1 and .second_starts_later == 1' \
        '.other_thread_is_refused == 1 and .childs_calls == 3'
}

@test "each event gets a counter, or a reason" {
    recorded four
    found '.first > .last and .last > 0'
    recorded software 1
    [[ $stderr == *"faults: CTR_EBB takes cycles"* ]]
    recorded conflict 1
    [[ $stderr == *conflict* ]]
}

@test "calibrated is exact up to 2^30 whenever it is not interrupted, and reports its branches" {
    for run in 1 2 3; do
        calibrated_lines $run
    done >"$BATS_TEST_TMPDIR/lines"
    cat "$BATS_TEST_TMPDIR/lines"
    output=$(jq -s 'map(select(.interruptions == 0))' "$BATS_TEST_TMPDIR/lines")
    holds 'map(.expected) | unique == [range(20; 31) | pow(2; .)]' \
        'all(.lowest == .expected and .highest == .expected)' \
        'all(.verdict == "pass" and .tolerance_percent == 0.0001
            and (.reason | test("through EBB: 0 branches taken")))'
}
