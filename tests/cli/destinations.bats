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

@test "a file whose name is as long as can be is replaced" {
    need user
    name=$(printf 'n%.0s' {1..255})
    echo earlier >"$name"
    table --csv -I 1 -o "$name" -e faults true
    says '^faults,' "$name"
    same "$(ls -A)" $'err\n'"$name"$'\nout'
}

@test "-o and --save refuse the command's own program, however it is named" {
    mkdir tools
    cp "$(type -P true)" tools/program
    ln -s tools/program link
    PATH=$PWD/tools:$PATH
    for words in '-o tools/program tools/program' '--save link program' \
        '--append -o tools/program env ./link'; do
        read -ra arguments <<<"$words"
        exits 125 ctrstat -e faults "${arguments[@]}"
        says 'would overwrite a program that the command runs'
    done
    cmp tools/program "$(type -P true)"
}

@test "-o and --save refuse a file that the run reads" {
    printf 'PRESET,twice,DERIVED_ADD,faults,faults\n' | tee input >copy
    local words
    for words in '-o input wc input' '--save ./input dd if=input' '-I 10 -o input --env FILE=input true' \
        '-o input true -finput' '-o input true @input' '-o input --pre wc<input true'; do
        read -ra arguments <<<"$words"
        exits 125 ctrstat -e faults "${arguments[@]}"
        says 'would overwrite a file that the command names'
    done
    exits 125 ctrstat -e faults -o input sh -c 'wc <input'
    says 'would overwrite a file that the command names'
    # shellcheck disable=SC2094
    refused "the command's standard input" --save input <input
    refused 'the file of --events-file' --events-file input -e twice -o input
    cmp input copy
    exits 0 ctrstat -e faults --append -o input wc input
    says 'Counts for wc input' input
}

@test "an older report in any format is replaced, though a word of the command names it" {
    local format
    for format in '' --json --csv '-x,' -j --no-big-num '-j --metric-only' --dry-run '-r 2 -L n=1,2 --env N={n}' \
        --format={html,markdown,prometheus,gnuplot} '-r 2 -L n=1,2 --env N={n} --format='{html,markdown,json,csv}; do
        read -ra arguments <<<"-e task-clock $format -o run true run"
        rm -f run
        exits 0 ctrstat "${arguments[@]}"
        [[ -s run ]]
        exits 0 ctrstat "${arguments[@]}"
    done
}

@test "one file for -o and --save is refused under any two names, and --quiet empties none" {
    table -e faults --json --append -o history true
    cp history copy
    mkdir sub
    ln -s new link
    refused 'name the same file' --json --append -o history --save ./history
    refused 'name the same file' -o sub/../new --save link
    refused 'would be emptied' --quiet -o history
    cmp history copy
    [[ ! -e new ]]
    exits 0 ctrstat --quiet -e faults -o sub/new --save new true
}

@test "a report shares the file that the command's output goes to" {
    echo older >log
    # shellcheck disable=SC2094
    ctrstat -e faults -x, -o log echo output >>log
    same "$(sed -n '1,2p' log)" $'older\noutput'
    says ',faults' log
    # shellcheck disable=SC2094
    ctrstat -e faults -x, -o log sh -c 'echo output >&2' 2>log
    same "$(head -n 1 log)" output
    says ',faults' log
}

# --- Intervals, when ctrstat or its file does not last

# has_intervals COUNT FILE: the JSON stream holds at least that many.
has_intervals() {
    [[ -e $2 ]] && (($(grep -c '"time_ns"' "$2") >= $1))
}

# Shell code that waits for an interval in each file that it gets as an argument.
AWAIT_FILES='for file; do until grep -qs time_ns "$file"; do sleep 0.01; done; done'

@test "after SIGKILL the intervals and the older reports are all there, by name" {
    need user
    mkdir reports
    echo shown >reports/shown
    echo saved >reports/saved
    echo mine | tee reports/shown.old >reports/saved.partial
    start ctrstat --json -I 5 -o reports/shown --save reports/saved -e faults -p $$
    eventually has_intervals 3 reports/shown
    kill -KILL "${started[0]}"
    ends 137
    has_intervals 3 reports/saved.partial.2
    same "$(cat reports/{shown.old.2,saved,shown.old,saved.partial} | xargs)" 'shown saved mine mine'
    same "$(find reports -type f | wc -l)" 6
}

@test "a run with intervals that ends leaves only its reports" {
    need user
    echo 'Counts for earlier' | tee report.json >saved.json
    table --json -I 5 -o report.json --save saved.json -e faults \
        sh -c "$AWAIT_FILES; cat report.json.old saved.json" sh report.json saved.json.partial
    same "$(<out)" $'Counts for earlier\nCounts for earlier'
    same "$(ls -A)" $'err\nout\nreport.json\nsaved.json'
    cmp report.json saved.json
}

@test "what the command writes under a report's name is kept" {
    need user
    table --json -o report.json --save saved.json -e faults \
        sh -c 'echo one >"report.$0"; echo two >"saved.$0"' json
    says "its text is now in 'report.json.old'"
    says "its text is now in 'saved.json.old'"
    same "$(cat report.json.old saved.json.old)" $'one\ntwo'
    cmp report.json saved.json
    check 'row("faults").status == "counted"'
}

@test "a full disk keeps the older report and each interval that fitted, and says where" {
    need user
    mkdir disk
    with_mounts 'mount -t tmpfs -o size=$((2 * $(getconf PAGESIZE))) none disk; echo earlier >disk/kept'
    exits 125 "${via[@]}" sh -c 'ctrstat --csv -I 1 -o disk/kept -e faults,cs,task-clock -p $$
        status=$?; cp disk/* .; exit $status'
    says "no space"
    says "older report is in 'disk/kept.old'"
    same "$(<kept.old)" earlier
    same "$(tail -n 1 kept | cut -d, -f1) $(tail -c 1 kept | wc -l)" 'task-clock 1'
    rm kept*
    exits 125 "${via[@]}" sh -c 'ctrstat --quiet -I 1 --save disk/kept -e faults -p $$
        status=$?; cp disk/* .; exit $status'
    says "intervals so far are in 'disk/kept.partial'"
    same "$(<kept)" earlier
    has_intervals 1 kept.partial
}

@test "a command that removes the reports' directory costs no interval" {
    need user
    mkdir -p build/reports
    echo 'Counts for earlier' >build/reports/shown
    chmod 600 build/reports/shown
    exits 3 ctrstat --json -I 5 -o build/reports/shown --save build/reports/saved -e faults \
        sh -c "$AWAIT_FILES; rm -r build; exit 3" sh build/reports/{shown,saved.partial}
    same "$(ls -A build/reports) $(stat -c %a build/reports/shown)" $'saved\nshown 600'
    cmp build/reports/{shown,saved}
    cp build/reports/shown report.json
    check '([.intervals[].counts[0].value] | add) == value("faults")' '.runs[0].exit == {code: 3}'
}

@test "SIGKILL after the command has removed that directory leaves the intervals in TMPDIR" {
    need user
    mkdir build tmp
    TMPDIR=$PWD/tmp exits 137 ctrstat --json -I 5 -o build/shown --save build/saved -e faults \
        sh -c "$AWAIT_FILES; rm -r build; set -- tmp/shown.partial tmp/saved.partial; $AWAIT_FILES
            kill -KILL \$PPID" sh build/{shown,saved.partial}
    for name in shown saved; do
        ctrreport show --json -o report.json "tmp/$name.partial"
        check '.intervals[0].counts[0].event == "faults"'
    done
}

@test "a directory that is gone before the first text is made again, for every kind of file" {
    need user
    mkdir tmp
    for flags in --csv '--csv -I 600000' '--csv --append -I 600000' '--json --append -I 600000' \
        '--format prometheus -I 600000'; do
        rm -rf build && mkdir build
        read -ra arguments <<<"$flags"
        TMPDIR=$PWD/tmp table "${arguments[@]}" -o build/report -e faults rm -r build
        says faults build/report
        same "$(find build tmp -type f)" build/report
    done
    (cd build && ctrstat --csv -o again -e faults sh -c 'cd ..; rm -r build; mkdir build')
    says faults build/again
}

@test "a reader that pauses delays neither --timeout nor the end of counting, and loses nothing" {
    need user
    mkfifo pipe
    exec 7<>pipe
    dd if=/dev/zero of=pipe bs=4096 oflag=nonblock status=none 2>/dev/null || true
    exec 8<pipe 7<&-
    start ctrstat --json -I 1 -o pipe --save report.json --timeout 50 -e faults sleep 60
    eventually test -e report.json
    tr -d '\0' <&8 | cmp - report.json
    ends 124
    check '.runs[0].exit.signal == 15'
}

@test "intervals that outgrow the queue's memory reach a paused reader in order" {
    need user
    mkfifo pipe
    exec 7<>pipe
    exec 8<pipe 7<&-
    start ctrstat --json -I 1 --interval-count 150 -o pipe --save report.json -t $$ \
        -e "$(printf 'faults/name=f%d/,' {1..99})cs"
    eventually test -e report.json
    (($(stat -c %s report.json) > 2000000))
    cmp - report.json <&8
    ends 0
}

# --- Appending

# run_ranks ARG...: four ranks at once, each with an event that is named after it.
run_ranks() {
    local rank pid pids=()
    for rank in 0 1 2 3; do
        PMI_RANK=$rank PMI_SIZE=4 ctrstat --append -e "faults/name=rank$rank/" "$@" 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid"
    done
}

@test "ranks that append CSV write one header" {
    need user
    run_ranks --csv -o all sh -c 'touch up$PMI_RANK
        until [ -e up0 -a -e up1 -a -e up2 -a -e up3 ]; do sleep 0.01; done'
    same "$(head -n 1 all | cut -d, -f1) $(sed 1d all | cut -d, -f1 | sort | xargs)" \
        'event rank0 rank1 rank2 rank3'
}

@test "the intervals of ranks that append stay together" {
    need user
    for format in csv json; do
        run_ranks "--$format" -I 1 --interval-count 20 -o "all.$format" -p $$
    done
    same "$(cut -d, -f1 all.csv | uniq -c | sort | xargs)" '1 event 20 rank0 20 rank1 20 rank2 20 rank3'
    same "$(jq -c '[.intervals[].counts[].event] | [length] + unique' all.json | sort | tr -d '\n')" \
        '[20,"rank0"][20,"rank1"][20,"rank2"][20,"rank3"]'
    same "$(ls -A)" $'all.csv\nall.json'
}

@test "appended JSON is whole or absent, after SIGKILL and past a size limit" {
    need user
    table --json --append -o all -e faults true
    cp all before
    start ctrstat --json --append -I 5 -o all -e faults -p $$
    eventually has_intervals 1 all.partial
    kill -KILL "${started[0]}"
    ends 137
    exits 125 prlimit "--fsize=$(($(stat -c %s all) + 100))" ctrstat --json --append -o all -e faults true
    cmp all before
}

@test "appending does not wait for another program's lock" {
    need user "$PYTHON"
    exits 0 "$PYTHON" -c 'import fcntl, subprocess
file = open("all", "a")
fcntl.lockf(file, fcntl.LOCK_EX)
subprocess.run("ctrstat --csv --append -o all -e faults true".split(), check=True, timeout=30)'
    says '^faults,' all
}

# --- Permissions

# set_acl FILE access|default: its owner and the user nobody may read and write it; others may not.
set_acl() {
    need "$PYTHON"
    "$PYTHON" -c 'import os, struct, sys
entries = [(1, 6, -1), (2, 6, 65534), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
value = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
os.setxattr(sys.argv[1], "system.posix_acl_" + sys.argv[2], value)' "$@" || skip "no ACLs here"
}

permissions() {
    "$PYTHON" -c 'import os, sys
for path in sys.argv[1:]:
    status = os.stat(path)
    print(oct(status.st_mode), status.st_uid, status.st_gid,
          sorted((name, os.getxattr(path, name)) for name in os.listxattr(path)))' "$@"
}

@test "a replaced file keeps its ACL, and gains none from its directory" {
    need user
    umask 022
    mkdir shared
    echo earlier | tee with >shared/without
    chmod 640 shared/without
    set_acl with access
    set_acl shared default
    touch shared/touched
    before=$(permissions with shared/without shared/touched)
    table -o with --save shared/without -e faults true
    table -I 1 -o shared/without --save with -e faults true
    table -o shared/new -e faults true
    same "$(permissions with shared/without shared/new)" "$before"
}

@test "a file keeps an owner or a group that is not ours to give" {
    need root
    drop_root
    need user
    echo 'Counts for earlier' | tee owner >group
    chown "0:$NOBODY" owner
    chown "$NOBODY:0" group
    chmod 660 owner group
    table --json -I 5 -o owner --save group -e faults \
        sh -c "$AWAIT_FILES; stat -c %a owner.old group.partial" sh owner group.partial
    same "$(xargs <out)" '600 600'
    same "$(stat -c '%u:%g %a' owner* group* | xargs)" "0:$NOBODY 660 $NOBODY:0 660"
    cmp owner group
    ctrstat -o group -e faults true
    same "$(stat -c '%u:%g %a' group)" "$NOBODY:0 660"
}

@test "a file is replaced in a directory that cannot be written" {
    drop_root
    need user
    mkdir closed
    mkdir -m 777 tmp
    seq -f 'Counts for %g' 10000 | tee closed/shown >closed/saved
    chmod 666 closed/*
    chmod 555 closed
    TMPDIR=$PWD/tmp table --json -I 5 -o closed/shown --save closed/saved -e faults \
        sh -c "$AWAIT_FILES; tail -n 1 tmp/shown.old" sh closed/shown tmp/saved.partial
    chmod 755 closed
    same "$(<out) $(ls -A tmp)" 'Counts for 10000 '
    cmp closed/{shown,saved}
    cp closed/saved report.json
    check 'value("faults") > 0'
}

@test "another format is not appended to a history in JSON or CSV" {
    need user
    for format in json csv; do
        ctrstat "--$format" -e faults -o "history.$format" true
        cp "history.$format" before
        refused "holds ctrstat's $format" -e faults --append -o "history.$format"
        cmp before "history.$format"
    done
    exits 2 ctrreport show history.csv
    says "is ctrstat's CSV, which can't be read back"
    { head -c 200 history.json; cat history.json; } >cut.json
    exits 2 ctrreport trend cut.json
    says 'begins at line 1, may have been cut short'
}
