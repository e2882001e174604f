#!/usr/bin/env bats
# The names of the shipped catalogs, in perf's spelling and in libpfm4's, on every covered CPU.

load helper

# encodes: each line of standard input is a CPU, an event, and its first PMU, config and config1.
encodes() {
    local cpu event expected
    while read -r cpu event expected; do
        exits 0 ctrstat --dry-run --json --pmu "$cpu" -e "$event" true </dev/null
        same "$event $(jq -r --arg event "$event" \
            'first(.opens[] | select(.event == $event)) | "\(.pmu) \(.config) \(.config1)"' out)" "$event $expected"
    done
}

# skips REASON ARG...: the plan opens nothing for its event, and gives that reason.
skips() {
    plan "${@:2}"
    check ".skipped[0].reason | test(\"$1\")"
}

@test "--pmu takes each current CPU, whose names have the vendors' codes" {
    encodes <<'END'
emr uops_issued.any cpu 0x1ae 0x0
gnr ocr.demand_data_rd.any_response cpu 0x12a 0x10001
srf topdown_fe_bound.all_p cpu 0x71 0x0
sapphirerapids unc_cha_tor_inserts.ia_miss_drd uncore_cha_0 0xc817fe00000135 0x0
GenuineIntel-6-8F-8 frontend_retired.dsb_miss cpu 0x1c6 0x11
mtl topdown.slots cpu_core 0x400 0x0
lnl cpu_atom/inst_retired.any/ cpu_atom 0xc0 0x0
zen4 de_no_dispatch_per_slot.backend_stalls cpu 0x100001ea0 0x0
zen5 umc_cas_cmd.wr amd_umc_0 0x20a 0x0
graviton4 stall_slot_backend armv8_pmuv3_0 0x3d 0x0
0x00000000410fd493 op_retired armv8_pmuv3_0 0x3a 0x0
power10 PM_RUN_INST_CMPL cpu 0x500fa 0x0
END
    refused 'no catalog is for the CPU' --dry-run --pmu GenuineIntel-99-1 -e cycles
}

@test "libpfm4's spelling and Intel's work where libpfm4 has no table, and terms combine with both" {
    encodes <<'END'
gnr UOPS_ISSUED:ANY:c=1:i cpu 0x18001ae 0x0
gnr gnr::UOPS_ISSUED:ANY:c=2:e=1:u=1:k=0 cpu 0x20401ae 0x0
gnr UOPS_ISSUED.ANY:c1:e1:SUP cpu 0x10401ae 0x0
gnr cpu/uops_issued.any,cmask=3,inv/ cpu 0x38001ae 0x0
gnr arith.div_active/cmask=2/ cpu 0x20009b0 0x0
gnr OCR:DEMAND_DATA_RD_ANY_RESPONSE cpu 0x12a 0x10001
gnr FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:SCALAR_SINGLE cpu 0x3c7 0x0
gnr UNHALTED_REFERENCE_CYCLES cpu 0x300 0x0
gnr ix86arch::LLC_MISSES cpu 0x412e 0x0
skx ix86arch::INSTRUCTION_RETIRED:c=1 cpu 0x10000c0 0x0
emr spr_unc_imc3::UNC_M_CAS_COUNT:RD:t=2 uncore_imc_3 0x200cf05 0x0
adl adl_grt::ARITH:DIV_ACTIVE cpu_atom 0x10003cd 0x0
zen5 RAPL_ENERGY_PKG power 0x2 0x0
gnr rapl::RAPL_ENERGY_DRAM power 0x3 0x0
END
    plan --pmu gnr -e perf::PAGE-FAULTS:u=1:k=0,UOPS_ISSUED.ANY:SUP
    check 'column(.exclude) == [["kernel", "hv"], ["user", "hv"]]'
    refused 'no mode to count in' -e perf::PAGE-FAULTS:u=0:k=0
    refused 'does not fit in the 8 bits' --dry-run --pmu gnr -e UOPS_ISSUED:ANY:c=256
    refused "mean 'uops_issued.any'" --dry-run --pmu gnr -e uops_issued.anu
    refused 'needs a unit mask' --dry-run --pmu gnr -e uops_issued
    refused "no unit mask or modifier 'nope'" --dry-run --pmu gnr -e uops_issued.any:nope
    skips 'no power/events/energy-ram' --pmu zen5 -e RAPL_ENERGY_DRAM
}

@test "a hybrid CPU counts a name on each kind of core that has it, by that kind's code" {
    plan --pmu adl -e arith.div_active,topdown.slots
    check 'column([.pmu, .config]) == [["cpu_atom", "0x10003cd"], ["cpu_core", "0x10009b0"], ["cpu_core", "0x400"]]'
    plan --pmu gnr -e 'fp_arith_inst_retired.scalar_*:u'
    check 'column(.event) == ["fp_arith_inst_retired.scalar_double:u", "fp_arith_inst_retired.scalar_single:u"]'
}

@test "the vendor's code wins in every spelling, and a cache box's filter lets something pass" {
    need_x86_tables
    encodes <<'END'
skx UOPS_RETIRED:STALL_CYCLES cpu 0x18002c2 0x0
hsw L2_RQSTS:DEMAND_RFO_HIT:c=2 cpu 0x200c224 0x0
hsw_ep UNC_M_RD_CAS_RANK0:BANKG1 uncore_imc_0 0x12b0 0x0
hsw_ep unc_c_llc_lookup.data_read uncore_cbox_0 0x334 0xfe0000
hsw_ep cbox/unc_c_llc_lookup.data_read,filter_state=1/ uncore_cbox_0 0x334 0x20000
skx unc_cha_tor_inserts.ia_miss uncore_cha_0 0x2135 0x3b00000000
skx cha/unc_cha_tor_inserts.ia_miss,filter_loc=1,filter_opc0=0x202/ uncore_cha_0 0x2135 0x4040200000000
END
    plan --pmu power9 -e 'PM_HWSYN*'
    check 'column(.config) == ["0xd0b0"]'
}

@test "a name that only our tables lack is not called another CPU's" {
    skips 'an event of .*AMD Zen.*it is Intel Granite' --pmu gnr -e ex_ret_ops
    skips 'experimental: ctrlist --import' --pmu spr -e unc_m_cas_count_sch0.rd
    refused 'experimental: ctrlist --import' --dry-run --pmu spr -e unc_m_cas_count.rd_reg
    skips 'no event names for this CPU, Future.*--import' --sysroot "$(future_machine)" -e uops_issued.any
}

# future_machine: makes an Intel machine that no shipped catalog describes, and prints its path.
future_machine() {
    "$SOURCE/tests/machines/make" large future >/dev/null
    printf 'vendor_id : GenuineIntel\ncpu family : 99\nmodel : 1\nmodel name : Future\n' >future/proc/cpuinfo
    echo future
}

@test "a catalog of a newer CPU is found by its ids, or given with --catalog" {
    jq '.name = "future" | .ids = ["GenuineIntel-99-1"] | .events = [["new.event", "cpu", "event=0x12,umask=0x34"]]' \
        "$SOURCE/data/catalogs/cpus/graniterapids.json" >future.json
    plan --catalog future.json -e NEW:EVENT:c=1
    check 'column(.config) == ["0x1003412"]'
    refused 'future.json is for future, and the CPU is' --catalog future.json -e new.event

    export XDG_DATA_HOME=$PWD/data
    install -D future.json data/ctrstat/catalogs/future.json
    plan --sysroot "$(future_machine)" -e new.event
    check 'column(.config) == ["0x3412"]'
    plan --pmu future -e new.event
    check 'column(.config) == ["0x3412"]'
}

@test "a vendor's name and a preset load no libpfm4" {
    local cpu
    for cpu in spr:inst_retired.any,UOPS_ISSUED:ANY:c=1,unc_m_cas_count.rd zen4:ex_ret_ops power9:PM_CYC grace:op_spec; do
        LD_DEBUG=files exits 0 ctrstat --dry-run --pmu "${cpu%%:*}" -e "${cpu#*:},PAPI_BR_MSP,PAPI_L1_DCM" true
        says 'libc\.so'
        never_says libpfm
    done
}
