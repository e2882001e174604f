# Catalog files: finding, reading and refusing them.

load helper

SAMPLE=$BATS_TEST_DIRNAME/catalog-v1.json

# A copy of the programs as `make install` lays them out, under a prefix that was never configured.
moved_install() {
    catalogs=$PWD/moved/share/ctrstat/catalogs
    # Without a cpus directory, the copy would read the CPU catalogs of an installed ctrstat.
    mkdir -p moved/bin "$catalogs/cpus"
    cp "$BUILD"/ctr{stat,list} moved/bin
    cp "$SOURCE"/data/catalogs/*.json "$catalogs"
    PATH=$PWD/moved/bin:$PATH
}

# rejected PATTERN: ctrlist refuses bad.json, and names it.
rejected() {
    exits 2 ctrlist --catalog bad.json
    tr -s ' \n' ' ' <err >message
    says 'bad\.json' message
    says "$1" message
}

@test "the committed catalogs hold every event, and no description of one" {
    same "$(jq -c '.tables[] | [.name, (.events | length), (.events | map(keys) | unique)]' \
        "$SOURCE"/data/catalogs/power{8,9,10}.json)" '["power8",1063,[["code","name"]]]
["power9",958,[["code","name"]]]
["power10",950,[["code","name"]]]'
}

@test "the sample, the committed catalogs and an export follow the schema" {
    need jsonschema
    ctrlist --pmu all --export >all.json
    jq '.tables |= [.[0], .[-1], (.[] | select(.name | test("^skx(_unc_cha0)?$")))]' all.json >some.json
    validate "$SAMPLE" "$SOURCE/data/catalogs/power9.json" some.json
    exits 0 ctrlist --catalog all.json --export
    cmp all.json out
}

@test "a version 1 catalog is found in a moved install, and encodes" {
    moved_install
    cp "$SAMPLE" "$catalogs"
    plan --pmu toy -e ticks,LOADS:NEAR,loads.far:u,STORES
    check 'column([.config, .config1]) ==
        [["0x3c", "0x0"], ["0x1d1", "0x0"], ["0x2d1", "0x10001"], ["0x82d0", "0x0"]]'
    plan --pmu power9 -e PM_CYC
    check 'column(.config) == ["0x1001e"]'
}

@test "what a catalog cannot encode is refused with the reason" {
    moved_install
    cp "$SAMPLE" "$catalogs"
    local event
    for event in LOADS:NEAR:FAR LOADS:NEAR:c=1 LOADS:FILTER; do
        refused 'catalog-v1.json' --dry-run --pmu toy -e "$event"
    done
    refused 'NEAR, FAR' --dry-run --pmu toy -e LOADS
}

@test "a full catalog wins over a compact one, and libpfm4 over both" {
    moved_install
    local name
    for name in a.json power9.full.json z.json; do
        jq '.tables[0] |= (.compact = false | .events = [{name: "PM_CYC", code: "0x2001e"}])' \
            "$catalogs/power9.json" >"$catalogs/$name"
        plan --pmu power9 -e PM_CYC
        [[ $(uname -m) == ppc64* ]] || check 'column(.config) == ["0x2001e"]'
        rm "$catalogs/$name"
    done
    [[ $(uname -m) == x86_64 ]] || return 0
    jq '.tables[0] |= (.name = "skx" | .events = [{name: "INST_RETIRED", code: "0x1"}])' \
        "$SAMPLE" >"$catalogs/other.json"
    plan --pmu skx -e INST_RETIRED,PM_CYC
    check 'column(.config) == ["0xc0"]'
}

@test "a damaged installed catalog is named, and spoils no other" {
    [[ $(uname -m) != ppc64* ]] || skip "libpfm4 has POWER's tables here"
    moved_install
    echo '{' >"$catalogs/power9.json"
    plan --pmu power9 -e power9::PM_CYC
    check '.warnings[0] | mentions("power9.json.*not JSON")' '.skipped[0].status == "unsupported"'
    plan --pmu power8 -e PM_CYC
    check '.warnings == []' '.opens | length == 1'
}

@test "a hybrid CPU's name gives a part on each kind of core that has it" {
    moved_install
    ! ctrlist --pmu adl_glc >/dev/null 2>&1 || skip "libpfm4 has its own tables for Alder Lake"
    jq '.tables |= [(.[0] | .name = "adl_glc" | .family = "cpu_core"),
        (.[0] | .name = "adl_grt" | .family = "cpu_atom" | .events = [{name: "TICKS", code: "0x3d"}])]' \
        "$SAMPLE" >"$catalogs/adl.json"
    plan --pmu alder-lake -e TICKS,STORES
    check 'column([.event, .pmu, .config]) == [["TICKS", "cpu_core", "0x3c"],
        ["TICKS", "cpu_atom", "0x3d"], ["STORES", "cpu_core", "0x82d0"]]'
}

@test "a catalog reads the same with a byte-order mark, CRLF, new keys or another layout" {
    ctrlist --catalog "$SAMPLE" --export >clean
    says '"LOADS"' clean
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$SAMPLE"; } >windows.json
    jq -cS '.later = 1 | .tables[0].events[0].later = []' "$SAMPLE" >sorted.json
    ctrlist --catalog windows.json --export | cmp - clean
    ctrlist --catalog sorted.json --export | cmp - clean
    ctrlist --catalog <(cat "$SAMPLE") --export | cmp - clean
}

@test "a missing, damaged, foreign, newer or huge catalog is refused by name and cause" {
    rejected 'no such file'
    : >bad.json && rejected 'empty'
    head -c 300 "$SAMPLE" >bad.json && rejected 'not JSON.*line [0-9]'
    iconv -t UTF-16 "$SAMPLE" >bad.json && rejected 'UTF-8'
    echo '{"format": "ctrstat", "version": 1}' >bad.json && rejected 'not a catalog'
    jq '.version = 3' "$SAMPLE" >bad.json && rejected 'version 3'
    jq '.tables[0].events[1].code = 5' "$SAMPLE" >bad.json && rejected 'toy::LOADS: "code"'
    jq '.tables[0].events[0].name = "A B"' "$SAMPLE" >bad.json && rejected '"name"'
    jq 'del(.tables[1].events)' "$SAMPLE" >bad.json && rejected 'toy_unc_cha0: "events"'
    jq '.tables[0].vendor = "acme"' "$SAMPLE" >bad.json && rejected '"vendor"'
    truncate -s 1G bad.json && rejected '64 MiB'
    rm bad.json && mkdir bad.json && rejected 'directory'
}
