# shellcheck shell=bash
# What the guest tests share. A boot takes seconds, so setup_file records many commands in one, and
# each test then looks at a recording on the host.

bats_require_minimum_version 1.5.0

guest_run=$BATS_TEST_DIRNAME/run

guests_run_here() {
    grep -qx 'ID=debian' /etc/os-release
}

setup() {
    guests_run_here || skip "guests and cross builds need a Debian host"
}

# boot GUEST [OPTION...] <SCRIPT: runs the shell script in a guest, where it has two more commands:
#   record NAME COMMAND...  keeps the command's output and exit status for `recorded NAME`
#   count NAME ARG...       records `ctrstat --json -o - ARG...`
boot() {
    guests_run_here || return 0
    local -r script=$(cat "$BATS_TEST_DIRNAME/inside/recorder.sh" -)
    "$guest_run" "$@" -- sh -ec "$script" >"$BATS_FILE_TMPDIR/recordings.tar" 3>&-
    tar -C "$BATS_FILE_TMPDIR" -xmf "$BATS_FILE_TMPDIR/recordings.tar"
}

# recorded NAME [STATUS]: sets $output and $stderr as `run` would, and checks the exit status (0).
# What it prints shows only when the test fails.
recorded() {
    local -r recording=$BATS_FILE_TMPDIR/$1
    output=$(<"$recording.stdout")
    stderr=$(<"$recording.stderr")
    status=$(<"$recording.status")
    echo "$1 exited $status"
    jq -c '{counts, warnings}' <<<"$output" 2>/dev/null || echo "$output"
    echo "$stderr"
    ((status == ${2:-0}))
}

# holds FILTER...: each jq filter is true of the report in $output.
holds() {
    # shellcheck disable=SC2016
    local -r definitions='
        def row($name): first(.counts[] | select(.event == $name)) // error("no row \($name)");
        def counted($name): row($name) | select(.status == "counted").value
            // error("\($name) was not counted");
        def share($name): first(.metrics[] | select(.name == $name and .status == "counted")).value
            // error("\($name) was not counted");
        def within($percent; $expected): (. - $expected | fabs) <= $expected * $percent / 100;
        def finding($name): first(.findings[] | select(.name == $name)) // error("no \($name)");
        def lacks_value($status): .status == $status and .value == null and .reason != null;
        def explanations: [.counts[].reason // empty] + .warnings | join("\n");'
    local filter
    for filter; do
        if [[ $(jq "$definitions $filter" <<<"$output") != true ]]; then
            echo "not true: $filter"
            return 1
        fi
    done
}

# found FILTER...: as holds, for the lines of NAME VALUE that self prints.
found() {
    output=$(jq -Rn '[inputs / " " | {(.[0]): .[1] | tonumber}] | add' <<<"$output")
    holds "$@"
}

# functions_hold NAME: the runs of sample_functions found each function's true share.
functions_hold() {
    recorded "$1"
    output=$(jq -s -L "$BATS_TEST_DIRNAME" 'include "functions"; {counts: coverage}' <<<"$output")
    echo "$output"
    holds '.counts | length == 6 and all(.held == .runs)' \
        '.counts | map(select(.function | test("three|seven"))) | all(.width < 0.35)' \
        '.counts[] | select(.function == "parent") | .mean | within(15; 0.5)'
}

# team_is_whole NAME: for the guest's count_team. Each thread spins 3,000,000 instructions, and
# takes a few thousand more to start, wait and end.
team_is_whole() {
    recorded "$1"
    holds '[.counts[] | select(.scope.region | IN("pool", "born"))] | length == 4 and all(.status == "counted")' \
        '[.counts[] | select(.event == "instructions:u" and (.scope.region | IN("pool", "born"))).value] |
            all(. >= 12000000 and . < 12030000)'
}
