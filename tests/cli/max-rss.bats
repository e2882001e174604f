#!/usr/bin/env bats
# The event max_rss.

load helper

# Linux adds up resident pages in batches for each CPU, and a program has code and a stack too.
# about EXPRESSION MEBIBYTES: a jq filter.
about() {
    echo "$1 / 1048576 - $2 | . > -1 - $(nproc) / 4 and . < 4 + $(nproc) / 4"
}

# touching MEBIBYTES: a command.
touching() {
    echo "work pages $(($1 * 1048576 / $(getconf PAGESIZE)))"
}

@test "it is the peak of the largest process, in bytes, and has no rate" {
    count --strict -e max_rss --define 'mib = max_rss / 1048576' sh -c "$(touching 96) & $(touching 64); wait"
    check "$(about 'value("max_rss")' 96)" 'value("mib") == value("max_rss") / 1048576' \
        'row("max_rss") | .status == "counted" and .unit == "bytes" and (.note | mentions("largest"))' \
        'all(.counts[]; .level and .peak)'
    exits 0 ctrreport show report.json
    never_says '/s\b' out
    exits 0 ctrlist max_rss
    says 'max_rss.*resident' out
}

@test "a program that is smaller than ctrstat does not get ctrstat's size" {
    need cc
    echo 'void _start(void) { __builtin_trap(); }' | cc -xc -nostdlib -static -o tiny -
    ulimit -c 0
    count --ignore-failure -e max_rss ./tiny
    check '.counts[0] | .status == "not-counted" and (.reason | mentions("at most [0-9]+ KiB"))'
}

@test "each repeat and each compared command has a peak of its own" {
    count --compare -r 3 -e max_rss "$(touching 96)" "$(touching 64)"
    check "$(about '.reports[0].counts[0].value' 96)" "$(about '.reports[1].counts[0].stats.max' 64)" \
        '.changes[] | select(.event == "max_rss") | .verdict == "lower"'
    jq '.reports[0]' report.json >large.json
    jq '.reports[1]' report.json >small.json
    exits 1 ctrreport diff --limit max_rss=10% small.json large.json
    exits 0 ctrreport diff --limit max_rss=10% large.json small.json
}

@test "over ranks it is the greatest" {
    # shellcheck disable=SC2046
    PMI_RANK=0 PMI_SIZE=2 ctrstat --json -o r%r.json -e max_rss $(touching 64)
    # shellcheck disable=SC2046
    PMI_RANK=1 PMI_SIZE=2 ctrstat --json -o r%r.json -e max_rss $(touching 96)
    ctrreport merge --json r0.json r1.json >report.json
    keep report.json
    check "value(\"max_rss\") == $(jq '.counts[0].value' r1.json)"
}

@test "where it is not known, the row says why" {
    need user
    count -e max_rss -p $$ true
    check '.counts[0] | .status == "unsupported" and (.reason | mentions("launched command"))'
    count -e max_rss -D 1 sleep 0.02
    check '.counts[0] | .status == "not-counted" and (.reason | mentions("whole of a command"))'
    count -e max_rss sh -c "$(touching 64); sleep 5 >/dev/null 2>&1 & echo \$!"
    kill "$(<out)"
    check '.counts[0].status == "partial"'
    count -e max_rss,faults --per-process sh -c "$(touching 64); :"
    check '[.counts[] | select(.event == "max_rss") | .scope] == [{}]'
}
