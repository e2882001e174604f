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

# Words that `count` puts before ctrstat, such as as-user.
via=
