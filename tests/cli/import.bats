# ctrlist --import, and the catalogs of perf's names. The sources here are made up.

load helper

TABLES=$BATS_TEST_DIRNAME/samples/import
SHIPPED=$SOURCE/data/catalogs/cpus

# imports NAME ARG...: leaves the catalog of that name in report.json, for check.
imports() {
    exits 0 ctrlist --import "${@:2}"
    cp "$XDG_DATA_HOME/ctrstat/catalogs/$1.json" report.json
}

# rejected PATTERN ARG...
rejected() {
    exits 2 ctrlist --import "${@:2}"
    tr -s ' \n' ' ' <err >message
    says "$1" message
}

# intel_machine MODEL: a machine tree in ./machine.
intel_machine() {
    "$SOURCE/tests/machines/make" xeon machine
    sed -i "s/^model\s*:.*/model : $1/" machine/proc/cpuinfo
    echo config1:0-63 >machine/sys/bus/event_source/devices/cpu/format/offcore_rsp
}

shipped_terms() {
    jq -r --arg name "$2" '.events[] | select(.[0] == $name) | .[2]' "$SHIPPED/$1.json"
}

@test "Linux's fields become terms, and its groups a tree" {
    imports skylakex "$TABLES/linux" --pmu Skylake-SP
    keep report.json
    says '4 events and 2 metrics' out
    check '.events == [
        ["toy.far", "cpu", "event=0xb7,umask=0x1,offcore_rsp=0x73c000001"],
        ["toy.loads", "cpu", "event=0xd1,umask=0x2", 3, {description: "Loads of a made-up kind."}],
        ["toy.stalls", "cpu", "event=0xa3,umask=0x4,cmask=4,inv=1,edge=1", 0, {deprecated: true}],
        ["unc_toy.reads", "uncore_cha", "event=0x35,umask=0x11,config1=0x4043300000000", 0,
            {scale: 64, unit: "Bytes", per_package: true}]]' \
        '.metrics | map([.name, .level, .parent, .scale]) ==
        [["toy_busy", 1, null, 100], ["toy_far", 2, "toy_busy", null]]'
    cmp report.json "$BATS_TEST_DIRNAME/samples/catalog-v2.json"

    imports neoverse-n2-v2 "$TABLES/linux" --pmu arm_n2
    check '.events == [["toy_ticks", "cpu", "event=0x4011", 0, {description: "Ticks. As this core counts them."}]]'
}

@test "imported names count beside the shipped ones, also on a CPU that ctrstat does not know" {
    intel_machine 85
    imports skylakex "$TABLES/linux" --sysroot machine
    plan --sysroot machine -e TOY.LOADS,toy.stalls,toy.far,uops_issued.any
    check 'column([.config, .config1]) ==
        [["0x2d1", "0x0"], ["0x48404a3", "0x0"], ["0x1b7", "0x73c000001"], ["0x10e", "0x0"]]'

    sed -i 's/^model :.*/model : 241/' machine/proc/cpuinfo
    exits 125 ctrstat --dry-run --sysroot machine -e new.thing
    imports futurelake "$TABLES/linux" --pmu GenuineIntel-6-F0-1
    imports futurelake "$TABLES/linux" --sysroot machine
    plan --sysroot machine -e new.thing
    check 'column(.config) == ["0x577"]'

    sed -i 's/^model :.*/model : 250/' machine/proc/cpuinfo
    rejected 'no tables for GenuineIntel-6-FA' "$TABLES/linux" --sysroot machine
    exits 0 ctrlist --import "$TABLES/perf-list.json" --sysroot machine
    plan --sysroot machine -e toy.loads
    check 'column(.config) == ["0x2d1"]'
}

@test "intel/perfmon's events and formulas are rewritten as perf's" {
    imports sapphirerapids "$TABLES/perfmon" --pmu spr
    keep report.json
    says 'left out.* toy_odd' <(tr '\n' ' ' <err)
    check '.events | map(.[:3]) == [
        ["toy.loads", "cpu", "event=0xd1,umask=0x2"],
        ["unc_toy.clock", "uncore_imc", "event=0xff"],
        ["unc_toy.ddr", "uncore_cha", "event=0x35,umask=0x400"],
        ["unc_toy.port", "uncore_iio", "event=0x83,umask=0x4,ch_mask=0x1,fc_mask=0x7"]]' \
        '.events[0][4].retirement_latency == 6.5'
    same "$(jq -r '.metrics[] | "\(.name) \(.level) \(.parent) \(.scale) \(.unit)", .formula, .threshold' report.json)" \
        'tma_toy_bound 1 null 100 %
topdown\-retiring / cpu@TOY.LOADS\,cmask\=0x2\,edge\=0x1@k
tma_toy_bound > 0.20 & 1
tma_toy_part 2 tma_toy_bound 100 %
tma_toy_bound / 2 if (1 - (TOY.LOADS:R < 0)) else NaN
(100 * tma_toy_bound) > 15
toy_rate null null 1 MB/sec
uncore_cha@UNC_TOY.DDR\,thresh\=0x1@ / (source_count(uncore_cha@UNC_TOY.DDR\,thresh\=0x1@) * #num_packages) / (UNC_TOY.CLOCK / source_count(UNC_TOY.CLOCK)) / duration_time
null'
}

@test "intel/perfmon's hybrid CPUs get events and metrics for each kind of core" {
    imports alderlake "$TABLES/perfmon" --pmu all
    check '.events | map(.[1:3]) == [["cpu_atom", "event=0xd0,umask=0x81"], ["cpu_core", "event=0xd1,umask=0x2"]]' \
        '.metrics[0] | .pmu == "cpu_core" and (.formula | startswith("cpu_core@topdown\\-retiring@ / cpu_core@TOY"))' \
        '.metrics[1].formula == "tma_toy_bound / 2 if 0 else NaN"'
    same "$(cut -d: -f1 out | xargs)" 'sapphirerapids alderlake alderlaken'
}

@test "perf's list is read from a file or a pipe, and each metric is kept once" {
    imports amdzen4 "$TABLES/perf-list.json" --pmu zen4
    check '.events | map(.[:3]) == [["toy.loads", "cpu", "event=0xd1,umask=2"], ["toy_beats", "amd_df", "event=0x81f"]]' \
        '.metrics == [{name: "toy_rate", formula: "toy.loads / duration_time", groups: ["Toys", "Rates"]}]'
    mv report.json from-file
    imports amdzen4 - --pmu zen4 < <(printf '\xef\xbb\xbf' && sed 's/$/\r/' "$TABLES/perf-list.json")
    cmp report.json from-file

    jq -n '[["a", "cpu_core", "1"], ["b", "cpu_core", "a"], ["b2", "cpu_atom", "a / 2"]] |
        map({MetricName: .[0], Unit: .[1], MetricExpr: .[2]})' >hybrid.json
    imports alderlake hybrid.json --pmu adl
    says 'left out the metrics of cpu_atom'
    check '.metrics | map(.name) == ["a", "b"]'
}

@test "another CPU's tables are not taken for this one's" {
    jq '[.events[] | {Topic: "x", EventName: .[0], Encoding: "\(.[1])/\(.[2])/"}]' "$SHIPPED/skylake.json" >list.json
    rejected 'list of another CPU.*--pmu' list.json --pmu spr
    rejected 'one CPU' list.json --pmu all
    # The catch-all of an old mapfile would give it the events of Zen 3.
    rejected 'no tables for AMD Zen 4' "$TABLES/linux" --pmu zen4
    rejected "'skylak-sp'.*skylake-sp" "$TABLES/linux" --pmu skylak-sp
    [[ ! -e $XDG_DATA_HOME/ctrstat ]]
    imports skylake list.json --pmu skl
    same "$(<err)" ''
}

@test "an older Linux does not undo the shipped codes, and a newer one replaces them" {
    mkdir -p tree/tools/perf/pmu-events
    cp -r "$TABLES/linux" tree/tools/perf/pmu-events/arch
    echo '[{"EventName": "UOPS_ISSUED.ANY", "EventCode": "0xf", "UMask": "1"}]' \
        >tree/tools/perf/pmu-events/arch/x86/skylakex/toy.json
    printf '#\nVERSION = %s\nPATCHLEVEL = 12\nSUBLEVEL = 1\n' 6 >tree/Makefile
    imports skylakex tree --pmu skx
    check '.source == "Linux 6.12.1"' '.events[0][2] == "event=0xe,umask=0x1"'
    says uops_issued.any
    sed -i 's/= 6/= 60/' tree/Makefile
    imports skylakex tree --pmu skx
    check '.events[0][2] == "event=0xf,umask=0x1"'
}

@test "a damaged or foreign source is refused by file and cause, and the last import stays" {
    imports skylakex "$TABLES/linux" --pmu skx
    cp -r "$TABLES"/{linux,perfmon} .
    local -r file=linux/x86/skylakex/toy.json good=$TABLES/linux/x86/skylakex/toy.json
    head -c 200 "$good" >$file && rejected 'toy.json.*not JSON.*line' linux --pmu skx
    echo '{}' >$file && rejected 'toy.json.*not an array' linux --pmu skx
    jq '.[0].UMask = "two"' "$good" >$file && rejected 'toy.json.*TOY.LOADS: "UMask"' linux --pmu skx
    jq '.[0].EventName = "a b"' "$good" >$file && rejected 'toy.json.*EventName' linux --pmu skx
    jq '.[0].ArchStdEvent = "gone"' "$good" >$file && rejected 'toy.json.*gone' linux --pmu skx
    rm $file && mkfifo $file && rejected 'toy.json.*not a regular file' linux --pmu skx
    echo 'GenuineIntel-6-01,v1,../..,core' >>linux/x86/mapfile.csv && rejected 'mapfile.csv.*line 5' linux --pmu skx
    rm perfmon/SPR/*uncore.json && rejected 'sapphirerapids_uncore.json.*no such file' perfmon --pmu spr
    echo 'a,b' >perfmon/mapfile.csv && rejected 'mapfile.csv.*line 1' perfmon --pmu spr

    rejected 'absent.*no such file' absent --pmu skx
    mkdir empty && rejected 'empty.*neither' empty --pmu skx
    echo 'List of pre-defined events' >text && rejected 'text.*not JSON.*--json' text --pmu skx
    rejected 'toy.json.*one file' "$good" --pmu skx
    rejected 'catalog-v1.json.*not the array' "$BATS_TEST_DIRNAME/catalog-v1.json" --pmu skx
    rejected 'empty' - --pmu skx </dev/null
    rejected 'no event or metric' - --pmu skx <<<'[]'
    truncate -s 1G huge && rejected '64 MiB' huge --pmu skx
    cmp report.json "$XDG_DATA_HOME/ctrstat/catalogs/skylakex.json"
}

@test "a version 2 catalog reads the same when reformatted, and a damaged one is named" {
    local -r sample=$BATS_TEST_DIRNAME/samples/catalog-v2.json own=$XDG_DATA_HOME/ctrstat/catalogs/skylakex.json
    mkdir -p "${own%/*}"
    cp "$sample" plain
    jq '.events |= reverse | .later = 1' "$sample" >reformatted
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$sample"; } >windows
    local variant
    for variant in plain reformatted windows; do
        cp $variant "$own"
        plan --pmu skx -e toy.loads
        check 'column(.config) == ["0x2d1"]' '.warnings == []'
    done
    head -c 300 "$sample" >"$own"
    plan --pmu skx -e uops_issued.any
    check 'column(.config) == ["0x10e"]' '.warnings[0] | mentions("skylakex.json.*not JSON")'
}

@test "the shipped catalogs hold no vendor's text, stay under 3 MB, and have Intel's codes where Linux lost bits" {
    never_says '"(description|formula)"' <(cat "$SHIPPED"/*)
    (($(cat "$SHIPPED"/* "$SHIPPED"/../*.json | wc -c) < 3000000))
    keep "$SHIPPED/neoverse-n1.json"
    same "$(shipped_terms arrowlake br_inst_retired.cond_taken_fwd | tail -n 1)" event=0xc4,umask=0x100
    same "$(shipped_terms haswellx unc_q_txl_flits_g1.drs_data)" event=0x100,umask=0x8
    same "$(shipped_terms skylakex unc_cha_tor_inserts.ia_miss_drd)" event=0x35,umask=0x21,config1=0x4043300000000

    cp -r "$TABLES/linux" .
    mkdir linux/x86/sapphirerapids
    echo 'GenuineIntel-6-8F,v1,sapphirerapids,core' >>linux/x86/mapfile.csv
    jq -n '["TOR_INSERTS.DDR", "TOR_INSERTS.MISS", "LLC_LOOKUP.LOCAL_F"] |
        map({EventName: "UNC_CHA_\(.)", EventCode: "0x35", Unit: "CHA"})' >linux/x86/sapphirerapids/toy.json
    imports sapphirerapids linux --pmu spr
    check '.events | map(.[2]) == ["event=0x35,umask=0x400", "event=0x35,umask=0x200"]'
    says 'left out 1 uncore'

    jq -n '[{MetricName: "tma_info_system_power", MetricExpr: "(a@b@ * 61 + 15.6 * c) / 1e6"},
        {MetricName: "toy", MetricExpr: "cha@a\\,config1\\=0x40431@ * 15.6"}]' >linux/x86/skylakex/toy.json
    imports skylakex linux --pmu skx
    check '.metrics | map(.formula) ==
        ["(a@b@ * 1e6 / 4294967296 + 1e6 / 4294967296 * c) / 1e6",
        "cha@a\\,config1\\=0x4043100000000@ * 15.6"]'
}
