#!/usr/bin/env bats
# Which boxes an uncore event or a sweep opens, on made-up machines. tests/guest/intel.bats counts.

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
    refused 'only the boxes that libpfm4 has tables for' --dry-run --pmu hsw --sweep cbox
}
