# shellcheck shell=bash
# What every script needs: the top of the source tree, messages and locks.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)

# The status for a failure of the script itself, as ctrstat has it.
readonly own_failure=125

# Standard output belongs to the command that a script runs.
say() {
    printf '%s: %s\n' "${0#"$top"/}" "$*" >&2
}

# Only for a person who is waiting: a captured standard error holds the command's words alone.
progress() {
    [[ ! -t 2 ]] || say "$@"
}

die() {
    say "$@"
    exit "$own_failure"
}

# usage: prints the comment that opens the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# logged LOG COMMAND...: runs COMMAND silently, and shows the end of its output only if it fails.
logged() {
    local -r log=$1
    shift
    "$@" >"$log" 2>&1 </dev/null && return
    tail -n 40 "$log" >&2
    die "'$*' failed; the whole output is in $log"
}

# locked FILE COMMAND...: runs COMMAND in a subshell, one at a time for each FILE.
locked() {
    local -r lock=$1
    shift
    mkdir -p "$(dirname "$lock")"
    (
        flock 9
        "$@"
    ) 9>>"$lock"
}
