# The committed catalogs against Debian's libpfm4 for ppc64el, and against a new perf.

@test "the committed POWER catalogs are what ctrlist exports from libpfm4" {
    grep -qx 'ID=debian' /etc/os-release || skip "cross builds need Debian"
    local -r top=$BATS_TEST_DIRNAME/../..
    "$top/scripts/catalogs" compact "$BATS_TEST_TMPDIR/made"
    diff -r --exclude=cpus "$top/data/catalogs" "$BATS_TEST_TMPDIR/made"
}

@test "core events have a new perf's codes, on one CPU of each kind" {
    grep -qx 'ID=debian' /etc/os-release || skip "a new perf comes from Debian's backports"
    "$BATS_TEST_DIRNAME/../oracle/event-codes" skx adl zen4 arm_n2 power10 >"$BATS_TEST_TMPDIR/tally" || {
        cat "$BATS_TEST_TMPDIR/tally"
        false
    }
    [[ $(grep -c 'names agree' "$BATS_TEST_TMPDIR/tally") == 5 ]]
}
