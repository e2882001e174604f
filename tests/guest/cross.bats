#!/usr/bin/env bats
# Architectures that are built but have no guest to run in.

load helpers

@test "the tools build and install for ppc64le" {
    # shellcheck disable=SC2016
    bash -euo pipefail -c 'source "$1"; cross_install ppc64el "$2"' cross.bats \
        "$BATS_TEST_DIRNAME/lib/cross.sh" "$BATS_TEST_TMPDIR"
    run -0 readelf -h "$BATS_TEST_TMPDIR/usr/bin/ctrstat"
    [[ $output == *"little endian"*PowerPC64* ]]
}
