#!/usr/bin/env bats
# The presets of the Neoverse cores, whose tables only an Arm build of libpfm4 has.

load helpers

CPUS=(arm_n1 arm_n2 arm_v1 arm_v2)

setup_file() {
    boot arm <<'GUEST'
for cpu in arm_n1 arm_n2 arm_v1 arm_v2; do
    record $cpu-presets ctrlist --pmu $cpu --presets --json
    record $cpu-metrics ctrlist --pmu $cpu --metrics --json
    count $cpu-plan --dry-run --pmu $cpu -e PAPI_L1_ICH,PAPI_L2_TCH,PAPI_TLB_TL,PAPI_BR_PRC
done
GUEST
}

@test "each Neoverse core gets the definitions written for it" {
    for cpu in "${CPUS[@]}"; do
        /usr/bin/python3 "$BATS_TEST_DIRNAME/../cli/presets.py" complete "$cpu" \
            "$BATS_FILE_TMPDIR/$cpu"-{presets,metrics}.stdout
    done
}

@test "presets encode as the architecture numbers their events" {
    for cpu in "${CPUS[@]}"; do
        recorded "$cpu-plan"
        holds '[.opens[].config] | unique == ["0x1", "0x14", "0x16", "0x17", "0x21", "0x22", "0x34", "0x35"]'
    done
}

@test "SVE operations are weighted by the vector's length" {
    local -r flops='first(.events[] | select(.name == "PAPI_FP_OPS"))'
    recorded arm_v1-presets
    holds "$flops.formula == \"FP_FIXED_OPS_SPEC + 2 * FP_SCALE_OPS_SPEC\""
    recorded arm_v2-presets
    holds "$flops.formula == \"FP_FIXED_OPS_SPEC + FP_SCALE_OPS_SPEC\""
    recorded arm_n1-presets
    holds "$flops | .available == false and (.reason | test(\"lanes\"))"
}
