# Names as users of perf and PAPI write them.

load helper
load list

# fake_tracepoints SUBSYSTEM/NAME...: adds them to ./root, numbered from 300.
fake_tracepoints() {
    local point id=300
    for point; do
        mkdir -p "root/sys/kernel/tracing/events/$point"
        echo $((id++)) >"root/sys/kernel/tracing/events/$point/id"
    done
}

@test "a metric or a definition does not hide the tracepoints of its name" {
    fake_skylake
    fake_tracepoints power/cpu_frequency power/cpu_idle sched/sched_switch
    plan --sysroot root -e 'power:cpu_idle,power:*'
    check 'column([.event, .config]) == [["power:cpu_idle", "0x12d"],
        ["power:cpu_frequency", "0x12c"], ["power:cpu_idle", "0x12d"]]'
    plan --sysroot root --define 'sched = 2 * sched:sched_switch' -e sched
    check 'column(.config) == ["0x12e"]'
    refused 'unknown modifier' --dry-run --sysroot root -e ipc:user
}

@test "a group's modifiers add to a preset's, as to an event's" {
    plan --pmu power9 -e '{PAPI_TOT_INS:k,PAPI_BR_INS:k}:u'
    check 'column(.exclude) == [["hv"], ["hv"]]'
}

@test "a glob of presets may have brackets, and ctrlist encodes it too" {
    plan --pmu power9 -e 'PAPI_L[12]_DCM'
    check '[.formulas[].event] == ["PAPI_L1_DCM", "PAPI_L2_DCM"]'
    document --pmu power9 --encode 'PAPI_L1_?CM'
    check '[.events[].name] == ["PAPI_L1_DCM", "PAPI_L1_ICM", "PAPI_L1_TCM"]'
}

@test "generic events go by perf's short names and by PAPI's" {
    plan --pmu power9 -e L1-dcache-misses,LLC-misses,branch-misses,perf::CYCLES:u \
        -e perf::PERF_COUNT_HW_BRANCH_INSTRUCTIONS,perf_count_sw_page_faults_maj,PERF_COUNT_SW_TASK_CLOCK
    check 'column([.type, .config]) == [[3, "0x10000"], [3, "0x10002"], [0, "0x5"], [0, "0x0"],
        [0, "0x4"], [1, "0x6"], [1, "0x1"]]'
    refused "no PAPI component 'rapl'" -e rapl:::PACKAGE_ENERGY:PACKAGE0
}

@test "a time of ctrstat's own takes a name, and no unknown term" {
    count -e duration_time/name=wall/ true
    check 'column(.event) == ["wall"]'
    refused "no term or event 'nmae'" -e duration_time/nmae=wall/
}

@test "an events file names a CPU as --pmu does" {
    printf '%s\n' 'CPU,IBM POWER9' EVENT,mine,NOT_DERIVED,PM_CYC >events.csv
    plan --pmu p9 --events-file events.csv -e mine
    check 'column(.config) == ["0x1e"]'
}

@test "a vendor's name may stand between slashes, or before them" {
    need_x86_tables
    fake_skylake
    plan --sysroot root -e cpu/cmask=1,inst_retired.any,inv/u,mem_load_retired.l3_miss/cmask=2,name=far/
    check 'column([.event, .type, .config, .exclude]) == [
        ["cpu/cmask=1,inst_retired.any,inv/u", 4, "0x18000c0", ["kernel", "hv"]], ["far", 4, "0x20020d1", []]]'
    plan --sysroot root -e uncore_imc/unc_m_cas_count.wr/,uncore_imc_1/unc_m_cas_count.rd/
    check 'column([.type, .config]) == [[30, "0xc04"], [31, "0xc04"], [31, "0x304"]]'
    plan --sysroot root -e cpu/PM_CYC/
    check '.skipped[0].reason | mentions("POWER")'
    refused 'event of uncore_imc, not of cpu' --dry-run --sysroot root -e cpu/unc_m_cas_count.rd/
    refused "mean 'cmask'" --dry-run --sysroot root -e cpu/inst_retired.any,cmsak=1/
    refused "mean 'cmask'" --dry-run --sysroot root -e cpu/cycles,cmsak=1/
    plan --pmu skx -e cpu/event=0x3c,any/
    check 'column(.config) == ["0x20003c"]'
}

@test "ctrlist shows tracepoints to a pattern that asks for them" {
    fake_pmu software 1
    lists 1 --sysroot root sched:
    says 'tracefs, which is not mounted'
    fake_tracepoints power/cpu_idle sched/sched_switch sched/sched_wakeup
    document --sysroot root 'SCHED:*'
    check '.events | map([.name, .kind]) == [["sched:sched_switch", "tracepoint"], ["sched:sched_wakeup", "tracepoint"]]'
    lists --sysroot root tracepoint
    same "$(names)" 'power:cpu_idle sched:sched_switch sched:sched_wakeup'
    lists --sysroot root --names
    never_says sched: out
}

@test "ctrlist finds a name however ctrstat takes it" {
    need_x86_tables
    lists --pmu icx ocr.demand_data_rd.l3_miss_local
    same "$(names)" "OCR:DEMAND_DATA_RD_L3_MISS_LOCAL ocr.demand_data_rd.l3_miss_local"
    lists --pmu all skylake-sp::mem_load_retired.l3_miss
    same "$(awk '{ print $2 }' out | xargs)" "skx skylakex/cpu"
    document --encode p9::PM_CYC
    check '.events[0].encodings[0].config == "0x1e"'
    lists --pmu skx --decode r5320d1
    says '^skx::MEM_LOAD_RETIRED:L3_MISS +0x20d1 ' out
}

@test "ctrlist points from a CPU, a preset or a kernel PMU in the wrong place to the right one" {
    lists 1 --pmu p9 PAPI_L1_DCM power8
    says 'ctrlist --pmu power9 --presets PAPI_L1_DCM'
    says 'ctrlist --pmu power8'
    fake_skylake
    lists 2 --sysroot root --pmu uncore_imc
    says 'ctrlist uncore_imc/'
}

@test "a hybrid CPU's generic event is spelt for perf by its kind of core" {
    fake_pmu cpu_core 4 cpus=0
    fake_pmu cpu_atom 8 cpus=1
    document --sysroot root --encode cycles:u
    check '[.events[0].encodings[].perf] == ["cpu_atom/cycles/u", "cpu_core/cycles/u"]'
}
