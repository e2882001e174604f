#!/usr/bin/env bats
# ctrlist --encode and --decode.

load helper
load list

@test "an event is shown as libpfm4 name, perf syntax and attributes" {
    lists --pmu power9 --encode pm_cyc_alt:u
    says '^  libpfm4 +power9::PM_CYC_ALT$' out
    says '^  perf +cpu/event=0x2001e/u$' out
    says '^  attr +type=4 config=0x2001e exclude_kernel=1 exclude_hv=1$' out
    says '^  counters +2$' out
}

@test "a table's name chooses the CPU, and a raw code gets its name" {
    document --encode power9::PM_RUN_CYC
    check '.events[0].encodings | map([.libpfm4, .type, .config]) == [["power9::PM_RUN_CYC", 4, "0x200f4"]]'
    document --pmu power9 --encode r4001e
    check '.events[0].encodings[0].libpfm4 == "power9::PM_CYC_ALT3"'
}

@test "generic events, lists and clocks encode, with no stand-in" {
    document --encode cpu-cycles:k,faults duration_time
    check '[.events[] | [.encodings[] | [.perf, .type, .config]]] == [[["cycles:k", 0, "0x0"]], [["page-faults", 1, "0x2"]], []]'
}

@test "a preset shows each of its terms" {
    document --pmu power9 --encode PAPI_L1_DCM
    check '.events[0] | .formula != null and (.encodings | length == 2 and all(.libpfm4 | test("^power9::PM_")))'
}

@test "Intel's dotted spellings encode" {
    need_intel_tables
    document --pmu skylake-sp --encode cycle_activity.stalls_total frontend_retired.dsb_miss
    check '[.events[].encodings[] | [.config, .config1]] == [["0x40004a3", "0x0"], ["0x1c6", "0x11"]]' \
        '.events[0].encodings[0].libpfm4 | startswith("skx::CYCLE_ACTIVITY:STALLS_TOTAL")'
}

@test "perf syntax uses the machine's field names, and means the same when read back" {
    need_intel_tables
    fake_skylake
    document --sysroot root --encode INST_RETIRED:ANY_P:c=1:i:u FRONTEND_RETIRED:DSB_MISS
    check '[.events[].encodings[].perf] == ["cpu/event=0xc0,cmask=0x1,inv=0x1/u", "cpu/event=0xc6,umask=0x1,frontend=0x11/"]'
    document --sysroot root --encode cpu/event=0xc0,cmask=0x1,inv=0x1/u
    check '.events[0].encodings[0] | [.config, .exclude] == ["0x18000c0", ["kernel", "hv"]]'
}

@test "an uncore event is shown once for all its boxes" {
    need_intel_tables
    fake_skylake
    document --sysroot root --encode UNC_C_TOR_INSERTS:IA_MISS
    check '.events[0].encodings | map([.type, .config, .config1, .boxes]) == [[20, "0x2135", "0x3b00000000", ["uncore_cha_0", "uncore_cha_1"]]]'
    document --sysroot root --encode skx_unc_cha1::UNC_C_CLOCKTICKS
    check '.events[0].encodings | map([.type, .libpfm4]) == [[21, "skx_unc_cha1::UNC_C_CLOCKTICKS"]]'
}

@test "an unknown event is an error, and another CPU's has no encoding" {
    lists 2 --pmu power9 --encode PM_RUN_CCY
    says "did you mean 'PM_RUN_CYC'"
    lists 2 --encode
    lists 2 --encode ''
    fake_pmu software 1
    lists 1 --sysroot root --encode cpu/event=1/
    says 'has no encoding.*--pmu'
}

@test "a code is decoded however it is spelt" {
    local code
    for code in 0x2001e r2001e 2001E R2001E ' 0X2001E '; do
        lists --pmu power9 --decode "$code"
        same "$(names)" power9::PM_CYC_ALT
    done
    document --pmu power9 --decode 0x3001e
    check '.events | map([.name, .code, .counters]) == [["PM_CYC_ALT2", "0x3001e", [3]]]'
}

@test "with no CPU named, a code is looked for in every CPU" {
    fake_pmu software 1
    lists --sysroot root --decode 0x2001e
    says '^power9::PM_CYC_ALT ' out
    says 'choose one with --pmu'
}

@test "an Intel code is decoded to its unit mask" {
    need_intel_tables
    lists --pmu skx --decode r20d1
    says '^skx::MEM_LOAD_RETIRED:L3_MISS' out
}

@test "a code that nothing has exits 1, and what is no code exits 2" {
    lists 1 --pmu power9 --decode 0xfffff
    says 'no event of power9 has the code 0xfffff'
    local text
    for text in cycles '' r 0x 0x11112222333344445; do
        lists 2 --pmu power9 --decode "$text"
        says 'is not an event code'
    done
}
