#!/usr/bin/env bats
# ctrlist over the catalogs of perf's names, and over imported metrics.

load helper
load list

# A catalog of a CPU that nothing else knows, in toy.json.
toy_catalog() {
    cat >toy.json <<'CATALOG'
{"format": "ctrstat-catalog", "version": 2, "name": "toylake", "arch": "x86", "ids": ["GenuineIntel-6-FE"],
 "events": [["toy.hits", "cpu", "event=0x10,umask=0x1", 6, {"description": "Loads that found their toy"}],
            ["toy.old", "cpu", "event=0x10,umask=0x1", 0, {"deprecated": true}],
            ["toy.wide", "cpu", "event=0x10,knob=1"]],
 "metrics": [{"name": "ipc", "formula": "toy.hits", "groups": ["Toys"]},
             {"name": "toy_lost", "formula": "toy.absent", "groups": ["Lost"]},
             {"name": "toy_share", "formula": "toy.hits / cycles", "threshold": "toy_share > 0.5", "groups": ["Toys"]}]}
CATALOG
}

@test "a CPU that libpfm4 lacks is listed under perf's names, by any of its own names" {
    local cpu
    for cpu in srf 'Sierra Forest' sierraforest GenuineIntel-6-AF-3; do
        lists --pmu "$cpu" 'topdown_be_bound.al[l]'
        same "$(xargs <out | cut -d' ' -f1-2)" 'topdown_be_bound.all sierraforest/cpu'
    done
    document --pmu arm_v2 'stall_slo[t]'
    check '.events | map([.name, .pmu, .catalog, .code, .fields]) == [["stall_slot", "cpu", "neoverse-n2-v2", "0x3f", "event=0x3f"]]'
}

@test "a pattern may have libpfm4's spelling, a CPU or a PMU" {
    lists --pmu lnl 'UOPS_ISSUED:AN[Y]'
    same "$(awk '{ print $2 }' out | xargs)" 'lunarlake/cpu_atom lunarlake/cpu_core'
    lists --pmu lnl cpu_core/uops_issued.any/
    same "$(awk '{ print $2, $3 }' out)" 'lunarlake/cpu_core 0x1ae'
    lists --pmu all 'meteor-lake::topdown.slot[s]'
    same "$(awk '{ print $2, $3 }' out)" 'meteorlake/cpu_core 0x400'
    lists 1 --pmu power9 topdown_be_bound.alloc_restrictions
    says 'It is found in .*adl_glc.*ctrlist --pmu all'
}

@test "a machine's catalog is held to its PMUs and their formats" {
    fake_skylake
    document --sysroot root 'uops_issued.an[y]' 'unc_m_cas_count.r[d]' 'unc_upi_clocktick[s]' 'cpu_clk_unhalted.thread_p_an[y]'
    check '[.events[] | select(.catalog) | [.name, .state]] | INDEX(.[0]) |
        [.["uops_issued.any", "unc_m_cas_count.rd", "cpu_clk_unhalted.thread_p_any"][1]] == ["present", "present", "known"]' \
        '.events[] | select(.name == "unc_m_cas_count.rd") | [.code, .boxes] == ["0x304", ["uncore_imc_0", "uncore_imc_1"]]' \
        '.events[] | select(.name == "cpu_clk_unhalted.thread_p_any") | .reason | mentions("any=1.*no such term")' \
        '[.events[] | select(.name | mentions("upi")) | .state] | unique == ["known"]'
}

@test "a name that both sources have is listed once, with the code that is counted" {
    lists --pmu power9 pm_hwsync
    says '^PM_HWSYNC +power9 +0xd0b0 .*\[libpfm4 has 0x50a0\]$' out
    same "$(wc -l <out)" 1
    document --pmu power9 --encode PM_HWSYNC PM_RUN_CYC
    check '[.events[].encodings[] | [.perf_name, .config, .libpfm4_disagrees.config]] ==
        [["pm_hwsync", "0xd0b0", "0x50a0"], ["pm_run_cyc", "0x200f4", null]]'
}

@test "--encode shows both codes where libpfm4 disagrees, in either spelling" {
    need_intel_tables
    document --pmu skx --encode uops_retired.stall_cycles UOPS_RETIRED:STALL_CYCLES:u uops_retired.retire_slots/cmask=3/
    check '[.events[].encodings[] | [.config, .libpfm4_disagrees.config]] ==
        [["0x18002c2", "0x18001c2"], ["0x18002c2", "0x18001c2"], ["0x30002c2", null]]'
    lists --pmu skx --encode uops_retired.stall_cycles
    says '^  perf name uops_retired.stall_cycles$' out
    says '^  differs +libpfm4 has config=0x18001c2 for skx::UOPS_RETIRED:' out
}

@test "a code gets perf's name, and --decode's answer encodes to the code" {
    document --pmu lnl --encode cpu_core/event=0xae,umask=1/
    check '.events[0].encodings | map(.perf_name) == ["uops_issued.any"]'
    lists --pmu srf --decode --names 0x53000e 0x284000e
    same "$(xargs <out)" 'uops_issued.any uops_issued.any/cmask=2,inv=1,edge=1/'
    document --pmu srf --encode "$(tail -1 out)"
    check '.events[0].encodings[0].config == "0x284000e"'
    document --pmu gnr --decode 0xc001fe00000135
    check 'any(.events[]; [.name, .pmu] == ["unc_cha_tor_inserts.ia_miss", "uncore_cha"])'
}

@test "--pmus has the CPUs that only a catalog knows" {
    document --pmus grace sierra
    check '[.pmus[] | [.name, .catalog, .metric_count, .catalog_event_count > 200]] ==
        [["srf", "sierraforest", 0, true], ["arm_v2", "neoverse-n2-v2", 0, true]]'
}

@test "a catalog file is listed with its descriptions, counters and remarks" {
    toy_catalog
    document --catalog toy.json
    check '[.events[] | [.name, .code, .counters, .deprecated]] ==
        [["toy.hits", "0x110", [1, 2], false], ["toy.old", "0x110", [], true], ["toy.wide", null, [], false]]'
    lists --catalog toy.json 'THEIR toy' old
    same "$(names)" 'toy.hits toy.old'
    says '\[deprecated\]$' out
}

@test "imported metrics and groups are listed as -M takes them" {
    toy_catalog
    document --catalog toy.json --metrics Toys Lost
    check '[.events[] | [.name, .kind, .available]] == [["imported::ipc", "metric", true], ["toy_lost", "metric", false],
        ["toy_share", "metric", true], ["Lost", "group", false], ["Toys", "group", true]]' \
        '.events[2] | [.formula, .threshold, .groups] == ["toy.hits / cycles", "toy_share > 0.5", ["Toys"]]' \
        '.events[4].members == ["ipc", "toy_share"]'
}

@test "the built-in trees' groups are listed with nothing imported" {
    document --pmu spr --metrics 'TopdownL[1]' 'tma_memory_boun[d]'
    check '.events[0] | [.name, .aliases, .parent, .level] == ["memory_bound", ["tma_memory_bound"], "backend_bound", 2]' \
        '.events[1].members | sort == ["tma_backend_bound", "tma_bad_speculation", "tma_frontend_bound", "tma_retiring"]'
    lists 1 --pmu spr --metrics tma_dram_bound
    says 'ctrlist --import'
    lists 1 --pmu zen5 PipelineL2
    says 'among the metrics; see: ctrlist --pmu amd64_fam1ah_zen5 --metrics PipelineL2'
}

@test "--export writes perf's names where there is no table, or on request" {
    toy_catalog
    lists --catalog toy.json --export
    mv out copy.json
    lists --catalog copy.json --metrics --names 'toy_*'
    same "$(xargs <out)" 'toy_lost toy_share'
    lists --pmu power9 --export --perf-names
    same "$(jq -c '[.version, .name]' out)" '[2,"power9"]'
    lists 2 --pmu intel --export --perf-names
    says 'holds one CPU'
}

@test "a damaged import is named, and hides no shipped name" {
    mkdir -p "$XDG_DATA_HOME/ctrstat/catalogs"
    lists --pmu srf --export
    head -c 3000 out >"$XDG_DATA_HOME/ctrstat/catalogs/sierraforest.json"
    lists --pmu srf 'uops_issued.an[y]'
    same "$(names)" uops_issued.any
    says_once 'sierraforest.json'
}
