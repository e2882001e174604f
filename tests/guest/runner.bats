#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets variables.
# tests/guest/run itself: what goes into a guest, and what comes back.

load helpers

@test "options reach the machine, and a process left behind does not hold the run" {
    # shellcheck disable=SC2016
    run -143 --separate-stderr "$guest_run" arm --kernel-args=planted=7 -- \
        sh -c 'grep -o "planted=.*" /proc/cmdline; id -u; as-user id -u; sleep 99999999 & kill $$'
    [[ $output == $'planted=7\n0\n1000' ]]
}

# Not the first test, whose standard error may tell of a package installed or a compiler's warning.
@test "arguments, files, both streams and the exit status pass through byte for byte" {
    cd "$BATS_TEST_TMPDIR"
    # shellcheck disable=SC2016,SC1003
    local -ra words=('' 'a  b' "it's" '"$HOME" `id` *' $'line\nline\n' '\' '&' $'\xff\x1b' --smp)
    printf '%b' "$(printf '\\0%03o' {0..255})" '\r\nguest: end\nno newline' >'every byte'
    printf '%s\0' "${words[@]}" >words

    local status=0
    # shellcheck disable=SC2016
    "$guest_run" arm --add 'every byte' -- \
        sh -c 'cat "every byte"; for word; do printf "%s\0" "$word" >/dev/stderr; done; exit 42' \
        sh "${words[@]}" >stdout 2>stderr || status=$?
    ((status == 42))
    cmp 'every byte' stdout
    cmp words stderr
}

@test "a guest that does not finish times out with a message" {
    run -124 "$guest_run" arm --timeout 1 -- sh -c 'while :; do :; done'
    [[ $output == *"in 1 s; --timeout allows more" ]]
}

@test "a guest that dies is the runner's failure, and shows the console" {
    run -125 "$guest_run" arm --kernel-args rdinit=/bin/busybox -- true
    [[ $output == *"Kernel panic"*"stopped without sending"* ]]
}

@test "bad usage is refused before any boot" {
    run -125 "$guest_run" vax -- true
    [[ $output == *"no guest 'vax'"*arm* ]]
    run -125 "$guest_run" arm true
    [[ $output == *"the command goes after --"* ]]
    run -125 "$guest_run" arm --smp 0 -- true
    [[ $output == *"--smp needs a number"* ]]
    run -125 "$guest_run" arm --add -- true
    [[ $output == *"--add needs a value"* ]]
    run -125 "$guest_run" arm --add no-such-file -- true
    [[ $output == *"cannot copy 'no-such-file'"* ]]
}

@test "the x86 plugin names what a QEMU lacks, and a CPU that it has no PMU for" {
    run -125 "$guest_run" x86 --cpu Nehalem -- true
    [[ $output == *"has no PMU for family 6, model 26"* ]]
    local -r plugin=$(find "${XDG_CACHE_HOME:-$HOME/.cache}/ctrstat" -path '*/plugin-*/x86-pmu.so' -print -quit)
    run -1 qemu-system-aarch64 -M none -display none -plugin "$plugin"
    [[ $output == *"calls x86_cpu_gdb_read_register(), which this QEMU does not export"* ]]
}
