# shellcheck shell=dash
# Opens each script that `boot` of helpers.bash runs in a guest, and ends it by writing the
# recordings to standard output as a tar archive.

mkdir /recordings
exec 3>&1 >&2
trap 'tar -C /recordings -c . >&3' EXIT

record() {
    local recording="/recordings/$1" status=0
    shift
    "$@" >"$recording.stdout" 2>"$recording.stderr" 3>&- || status=$?
    echo "$status" >"$recording.status"
}

count() {
    local name="$1"
    shift
    # shellcheck disable=SC2086
    record "$name" $via ctrstat --json -o - "$@"
}

# sample_functions NAME [WRAPPER...]: records a few of the runs of tests/oracle/function-intervals.
sample_functions() {
    local name="$1"
    shift
    # The default period would grow if the kernel had lowered its rate for the emulator.
    # shellcheck disable=SC2016
    record "$name" "$@" sh -ec 'for run in 1:exact-shares 2:exact-shares "3:exact-halves fewer"; do
        CTRSTAT_SEED=${run%:*} ctrstat --json -o - --per-function -e cycles/period=1000000/u ${run#*:}
    done'
}

# count_team NAME: records regions of the whole process around the work of four threads.
count_team() {
    count "$1" --regions=process -e instructions:u,cycles:u team 4 1000000
}

# Words that `count` puts before ctrstat, such as as-user.
via=
