# Vendors' event names, planned for a CPU that --pmu or --sysroot names.

load helper

# encodes: each line of input is a PMU, an event, and its first open's kernel PMU and config words.
encodes() {
    local cpu event wanted
    while read -r cpu event wanted; do
        plan --pmu "$cpu" -e "$event" </dev/null
        same "$event $(jq -r '.opens[0] | "\(.pmu) \(.config) \(.config1)"' report.json)" \
            "$event $wanted"
    done
}

# tree CPUINFO [PMU...]: a machine in ./tree with two CPUs, a core PMU and those uncore PMUs.
tree() {
    local -r devices=tree/sys/bus/event_source/devices
    local name type=20
    rm -rf tree
    mkdir -p tree/proc tree/sys/devices/system/cpu "$devices/cpu"
    printf '%b\n' "$1" >tree/proc/cpuinfo
    echo 0-1 >tree/sys/devices/system/cpu/online
    echo 4 >"$devices/cpu/type"
    for name in "${@:2}"; do
        mkdir "$devices/$name"
        echo $((type++)) >"$devices/$name/type"
        echo 0 >"$devices/$name/cpumask"
    done
}

# x86 VENDOR FAMILY MODEL [STEPPING]
x86() {
    printf %s "vendor_id\t: $1\ncpu family\t: $2\nmodel\t\t: $3\nmodel name\t: Test\nstepping\t: ${4-0}"
}

@test "Intel's and AMD's core events have their known encodings" {
    need_x86_tables
    encodes <<'END'
snb snb::CPU_CLK_UNHALTED:THREAD_P cpu 0x3c 0x0
skx CPU_CLK_UNHALTED:THREAD_P cpu 0x3c 0x0
icx CPU_CLK_UNHALTED:THREAD_P cpu 0x3c 0x0
spr CPU_CLK_UNHALTED:THREAD_P cpu 0x3c 0x0
snb MEM_LOAD_MISC_RETIRED:LLC_MISS cpu 0x2d4 0x0
snb_ep MEM_LOAD_MISC_RETIRED:LLC_MISS cpu 0x2d4 0x0
snb UNHALTED_REFERENCE_CYCLES cpu 0x300 0x0
snb INST_RETIRED:ANY_P:c=1:i:u cpu 0x18000c0 0x0
snb OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE cpu 0x1b7 0x10001
skx MEM_LOAD_RETIRED:L3_MISS cpu 0x20d1 0x0
skx CYCLE_ACTIVITY:STALLS_TOTAL cpu 0x40004a3 0x0
skx FRONTEND_RETIRED:DSB_MISS cpu 0x1c6 0x11
skx LONGEST_LAT_CACHE:MISS cpu 0x412e 0x0
icx TOPDOWN:SLOTS cpu 0x400 0x0
icx OCR:DEMAND_DATA_RD_L3_MISS cpu 0x1b7 0x3fbfc00001
spr L2_RQSTS:DEMAND_DATA_RD_MISS cpu 0x2124 0x0
zen3 RETIRED_SSE_AVX_FLOPS:ANY cpu 0xf03 0x0
zen4 RETIRED_SSE_AVX_FLOPS:ANY cpu 0x1f03 0x0
zen4 OP_CACHE_HIT_MISS:OC_MISS cpu 0x20000048f 0x0
END
}

@test "names that libpfm4 encodes wrongly have Intel's codes" {
    need_x86_tables
    plan --pmu spr -e inst_retired.any,cpu_clk_unhalted.thread,CPU_CLK_UNHALTED:THREAD:c=1 \
        -e topdown.slots,uops_retired.ms,int_misc.unknown_branch_cycles
    check 'column([.config, .config1]) == [["0xc0", "0x0"], ["0x3c", "0x0"], ["0x100003c", "0x0"],
        ["0x400", "0x0"], ["0x4c2", "0x8"], ["0x40ad", "0x7"]]'
    encodes <<'END'
icx inst_retired.any cpu 0xc0 0x0
icx inst_retired.prec_dist cpu 0x100 0x0
icx mem_load_misc_retired.uc cpu 0x4d4 0x0
icl mem_load_misc_retired.uc cpu 0x4d4 0x0
spr arith.idiv_active cpu 0x10008b0 0x0
hsw_ep l2_rqsts.demand_data_rd_hit cpu 0xc124 0x0
skx UNC_UPI_RXL_BASIC_HDR_MATCH:RSPI uncore_upi_0 0x100002a05 0x0
skx UNC_UPI_TXL_BASIC_HDR_MATCH:REQ_OPC_RDINV uncore_upi_0 0x10000c804 0x0
icl topdown.backend_bound_slots cpu 0x2a4 0x0
ivb move_elimination.int_eliminated cpu 0x158 0x0
ivb move_elimination.int_not_eliminated cpu 0x458 0x0
glm CPU_CLK_UNHALTED cpu 0x3c 0x0
END
    plan --pmu spr -e topdown.bad_spec_slots # later versions take it from the top-down metrics
    check '.opens[-1].config | IN("0x4a4", "0x8100")'
}

@test "a catalog that was exported with a wrong code gets the right one too" {
    jq '.tables = [.tables[0] | .name = "emr" | .events = [{name: "CPU_CLK_UNHALTED", code: "0x3c",
        config: null, umasks: [{name: "THREAD", code: "0x2", config: ["0x200"]}]}]]' \
        "$BATS_TEST_DIRNAME/catalog-v1.json" >emr.json
    exits 0 ctrlist --catalog emr.json --pmu emr --encode cpu_clk_unhalted.thread
    says 'config=0x3c' out
}

@test "an opcode that the box would ignore is refused" {
    need_x86_tables
    local cpu
    for cpu in ivb_ep hsw_ep bdw_ep; do
        refused 'ignore the opcode' --dry-run --pmu "$cpu" -e UNC_C_TOR_INSERTS:OPC_DRD
    done
    refused 'ignore the opcode' --dry-run --pmu snb_ep -e UNC_C_TOR_OCCUPANCY:OPC_RFO:MISS_ALL
    encodes <<<'hsw_ep UNC_C_TOR_INSERTS:MISS_OPCODE:OPC_DRD uncore_cbox_0 0x335 0x1820000000000000'
}

@test "each uncore encoding of a catalog, but for the errata, is the one that libpfm4 gives perf" {
    need_x86_tables
    need gcc
    gcc -o peer "$SOURCE/tests/cli/libpfm_peer.c" -lpfm
    ctrlist --pmu all --export --compact | jq -r '.tables[] | select(.core | not) | .name as $table |
        .events[] | "\($table)::\(.name)" as $event |
        [$event, if has("config") then .config else [.code] end], (.umasks[]? | ["\($event):\(.name)", .config]) |
        select(.[1] and (.[0] | test("_unc_upi.*_HDR_MATCH:") | not)) | [.[0]] + (.[1] + ["0x0", "0x0"])[:3] | join(" ")' >ours
    (($(wc -l <ours) > 7500))
    cut -d' ' -f1 ours | LIBPFM_ENCODE_INACTIVE=1 LIBPFM_DISABLED_PMUS=perf ./peer >theirs
    # Intel's codes replace some of libpfm4's on these two CPUs, where the filters must still agree.
    sed -Ei '/^(hswep|bdx)_/s/ [^ ]+//' ours theirs
    diff ours theirs
}

@test "uncore events have their known encodings, with no sysfs to help" {
    need_x86_tables
    encodes <<'END'
snb_ep UNC_C_TOR_OCCUPANCY:ALL uncore_cbox_0 0x836 0x0
ivb_ep UNC_C_TOR_OCCUPANCY:ALL uncore_cbox_0 0x836 0x0
hsw_ep UNC_C_TOR_OCCUPANCY:ALL uncore_cbox_0 0x836 0x0
snb_ep snbep_unc_cbo5::UNC_C_TOR_INSERTS:OPCODE:OPC_DRD uncore_cbox_5 0x135 0xc1000000
snbep_unc_cbo0 UNC_C_LLC_LOOKUP:DATA_READ uncore_cbox_0 0x334 0x7c0000
ivb UNC_CBO_CACHE_LOOKUP:STATE_I:ANY_FILTER uncore_cbox_0 0x8834 0x0
snb UNC_CBO_CACHE_LOOKUP:STATE_I:ANY_FILTER uncore_cbox_0 0x8834 0x0
skx UNC_C_TOR_INSERTS:IA_MISS uncore_cha_0 0x2135 0x3b00000000
skx UNC_C_LLC_LOOKUP:DATA_READ uncore_cha_0 0x334 0xfe0000
skx UNC_M_CAS_COUNT:RD uncore_imc_0 0x304 0x0
skx RAPL_ENERGY_PKG power 0x2 0x0
zen3 UNC_L3_REQUESTS amd_l3 0xff04 0x0
END
    plan --pmu ivb -e UNC_CLOCKTICKS
    check 'column([.pmu, .config]) == [["uncore_cbox_0", "0xff"]]'
}

@test "POWER's events have their known encodings, and cycles needs no stand-in" {
    encodes <<'END'
power9 power9::PM_CYC cpu 0x1e 0x0
POWER9 pm_cyc_alt cpu 0x2001e 0x0
power9 PM_CYC_ALT2:u cpu 0x3001e 0x0
power9 PM_CYC_ALT3 cpu 0x4001e 0x0
power9 PM_RUN_CYC cpu 0x200f4 0x0
power9 PM_LD_MISS_L1_ALT cpu 0x400f0 0x0
END
    plan --pmu power9 -e PM_CYC,cycles
    check 'column([.event, .pmu, .type]) == [["PM_CYC", "cpu", 4], ["cycles", "cpu", 0]]'
}

@test "Intel's dotted spellings work, or get the right suggestion" {
    need_x86_tables
    encodes <<'END'
skx cpu_clk_unhalted.thread cpu 0x3c 0x0
skx inst_retired.any:u cpu 0xc0 0x0
skx mem_load_retired.l3_miss cpu 0x20d1 0x0
icx ocr.demand_data_rd.l3_miss cpu 0x1b7 0x3fbfc00001
END
    refused UNHALTED_REFERENCE_CYCLES --dry-run --pmu snb -e cpu_clk_unhalted.ref_tsc
    refused "mean 'mem_load_retired.l3_miss'" --dry-run --pmu skx -e mem_load_retired.l3_mis
    refused "mean 'mem_load_retired.l3_miss'" --dry-run --pmu skx -e mem_load_retird.l3_miss
}

@test "--pmu takes the names that people use, and refuses others whatever the events" {
    local name
    for name in POWER9 'Power 9' ' ibm-power9 ' p9; do
        plan --pmu "$name" -e PM_CYC
        check 'column(.config) == ["0x1e"]'
    done
    refused "mean 'skylake-sp'" --dry-run --pmu skylak-sp -e faults
    refused 'not one CPU' --dry-run --pmu intel -e faults
    refused 'unknown PMU' --dry-run --pmu '' -e faults
}

@test "another CPU's event is unsupported, and the reason names that CPU" {
    need_x86_tables
    plan --pmu 'Sandy Bridge EP' -e 'PM_CYC,skx::INST_RETIRED,UNC_CBO_CACHE_LOOKUP:STATE_I:ANY_FILTER' \
        -e 'PM_L2*,arm_n1::INST_RETIRED'
    check '.opens == []' '[.skipped[].status] | unique == ["unsupported"]' \
        '[.skipped[].reason | capture("of \\w+ (?<cpu>[^(]*) ").cpu] ==
         ["POWER10", "Skylake-SP", "Ivy Bridge", "POWER10", "Neoverse N1"]'
}

@test "a glob gives each event under its own name" {
    plan --pmu power9 -e 'PM_*'
    check 'column(.event) | unique | length == 958'
    plan --pmu power9 -e 'pm_cyc_alt?:u'
    check 'column([.event, .config]) == [["PM_CYC_ALT2:u", "0x3001e"], ["PM_CYC_ALT3:u", "0x4001e"]]'
    refused 'unknown event' --dry-run --pmu power9 -e 'PM_NOTHING*'
    need_x86_tables
    plan --pmu skx -e 'LONGEST_LAT_CACHE:*,LONGEST_L*:k'
    check 'column(.event) == ["LONGEST_LAT_CACHE:" + ("MISS", "REFERENCE", "MISS:k", "REFERENCE:k")]'
}

@test "an uncore event opens every box in sysfs, or the one that its prefix numbers" {
    need_x86_tables
    tree "$(x86 GenuineIntel 6 85 4)" uncore_cha_{0,2,40} uncore_imc_free_running_0 uncore_upi
    plan --sysroot tree -e UNC_C_CLOCKTICKS
    check 'column([.pmu, .type]) == [["uncore_cha_0", 20], ["uncore_cha_2", 21], ["uncore_cha_40", 22]]'
    plan --sysroot tree -e skx_unc_cha40::UNC_C_CLOCKTICKS,skx_unc_upi0::UNC_UPI_CLOCKTICKS
    check 'column(.pmu) == ["uncore_cha_40", "uncore_upi"]'
    plan --sysroot tree -e skx_unc_cha1::UNC_C_CLOCKTICKS,UNC_M_CAS_COUNT:RD,RAPL_ENERGY_PKG
    check '.opens == []' '[.skipped[].reason | capture("there is no (?<pmu>\\w+)").pmu] ==
        ["uncore_cha_1", "uncore_imc", "power"]'
}

@test "--pmu with --sysroot keeps that tree's PMUs" {
    need_x86_tables
    tree "$(x86 AuthenticAMD 25 1)" uncore_cbox_{0,1}
    plan --sysroot tree --pmu haswell-ep -e UNC_C_CLOCKTICKS
    check 'column(.pmu) == ["uncore_cbox_0", "uncore_cbox_1"]'
}

@test "a tree's CPU is known by its cpuinfo, even where libpfm4 lacks the table" {
    local title cpuinfo
    while IFS='|' read -r title cpuinfo; do
        tree "$cpuinfo"
        plan --sysroot tree -e power8::PM_CYC </dev/null
        check ".skipped[0].reason | mentions(\"(it is|for) \\\\w+ $title(,|\$)\")"
    done <<END
Sandy Bridge-EP|$(x86 GenuineIntel 6 45)
Skylake-SP|$(x86 GenuineIntel 6 85 4)
Cascade Lake|$(x86 GenuineIntel 6 85 7)
Granite Rapids|$(x86 GenuineIntel 6 173)
Zen 2|$(x86 AuthenticAMD 23 113)
Zen 3|$(x86 AuthenticAMD 25 33)
Zen 4|$(x86 AuthenticAMD 25 97)
Zen 5|$(x86 AuthenticAMD 26 2)
POWER9|cpu\t\t: POWER9, altivec supported
Neoverse V2|CPU implementer\t: 0x41\nCPU part\t: 0xd4f
END
}

@test "with no PMU, nobody is sent for a table that would not help" {
    tree "$(x86 AuthenticAMD 26 2)"
    rm -r tree/sys/bus/event_source/devices/cpu
    plan --sysroot tree -e PAPI_DP_OPS,PAPI_L3_DCM -M dp_flops
    check '[.skipped[].reason] | length >= 3 and all(startswith("this machine has no hardware PMU"))'
    plan --sysroot tree -e BR_INST_RETIRED:ALL_BRANCHES
    check '.skipped[0].reason | test("^an event of [^,]+, [^,]+, [^,]+ and others, which .* Zen 5$")'
}

@test "generic and raw names load neither libpfm4 nor a catalog" {
    need strace
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 # the leak checker can't run under ptrace
    exits 0 strace -o trace -e trace=%file ctrstat --dry-run -e cycles,faults,r3c
    never_says 'libpfm|catalogs' trace
    exits 0 strace -o trace -e trace=%file ctrstat --dry-run -e power9::PM_CYC
    says libpfm trace
}

@test "libpfm4's own words for guests and modes are refused, and not dropped" {
    need_x86_tables
    for words in mg mg=1 MH=1:c=1; do
        refused 'write :G for mg' --dry-run --pmu skx -e "INST_RETIRED:ANY_P:$words"
    done
    refused 'no mode to count in' --dry-run --pmu skx -e INST_RETIRED:ANY_P:k=0
    plan --pmu skx -e INST_RETIRED:ANY_P:u=1:k=0 true
    check 'column(.exclude) == [["kernel", "hv"]]'
}

@test "a dotted unit mask that the CPU lacks is not taken for a modifier" {
    need_x86_tables
    local event
    for event in L2_LINES_IN.{E,S,I,e,i}; do
        refused 'unit masks of L2_LINES_IN' --dry-run --pmu skx -e "$event"
    done
    encodes <<<'hsw l2_lines_in.e cpu 0x4f1 0x0'
}

@test "a wrong setting gets the right ones, and not the unit masks" {
    need_x86_tables
    refused 'modifiers of INST_RETIRED are .*c=N' --dry-run --pmu skx -e INST_RETIRED:ANY_P:count=1
    refused "leave out PAPI's cpu=" --dry-run --pmu skx -e skx_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0
    refused "mean 'FP_ARITH:SCALAR_DOUBLE'" --dry-run --pmu skx -e FP_ARITH:SCALAR_SINGLE:SCALAR_DUOBLE
}
