# Runs tests/workloads/marked.c under ctrstat --regions, built against the installed library.

MARKED=$BATS_FILE_TMPDIR/marked

setup_file() {
    LINK=static build_against_library "$MARKED" -D_GNU_SOURCE "$SOURCE/tests/workloads/marked.c" \
        -fno-pie -no-pie -Wl,-z,now
}

# watch PROGRAM VARIABLE [INDEX]
watch() {
    printf 'mem:%#x/8:w:u' $((0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }') + 8 * ${3:-0}))
}

# cells N: watchpoints on the first N of the cells that marked writes to.
cells() {
    for ((i = 0; i < $1; i++)); do
        watch "$MARKED" cells "$i" && echo
    done | paste -sd,
}

# marks [STATUS] WORD...: counts the writes to one cell.
marks() {
    need user watchpoints
    if [[ $1 == [0-9]*[0-9] ]]; then
        count "$1" --regions -e "$(cells 1)" "$MARKED" "${@:2}"
    else
        count --regions -e "$(cells 1)" "$MARKED" "$@"
    fi
}

# region NAME FILTER: the filter is true of each of the region's rows, and there is one.
region() {
    check "[.counts[] | select(.scope.region == \"$1\") | $2] | unique == [true]"
}

# exactly NAME CALLS TOTAL
exactly() {
    region "$1" "[.status, .calls, .value] == [\"counted\", $2, $3]"
}
