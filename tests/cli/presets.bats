#!/usr/bin/env bats
# The definitions of the presets, metrics and groups, on every CPU that has any.

load helper

INTEL=(snb snb_ep ivb ivb_ep hsw hsw_ep bdw bdw_ep skl skx clx icl icx spr emr gnr tmt adl_n srf grr cwf)
HYBRID=(adl_glc mtl lnl arl ptl nvl)
AMD=(amd64_fam17h_zen2 amd64_fam19h_zen3 amd64_fam19h_zen4 amd64_fam1ah_zen5 amd64_fam1ah_zen6)
POWER=(power8 power9 power10)
ARM=(arm_n1 arm_n2 arm_n3 arm_v1 arm_v2 arm_v3)

presets() {
    "$PYTHON" "$SOURCE/tests/cli/presets.py" "$@"
}

# The list of differences is about one release of PAPI.
need_papi() {
    need papi_decode papi_version
    [[ $(papi_version) == *' 7.0.'* ]] || skip "needs PAPI 7.0"
    papi_table=$(find /usr/share/papi -name papi_events.csv -print -quit)
    [[ $papi_table ]] || fail "PAPI is installed without its papi_events.csv"
}

# weighs CPU PRESET TERMS
weighs() {
    same "$(presets weights "$1" "$2")" "$3"
}

@test "108 presets are known, each with a description of its own" {
    ctrlist --pmu power9 --presets --json >report.json
    check '.events | length == 108' \
        '[.events[].name] | unique | length == 108' \
        '[.events[].description | select(length > 10)] | unique | length == 108'
}

@test "the names are PAPI's" {
    need_papi
    same "$(ctrlist --pmu power9 --presets --json | jq -r '.events[].name' | sort)" \
        "$(papi_decode | grep -o '^PAPI_[A-Z0-9_]*' | sort)"
}

@test "every name that the tables define or use is declared" {
    local -r tables=$SOURCE/src/metric/tables
    { ctrlist --pmu power9 --presets --json && ctrlist --pmu power9 --metrics --json; } |
        jq -r '.events[] | select(.kind != "group").name' | sort >declared
    grep -ohP '^\w+(?= =)|PAPI_\w+' "$tables"/{,topdown/}*.txt --exclude=groups.txt | grep -v ^td_ | sort -u >used
    same "$(<used)" "$(<declared)"
}

@test "each CPU gets the definitions written for it" {
    presets complete "${INTEL[@]}" "${HYBRID[@]}" "${AMD[@]}" "${POWER[@]}" "${ARM[@]}"
}

@test "every term of every preset encodes" {
    presets encode snb ivb_ep hsw bdw_ep skx icl spr gnr srf cwf "${AMD[@]}" "${POWER[@]}" arm_n1 arm_v3
}

@test "x86 presets are papi_decode's, but for the listed differences" {
    need_papi
    presets oracle "$papi_table" snb snb_ep ivb ivb_ep hsw hsw_ep bdw bdw_ep skl skx clx icx \
        amd64_fam17h_zen2 amd64_fam19h_zen3
}

@test "POWER presets are those of PAPI's table, but for the listed differences" {
    need_papi
    presets oracle "$papi_table" power8 power9
}

@test "Sandy Bridge's operations include SSE, AVX and x87" {
    weighs snb PAPI_FP_OPS '2*0x1010 1*0x110 8*0x111 1*0x2010 4*0x211 4*0x4010 1*0x8010'
}

# The bits of event 0xc7's mask, from the lowest: scalar, 128, 256 and 512 bits, each double then single.
@test "operations on later Intel CPUs are weighted by their lanes" {
    weighs bdw PAPI_FP_OPS '4*0x18c7 8*0x20c7 1*0x3c7 2*0x4c7'
    for cpu in skx icx spr emr gnr; do
        same "$(presets weights "$cpu" PAPI_FP_OPS PAPI_SP_OPS PAPI_DP_OPS PAPI_VEC_DP)" \
            "$(printf '%s\n' '4*0x18c7 1*0x3c7 2*0x4c7 8*0x60c7 16*0x80c7' \
                '8*0x20c7 1*0x2c7 16*0x80c7 4*0x8c7' \
                '4*0x10c7 1*0x1c7 8*0x40c7 2*0x4c7' \
                '1*0x10c7 1*0x40c7 1*0x4c7')"
    done
}

@test "Zen's operations need no weights" {
    weighs amd64_fam19h_zen3 PAPI_FP_OPS '1*0xff03'
}

@test "POWER's operations are weighted by their class" {
    weighs power9 PAPI_FP_OPS '1*0x45050 4*0x45052 2*0x4d052 8*0x4d054'
    weighs power10 PAPI_FP_OPS '1*0x45050 4*0x45052 2*0x4d052 8*0x4d054'
}

@test "SVE operations are weighted by the vector's length" {
    weighs arm_v1 PAPI_FP_OPS '2*0x80c0 1*0x80c1'
    weighs arm_v2 PAPI_FP_OPS '1*0x80c0 1*0x80c1'
}

@test "Arm's presets encode as the architecture numbers their events" {
    for cpu in arm_n1 arm_n2 arm_v1 arm_v2 arm_v3; do
        plan --pmu "$cpu" -e PAPI_L1_ICH,PAPI_L2_TCH,PAPI_TLB_TL,PAPI_BR_PRC
        check '[.opens[].config] | unique == ["0x1", "0x14", "0x16", "0x17", "0x21", "0x22", "0x34", "0x35"]'
    done
}

@test "no preset loads libpfm4 on a CPU that has a catalog" {
    for cpu in hsw skx spr srf mtl zen3 zen5 arm_v2; do
        exits 0 env LD_DEBUG=files LD_DEBUG_OUTPUT="$cpu" ctrstat --dry-run --pmu "$cpu" -e 'PAPI_*'
        cat "$cpu".* >loaded
        says libc loaded
        never_says libpfm loaded
    done
}

@test "a preset that a CPU cannot count says why" {
    ctrlist --pmu hsw --presets --json PAPI_FP_OPS >report.json
    check '.events[0] | .available == false and (.reason | mentions("Haswell has no events"))'
}

@test "the generic cache events stand for the L3 only on Intel" {
    weighs nhm PAPI_L3_TCM '1*type0:0x3'
    for cpu in amd64_fam17h_zen1 power9; do
        ctrlist --pmu "$cpu" --presets --json PAPI_L3_TCM >report.json
        check '.events[0].available == false'
    done
}

@test "bandwidth and power take the events that a machine has, from every box" {
    local -r pmus=machine/sys/bus/event_source/devices
    local -i type=20
    local pmu
    mkdir -p machine/sys/devices/system/cpu machine/proc/sys/kernel
    echo -1 >machine/proc/sys/kernel/perf_event_paranoid
    echo 0 | tee machine/sys/devices/system/cpu/{online,present,possible} >/dev/null
    for pmu in uncore_imc_free_running_0 uncore_imc_free_running_1 power; do
        mkdir -p "$pmus/$pmu"/{events,format}
        echo $((type++)) >"$pmus/$pmu/type"
        echo 0 >"$pmus/$pmu/cpumask"
        echo config:0-15 >"$pmus/$pmu/format/event"
    done
    echo event=0x20ff | tee "$pmus"/uncore_imc_free_running_{0,1}/events/data_read >/dev/null
    echo event=0x30ff | tee "$pmus"/uncore_imc_free_running_{0,1}/events/data_write >/dev/null
    echo event=2 >"$pmus/power/events/energy-pkg"
    plan --sysroot machine -a -e duration_time -M memory_bandwidth,power
    check '[.opens[] | [.type, .config]] | sort ==
        [[20, "0x20ff"], [20, "0x30ff"], [21, "0x20ff"], [21, "0x30ff"], [22, "0x2"]]'
}
