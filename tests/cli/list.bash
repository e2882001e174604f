# What the tests of ctrlist share.

# lists [STATUS] ARG...: leaves the text in "out", and the notes in "err".
lists() {
    local expected=0
    if [[ ${1-} == [0-2] ]]; then
        expected=$1
        shift
    fi
    # shellcheck disable=SC2154
    exits "$expected" "${via[@]}" ctrlist "$@"
}

# document [STATUS] ARG...: leaves the JSON in report.json, for check.
document() {
    lists "$@" --json
    cp out report.json
    keep report.json
}

# The first column of "out", on one line.
names() {
    awk '{ print $1 }' out | paste -sd' '
}

need_intel_tables() {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has Intel's tables only on x86"
}

# fake_pmu NAME TYPE [FILE=TEXT...]: adds a PMU to the machine in ./root.
fake_pmu() {
    local pmu=root/sys/bus/event_source/devices/$1 file
    mkdir -p "$pmu"/{events,format} root/sys/devices/system/cpu root/proc
    echo 0-1 >root/sys/devices/system/cpu/online
    echo "$2" >"$pmu/type"
    for file in "${@:3}"; do
        printf '%s\n' "${file#*=}" >"$pmu/${file%%=*}"
    done
}

# A Skylake-SP with two caching agents and two memory controllers.
fake_skylake() {
    local box
    fake_pmu cpu 4 format/event=config:0-7 format/umask=config:8-15 format/inv=config:23 \
        format/cmask=config:24-31 format/frontend=config1:0-23 events/cpu-cycles=event=0x3c
    for box in 0 1; do
        fake_pmu "uncore_cha_$box" "2$box" cpumask=0 format/event=config:0-7 format/umask=config:8-15
        fake_pmu "uncore_imc_$box" "3$box" cpumask=0 format/event=config:0-7 format/umask=config:8-15 \
            events/cas_count_read=event=0x04,umask=0x03 events/cas_count_read.unit=MiB \
            events/cas_count_read.scale=6.103515625e-5
    done
    printf '%s\t: %s\n' processor 0 vendor_id GenuineIntel 'cpu family' 6 model 85 \
        'model name' 'Xeon Gold' stepping 4 >root/proc/cpuinfo
}
