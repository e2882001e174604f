#!/usr/bin/env bats
# Which boxes an uncore event or a sweep opens, on made-up machines. tests/guest/x86-uncore.bats counts.

load helper

codes='[.opens[].config] | unique'

setup_file() {
    local name
    for name in xeon xeon-dies hybrid amd power9; do
        "$SOURCE/tests/machines/make" $name "$BATS_FILE_TMPDIR/$name"
    done
}

# on MACHINE ARG...: plans for it.
on() {
    plan --sysroot "$BATS_FILE_TMPDIR/$1" "${@:2}" true
}

# refused_on MACHINE PATTERN ARG...
refused_on() {
    refused "$2" --dry-run --sysroot "$BATS_FILE_TMPDIR/$1" "${@:3}"
}

@test "a family is every box in sysfs on each cpumask CPU" {
    on xeon-dies -e uncore_cha/event=0x34/
    check '[.opens[] | [.pmu, .cpu]] ==
        [("uncore_cha_\(range(14), range(16; 32))") as $box | (0, 2, 4, 6) | [$box, .]]'
}

@test "a vendor's name reaches boxes past the end of libpfm4's tables" {
    need_x86_tables
    on xeon -e UNC_C_CLOCKTICKS
    check '.opens | length == 60' '.opens[-1].pmu == "uncore_cha_31"'
}

@test "a number is that box, and a gap in the numbers is unsupported" {
    on xeon -e uncore_cha_1/event=1/,uncore_cha_14/event=1/
    check 'column(.pmu) == ["uncore_cha_1", "uncore_cha_1"]' \
        '.skipped | length == 1 and (.[0].reason | mentions("uncore_cha_14"))'
}

@test "a core event follows the command while an uncore event is on its sockets" {
    on xeon -e PAPI_TOT_CYC,uncore_pcu/event=1/
    check 'column(.inherit) == [true, false, false]' 'column(.cpu)[1:] == [0, 4]'
}

@test "a .per-pkg event opens once for a socket of two dies" {
    on xeon-dies -e cstate_pkg/c6-residency/
    check 'column(.cpu) == [0, 4]'
}

@test "cbox and cha mean whichever the CPU has, however they are typed" {
    local unit
    for unit in cbox ' CHA ' Uncore_Cha; do
        on xeon --sweep "$unit" -e uncore_cha/event=0x34/
        check 'column(.pmu) | unique | length == 30'
    done
    on hybrid --sweep cha -e uncore_cbox/event=0x34/
    check 'column(.pmu) == [range(6) | "uncore_cbox_\(.)"]'
}

@test "a sweep's default events suit the generation" {
    on xeon --sweep imc
    check "$codes == [\"0x304\", \"0xc04\"]" '.opens | length == 16'
    on hybrid --sweep imc
    check "$codes == [\"0x22\", \"0x23\"]"
    on hybrid --sweep imc_free_running
    check "$codes == [\"0x20ff\", \"0x30ff\"]"
    on amd --sweep amd_l3
    check "$codes == [\"0x104\", \"0xff04\"]" 'column(.cpu) | unique == [0, 4, 8, 12]'
    on power9 --sweep nest_mcs01_imc
    check "$codes == [\"0x118\"]" 'column(.cpu) == [0, 88]'
}

@test "Skylake-SP's CHAs are swept for the cores' requests and misses" {
    need_x86_tables
    on xeon --sweep cha
    check "$codes == [\"0x2135\", \"0x3135\"]"
}

@test "a sweep that can't be made is refused with the way out" {
    refused_on xeon "no uncore boxes called 'qpi'" --sweep qpi
    says 'it has cstate_pkg, power, cha, imc, '
    refused_on xeon "did you mean 'cha'" --sweep cha_3
    refused_on xeon 'no default events' --sweep pcu
    refused_on xeon "'page-faults' is not an uncore event" --sweep imc -e page-faults
    refused_on xeon 'an event of uncore_pcu, not of uncore_imc' --sweep imc -e uncore_pcu/event=1/
    refused_on xeon 'one family' --sweep imc --sweep cha
    refused_on xeon 'holes in the totals' --sweep imc --cutoff 1
    refused_on xeon 'needs an uncore event' --per-box -e page-faults
}

@test "--pmu says why it has no boxes to sweep" {
    need_x86_tables
    refused 'the usual boxes of that model' --dry-run --pmu hsw --sweep upi
}

# add_box MACHINE NAME CPUMASK [FILE=CONTENT...]: gives the made-up machine another uncore PMU.
add_box() {
    local -r box=$1/sys/bus/event_source/devices/$2
    local entry
    mkdir -p "$box"/{format,events}
    for entry in "type=$((100 + ++boxes_added))" "cpumask=$3" format/event=config:0-7 "${@:4}"; do
        echo "${entry#*=}" >"$box/${entry%%=*}"
    done
}

@test "Granite Rapids and Sierra Forest count both halves of a memory channel on any kernel" {
    local model
    for model in 173 175; do
        rm -rf m
        cp -R "$BATS_FILE_TMPDIR/xeon" m
        sed -i "s/^model\t: 85/model\t: $model/" m/proc/cpuinfo
        plan --sysroot m -M memory_bandwidth true
        check "$codes"' == ["0xcf05", "0xcf06", "0xf005", "0xf006"]'
        plan --sysroot m --sweep imc true
        check "$codes"' == ["0xcf05", "0xcf06", "0xf005", "0xf006"]'
    done
}

@test "the kernel's event for half a channel of Granite Rapids is partial" {
    cp -R "$BATS_FILE_TMPDIR/xeon" m
    local -r events=(--define 'twice=2 * [uncore_imc/cas_count_read/]' -e uncore_imc/cas_count_read/ -e twice)
    plan --sysroot m "${events[@]}" true
    check '.decisions == []'
    sed -i 's/^model\t: 85/model\t: 173/' m/proc/cpuinfo
    plan --sysroot m "${events[@]}" true
    check '.decisions | length == 2 and all(mentions("will be partial.*two sub-channels"))'
}

@test "a core's name for an event wins over an Arm cluster's, which counts for its own CPUs" {
    cp -R "$BATS_FILE_TMPDIR/power9" m
    local -r core=m/sys/bus/event_source/devices/armv8_pmuv3_0
    mv m/sys/bus/event_source/devices/cpu $core
    echo 0-15 >$core/cpus
    echo event=0x19 >$core/events/bus_access
    add_box m arm_dsu_0 0 associated_cpus=0-1 events/bus_access=event=0x19 events/cycles=event=0x11
    add_box m arm_dsu_1 2 associated_cpus=2-3 events/bus_access=event=0x19 events/cycles=event=0x11
    plan --sysroot m -e BUS_ACCESS:u true
    check 'column([.pmu, .cpu]) == [["armv8_pmuv3_0", -1]]'
    plan --sysroot m -C 3 -e arm_dsu/bus_access/ true
    check 'column([.pmu, .cpu]) == [["arm_dsu_1", 2]]'
}

@test "any vendor's box has only so many counters, unlike a PMU that only reads registers" {
    cp -R "$BATS_FILE_TMPDIR/xeon" m
    local name
    for name in nvidia_scf_pmu_0 ali_drw_21000 dwc_rootport_3018 smmuv3_pmcg_ff88840 cxl_pmu_mem0.0; do
        add_box m $name 0
        plan --sysroot m --multiplex passes -e "$(seq -f "$name/event=%g/" -s, 12)" true
        check '[.opens[].pass] | max == 2'
    done
    plan --sysroot m --multiplex passes -e "$(seq -f power/event=%g/ -s, 12)" true
    check '[.opens[].pass] | max == 0'
}
