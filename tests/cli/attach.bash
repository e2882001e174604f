# What the tests of -p and -t share.
# shellcheck disable=SC2154,SC2034

# await_attach WORKLOAD ARG...: starts it. Sets pid, and stores to the event that watches its variable.
await_attach() {
    local -r said=${1##*/}-${#started[@]}
    "${via[@]}" "$@" >"$said" 3>&- &
    pid=$!
    disown
    started+=("$pid")
    eventually test -s "$said"
    stores=mem:$(<"$said")/8:w:u
}

order() {
    echo "$1" >ctl
    timeout 30 head -c 5 ack >/dev/null
}

# attach ARG...: starts ctrstat, and returns once it counts.
attach() {
    [[ -p ctl ]] || mkfifo -m 666 ctl ack
    "${via[@]}" ctrstat --json -o report.json --control fifo:ctl,ack -e "$stores" "$@" 3>&- &
    counter=$!
    started+=("$counter")
    order ping
}

# release SIGNAL PID...: after which ctrstat must end by itself.
release() {
    kill "-$1" "${@:2}"
    eventually test ! -e "/proc/$counter"
    wait "$counter"
    keep report.json
}

is_exactly() {
    check ".counts[0] | .value == $1 and .status == \"counted\""
}
