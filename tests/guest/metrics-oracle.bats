#!/usr/bin/env bats
# A sample of tests/oracle/metrics, which gives ctrstat and a new perf the same seeded counts. It
# boots nothing, but needs the guests' downloads and cross compilers.

load helpers

oracle() {
    run "$BATS_TEST_DIRNAME/../oracle/metrics" "$@"
    echo "$output"
    ((status == 0))
}

@test "the built-in trees, their thresholds and their groups equal perf's" {
    oracle trees --seeds 1 skx spr adl zen4 arm_n2 power10
    [[ $output == *"skx: 12 metrics, 48 values compared, 0 differ"* ]]
    [[ $output == *"adl: 22 metrics, 88 values compared, 0 differ"* ]]
}

@test "a sample of the metrics imported from perf's list equals perf's" {
    oracle imported --seeds 1 --every 20
    [[ $output != *"perf gives no value"* ]]
    (($(grep -Ec ': [0-9]{2,} metrics, .* 0 differ$' <<<"$output") == 5))
}
