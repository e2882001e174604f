# shellcheck shell=dash
# More commands for the scripts that run in an x86 guest. x86.bash has what each must show.

# On a busy host an interrupt seems slow, and the kernel would lower its sample rate and throttle.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

# planted MODEL VENDOR_NAME: the loop by each kind of name, beside perf.
planted() {
    count "$1-names" --all-user -e cycles,instructions,branches -e PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_BR_INS \
        -e "$2",r1c2 --multiplex passes exact-loop
    record "$1-perf" taskset -c 0 perf stat -x, --log-fd 1 \
        -e cycles:u,instructions:u,branches:u,r1c2:u exact-loop
    count "$1-forks" -e PAPI_TOT_CYC:u exact-forks
    count "$1-cpu" -a -C 0 -e instructions:u,r1c2:u taskset -c 0 exact-loop
    # The reads that are compared must take the same instructions, so they stay on one kind of core.
    record "$1-reads" taskset -c 0 self paths
}

# in_passes NAME EVENTS [PREFIX...]: a plan, and then the run that it foretells.
in_passes() {
    local name="$1" events="$2"
    shift 2
    count "$name-plan" --dry-run --all-user --multiplex passes -e "$events" true
    record "$name" "$@" ctrstat --json -o - --all-user --multiplex passes -e "$events" exact-loop
}

# conflict NAME ARG...: a plan and a run, which must agree on what is left out and why.
conflict() {
    local name="$1"
    shift
    count "$name-plan" --dry-run "$@" true
    count "$name" "$@" exact-pulse
}

# attached NAME ARG...: counts a shell that becomes exact-hops once the counters are on. The wait is
# for a zombie: a process loses its executable earlier, and -r would then begin a second run.
attached() {
    local name="$1"
    shift
    [ -p gate ] || mkfifo gate
    sh -c 'read -r _ <gate; exec exact-hops' &
    # shellcheck disable=SC2016
    count "$name" -p $! "$@" \
        sh -c 'echo >gate; while grep -qs "^State:.[^ZX]" /proc/$0/status; do sleep 0.05; done' $!
    [ "$(cat "/recordings/$name.status")" = 0 ] || echo >gate
    wait $!
}

# stale_slots NAME ARG...: counts a shell that is switched out before it has run in user mode, and
# that becomes exact-loop after another top-down group has left 100 million slots in the counter.
stale_slots() {
    local name="$1"
    shift
    [ -p gate ] || mkfifo gate
    sh -c 'read -r _ <gate; exec exact-loop' &
    until grep -qs '^State:.S' /proc/$!/status; do sleep 0.05; done
    # shellcheck disable=SC2016
    record "$name" ctrstat -o - -p $! "$@" sh -c '
        kill -STOP $0
        until grep -qs "^State:.T" /proc/$0/status; do sleep 0.05; done
        ctrstat -o /dev/null -e topdown-retiring:u exact-loop
        kill -CONT $0
        echo >gate
        while grep -qs "^State:.[^ZX]" /proc/$0/status; do sleep 0.05; done' $!
    wait $!
}
