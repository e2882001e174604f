# The committed catalogs against their source, Debian's libpfm4 for ppc64el.

@test "the committed POWER catalogs are what ctrlist exports from libpfm4" {
    grep -qx 'ID=debian' /etc/os-release || skip "cross builds need Debian"
    local -r top=$BATS_TEST_DIRNAME/../..
    "$top/scripts/catalogs" compact "$BATS_TEST_TMPDIR/made"
    diff -r --exclude=cpus "$top/data/catalogs" "$BATS_TEST_TMPDIR/made"
}
