#!/usr/bin/env bats
# A hybrid CPU, in a guest whose module plants 7,000,000 on each of two big cores and 3,000,000 on
# each of two small ones.

load helpers

setup_file() {
    boot intel --cpu Skylake-Client,model=151 <<'GUEST'
count merged -a -e cycles true
count apart -a --no-merge -e cycles true
count merged-again -a --no-merge --hybrid-merge -e cycles true
count small -a --cputype atom -e cycles true
count caches -a --per-cache -e cycles true
count elsewhere --cputype atom -e cycles sh -c 'taskset -c 0 true; taskset -c 3 true'
GUEST
}

@test "the kinds of core are one row, unless --no-merge parts them" {
    for name in merged merged-again; do
        recorded $name
        holds '[.counts[] | [.scope, .status, .value]] == [[{}, "counted", 20000000]]'
    done
    recorded apart
    holds '[.counts[] | [.scope.box, .value]] == [["cpu_atom", 6000000], ["cpu_core", 14000000]]'
}

@test "--cputype counts one kind, which is a lower bound for a command that also ran on the other" {
    recorded small
    holds 'counted("cycles") == 6000000'
    recorded elsewhere
    holds 'row("cycles") | .status == "partial" and .value == .raw and .value % 3000000 == 0'
}

@test "--per-cache follows the kernel's own cache files" {
    recorded caches
    holds '[.counts[] | [.scope.cache_level, .scope.cache, .value]] ==
        [[3, 0, 14000000], [3, 2, 6000000]]'
}
