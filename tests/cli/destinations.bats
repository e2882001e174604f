#!/usr/bin/env bats
# Where the report goes, and what happens when it cannot be written.

load helper

@test "-o replaces a file and keeps its mode" {
    need user
    seq 10000 >report.json
    chmod 640 report.json
    table --json -o report.json -e faults true
    check 'value("faults") > 0'
    same "$(stat -c %a report.json)" 640
    same "$(ls -A)" $'err\nout\nreport.json'
    [[ ! -s out && ! -s err ]]
}

@test "a new report obeys the umask" {
    need user
    umask 022
    count -e faults true
    same "$(stat -c %a report.json)" 644
}

@test "-o follows a symbolic link" {
    need user
    echo earlier >report.json
    ln -s report.json link
    table --json -o link -e faults true
    [[ -L link ]]
    check 'value("faults") > 0'
}

@test "-o - and -o /dev/stdout write after the target's own output" {
    need user
    table -o - -e faults echo first
    same "$(head -n 1 out)" first
    says '[0-9] +faults' out
    [[ ! -s err && ! -e - ]]
    ctrstat -o /dev/stdout -e faults echo first | cat >piped
    same "$(head -n 1 piped)" first
    says '[0-9] +faults' piped
}

@test "--append keeps what the file held" {
    need user
    echo earlier >report
    table --append -o report -e minor-faults true
    table --append -o report -e major-faults true
    same "$(grep -Eo 'earlier|m[a-z]+-faults' report | uniq)" $'earlier\nminor-faults\nmajor-faults'
}

@test "--log-fd writes to that descriptor" {
    need user
    table --json --log-fd 7 -e faults true 7>report.json
    check 'value("faults") > 0'
    [[ ! -s err ]]
    refused 'log-fd|descriptor' --log-fd 7 7</dev/null
}

@test "--save writes JSON beside the chosen format" {
    need watchpoints
    table --csv --save report.json -e "$(watchpoint)" work writes 777
    keep report.json
    check 'column(.value) == [777]'
    says '(^|,)777,'
}

@test "-o on a fifo writes to it and leaves it a fifo" {
    need user
    mkfifo pipe
    start cat pipe >report.json
    table --json -o pipe -e faults true
    ends 0
    [[ -p pipe ]]
    check 'value("faults") > 0'
}

@test "a destination that cannot be opened is refused before the launch" {
    mkdir folder
    for flag in -o --save; do
        refused 'nowhere/report.*no such' "$flag" nowhere/report
        refused 'folder.*directory' "$flag" folder
    done
}

@test "a read-only report is not replaced" {
    drop_root
    echo earlier >report
    chmod 444 report
    refused 'report.*permission' -o report
    same "$(<report)" earlier
}

@test "a full device gives 125, wherever the report goes" {
    exits 125 ctrstat --log-fd 7 -e faults touch ran 7>/dev/full
    says 'no space'
    [[ -e ran ]]
    exits 125 sh -c 'ctrstat -e faults true 2>/dev/full'
    exits 125 sh -c 'ctrstat -e faults -o - true >/dev/full'
    exits 125 sh -c 'ctrstat --dry-run true >/dev/full'
    exits 125 sh -c 'ctrstat --help >/dev/full'
}

@test "-o and --save on a device write to it" {
    # Root gets a node of its own, so that a fault here cannot replace the system's.
    if has root; then
        mknod full c 1 7 && : >full || skip "cannot make a device in /tmp"
    else
        ln -s /dev/full full
    fi
    for flag in -o --save; do
        exits 125 ctrstat "$flag" full -e faults true
        says 'no space'
        [[ -c full ]]
    done
}

@test "a closed pipe gives 125, after the target has finished" {
    mkfifo pipe
    exec 7<>pipe
    exec 8>pipe 7<&-
    exits 125 env --default-signal ctrstat --log-fd 8 -e faults touch ran
    says 'broken pipe'
    [[ -e ran ]]
}

@test "past a file size limit, the earlier report is kept whole" {
    mkdir reports
    echo earlier >reports/kept
    for flags in --output=reports/kept --save=reports/kept; do
        # Messages go through a pipe, which the limit does not apply to.
        exits 125 bash -o pipefail -c '"$@" 2>&1 | cat >&2' bash \
            prlimit --fsize=100 ctrstat --json "$flags" true
        says 'too large'
        same "$(ls -A reports) $(<reports/kept)" 'kept earlier'
    done
}

@test "on a full disk, the earlier report is kept whole" {
    mkdir disk
    with_mounts 'mount -t tmpfs -o size=1 none disk; echo earlier >disk/kept'
    exits 0 "${via[@]}" sh -c 'ctrstat --json -o disk/kept true; echo $? $(ls -A disk) $(cat disk/kept)'
    same "$(<out)" '125 kept earlier'
    says 'no space'
}
