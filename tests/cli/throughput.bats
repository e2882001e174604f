#!/usr/bin/env bats
# shellcheck disable=SC2016 # Quoted filters are jq's.
# FLOP/s, traffic and power, and LIKWID's names for groups of them. The guests count some of them.

load helper

# weighs CPU VOLUME... EXPECTED, which has a line of WEIGHT*CONFIG terms for each volume.
weighs() {
    same "$("$PYTHON" "$SOURCE/tests/cli/presets.py" weights "${@:1:$#-1}" | paste -sd '|')" "${*: -1}"
}

# machine CPUINFO: starts a made-up machine in ./m, with one CPU and a core PMU.
machine() {
    rm -rf m
    mkdir -p m/sys/devices/system/cpu m/proc/sys/kernel
    printf 'processor\t: 0\n%b\n' "$1" >m/proc/cpuinfo
    echo -1 >m/proc/sys/kernel/perf_event_paranoid
    echo 0 | tee m/sys/devices/system/cpu/{online,present,possible} >/dev/null
    mkdir -p m/sys/bus/event_source/devices/cpu
    echo 4 >m/sys/bus/event_source/devices/cpu/type
}

# pmu NAME [EVENT=CODE...]: gives that machine an uncore PMU.
pmu() {
    local -r directory=m/sys/bus/event_source/devices/$1
    local event
    mkdir -p "$directory"/{format,events}
    echo $((100 + ++pmus_added)) >"$directory/type"
    echo 0 >"$directory/cpumask"
    echo config:0-15 >"$directory/format/event"
    echo config:16-31 >"$directory/format/umask"
    for event in "${@:2}"; do
        echo "event=${event#*=}" >"$directory/events/${event%=*}"
    done
}

# lacks METRIC PATTERN ARG...: the metric cannot be counted, for a reason that matches.
lacks() {
    plan "${@:3}" -M "$1"
    check "first(.skipped[] | select(.event == \"$1\")) | .status == \"unsupported\" and (.reason | test(\"$2\"))"
}

readonly OPENED='[.opens[] | "\(.pmu) \(.config)"] | sort'

@test "cache traffic is a line for each fill and write-back" {
    weighs hsw l2_volume l3_volume '64*0x10f0 64*0x151|64*0x40f0 64*0x7f1'
    weighs skx l2_volume l3_volume '64*0x10f0 64*0x151|64*0x1ff1 64*0x40f0'
    weighs gnr l2_volume l3_volume '64*0x1023 64*0x151|64*0x1f25 64*0x226'
    weighs srf l2_volume l3_volume '64*0x124 64*0x151 64*0x224|64*0x1e25 64*0x226'
    weighs zen4 l2_read_volume l3_read_volume '64*0xe860|64*0x964 64*0xff71 64*0xff72'
    weighs zen5 l2_read_volume l3_read_volume '64*0xe060|64*0x10000de65'
    weighs arm_v2 l2_volume l3_volume '64*0x15 64*0x3|64*0x17 64*0x18'
    weighs power9 l2_read_volume '128*0x20054 128*0x300f6'
}

@test "Zen 5 counts each precision with all four kinds of operation" {
    weighs zen5 PAPI_SP_OPS PAPI_DP_OPS '1*0x4f03 1*0x6f03|1*0x8f03 1*0xaf03'
}

@test "a group opens no counter twice, and fits in one pass" {
    local cpu group
    for cpu in skx spr mtl zen5 arm_v2; do
        for group in FLOPS_DP L2 L3 MEM_SP; do
            plan --pmu $cpu --multiplex passes -M $group
            check '.opens | length > 0 and all(.pass == 0)' "$OPENED | . == unique"
        done
    done
}

@test "every group is known in any case, and all its members are" {
    local groups
    groups=$(grep -oP '^\w+(?=:)' "$SOURCE/src/metric/tables/groups.txt" | paste -sd ,)
    plan --pmu skx -M "${groups,,}"
    check '.skipped == []' '[.formulas[].event] | contains(["dp_flops", "l3_volume", "dram_power", "itlb_mpki"])'
    refused 'group of metrics, and so goes after -M' -e FLOPS_DP
}

@test "a CPU that counts all precisions together says so, and gives their sum" {
    local cpu
    for cpu in zen4 power10 arm_v2; do
        plan --pmu $cpu -M FLOPS_DP
        check '[.skipped[].event] == ["dp_flops"]' '.skipped[0].reason | test("precision")' \
            '[.formulas[].event] == ["dp_flops", "flops", "vector_share"]'
    done
}

@test "what is missing is named for the CPU at hand" {
    lacks dp_flops 'Haswell has no events' --pmu hsw
    lacks l2_bandwidth "Zen has no event for the L1's write-backs" --pmu zen4
    lacks dram_power 'AMD CPUs do not count' --pmu zen4
    lacks memory_read_bandwidth 'reads and writes of memory together' --pmu zen3
    lacks power 'POWER has no counter of energy' --pmu power9
    lacks power 'Arm CPUs have no counter of energy' --pmu arm_n1
    machine 'vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t: 17'
    lacks memory_bandwidth 'no amd_umc PMU' --sysroot m
    lacks power 'no RAPL counter' --sysroot m
    machine 'vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t: 143'
    lacks memory_bandwidth 'no uncore_imc PMU' --sysroot m
    machine 'CPU implementer\t: 0x41\nCPU part\t: 0xd40'
    lacks memory_bandwidth 'Arm cores cannot count memory traffic' --sysroot m
}

@test "AMD's memory traffic comes from its controllers, or else from the data fabric" {
    plan --pmu zen4 -M memory_bandwidth
    check '[.opens[].config] | length == 24 and unique == ["0x10a", "0x20a"]'
    plan --pmu zen2 -M memory_bandwidth
    check '[.opens[].config] | unique | length == 8'
    machine 'vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t: 17'
    pmu amd_df
    plan --sysroot m -M memory_read_bandwidth
    check "$OPENED"' | length == 24 and contains(["amd_df 0x7fe001f", "amd_df 0xbfe02df"])'
}

@test "POWER9's memory traffic comes from both controllers' ports" {
    local unit
    machine 'cpu\t\t: POWER9, altivec supported\nrevision\t: 2.2 (pvr 004e 1202)'
    for unit in 01 23; do
        pmu nest_mcs${unit}_imc "PM_MCS${unit}_128B_"{RD_DISP_PORT01=1,RD_DISP_PORT23=2,WR_DISP_PORT01=3,WR_DISP_PORT23=4}
    done
    plan --sysroot m -M memory_write_bandwidth
    check "$OPENED"' == ["nest_mcs01_imc 0x3", "nest_mcs01_imc 0x4", "nest_mcs23_imc 0x3", "nest_mcs23_imc 0x4"]'
}

@test "in a POWER10 partition, memory traffic is the hypervisor's count for every chip" {
    local -r hypervisor=m/sys/bus/event_source/devices/hv_24x7
    local unit
    machine 'cpu\t\t: POWER10 (architected), altivec supported\nrevision\t: 2.0 (pvr 0080 0200)'
    lacks memory_bandwidth hv_24x7 --sysroot m
    pmu hv_24x7
    mv $hypervisor/format/{umask,chip}
    for unit in 0 1 2 3; do
        echo "event=$((unit + 1)),chip=?" >$hypervisor/events/PM_MCS_128B_RD_DATA_BLOCKS_MC${unit}_CHAN01
    done
    mkdir -p m/sys/devices/hv_24x7/interface
    echo 2 | tee m/sys/devices/hv_24x7/interface/{sockets,chipspersocket} >/dev/null
    plan --sysroot m -M memory_read_bandwidth
    check '[.opens[].config] | length == 16 and (unique | length) == 16 and contains(["0x1", "0x30004"])'
}

@test "Arm's memory traffic comes from the chip's own PMU, or else from the mesh" {
    machine 'CPU implementer\t: 0x41\nCPU part\t: 0xd4f'
    pmu arm_cmn_0 hnf_mc_reqs=0xd hnf_mc_retries=0xc
    plan --sysroot m -M MEM
    check "$OPENED"' == ["arm_cmn_0 0xc", "arm_cmn_0 0xd"]' \
        '[.skipped[].event] == ["memory_read_bandwidth", "memory_write_bandwidth"]'
    pmu nvidia_scf_pmu_0 cmem_rd_data=0x1a5 cmem_wr_total_bytes=0x1db
    plan --sysroot m -M MEM
    check "$OPENED"' == ["nvidia_scf_pmu_0 0x1a5", "nvidia_scf_pmu_0 0x1db"]' '.skipped == []'
}

@test "a hybrid CPU's preset adds each kind's own formula" {
    plan --pmu mtl -e PAPI_DP_OPS
    check "$OPENED"' == ["cpu_atom 0x1c8", "cpu_core 0x10c7", "cpu_core 0x1c7", "cpu_core 0x4c7"]' \
        '.formulas | length == 1'
    plan --pmu mtl --cputype atom -e PAPI_DP_OPS
    check "$OPENED"' == ["cpu_atom 0x1c8"]'
    plan --pmu arl -e PAPI_BR_INS
    check "$OPENED"' == ["cpu_atom 0xc4", "cpu_core 0xc4", "cpu_lowpower 0xc4"]'
    plan --pmu adl -e PAPI_DP_OPS
    check '[.opens[].pmu] | unique == ["cpu_core"]' '.formulas[0].note | test("cpu_core alone.*small cores")'
    lacks dp_flops 'small cores' --pmu adl --cputype atom
}
