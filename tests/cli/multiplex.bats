#!/usr/bin/env bats
# shellcheck disable=SC2016 # The commands under test expand these.
# More events than fit, shown with watchpoints: x86 has four debug registers, with or without a PMU.
# `work variables N` stores K times N times to the Kth of eight variables.

load helper

# Sets W to the eight variables' watchpoints, and five and eight to lists of them.
watch() {
    need watchpoints
    [[ $(uname -m) == x86_64 ]] || skip "needs x86's four debug registers"
    local -r base=$(work address variables)
    read -ra W < <(printf 'mem:%#x/8:w:u ' $(seq $((base)) 8 $((base + 56))) && echo)
    eight=$(IFS=, && echo "${W[*]}")
    five=$(IFS=, && echo "${W[*]:0:5}")
}

can_rotate() {
    printf '%s\n' 5.13 "$(uname -r)" | sort -CV || skip "moving a watchpoint needs Linux 5.13"
}

# range FIRST LAST: writes to those bytes of the array that `work bytes` fills.
range() {
    local -r base=$(work address bytes)
    printf 'mem:%#x-%#x:w:u' $((base + $1)) $((base + $2))
}

# in_passes [STATUS] SCRIPT: three passes of a shell script, in which $pass is 1, 2 or 3.
in_passes() {
    rm -f passes
    count "${@:1:$#-1}" --multiplex passes -e "$eight,${W[0]}" \
        sh -c 'echo >>passes; pass=$(wc -l <passes); work variables 10; '"${*: -1}"
}

# --- Passes

@test "eight watchpoints are exact in two passes, in every thread and child" {
    watch
    count --multiplex passes --strict -e "$eight" work variables 20 2 2
    check 'column([.status, .value]) == [range(1; 9) | ["counted", 80 * .]]' \
        '.passes.count == 2' '[.runs[] | [.pass, (.counts | length)]] == [[0, 4], [1, 4]]'
}

@test "what fits is run once, and exact, in every mode" {
    watch
    for mode in kernel user passes none; do
        count --multiplex "$mode" --strict -e "${W[0]},${W[1]},${W[2]},${W[3]},page-faults:u" \
            sh -c "echo >>$mode; work variables 10"
        check 'column(.value)[:4] == [10, 20, 30, 40]' 'has("passes") | not'
        same "$(wc -l <"$mode")" 1
    done
}

@test "a group, and a formula's terms, stay in one pass" {
    watch
    count --multiplex passes --define "gap=[${W[7]}] - [${W[6]}]" \
        -e "${W[0]},{${W[1]},${W[2]},${W[3]}},gap,${W[4]},${W[7]}" work variables 10
    check 'column(.value) == [10, 20, 30, 40, 10, 50, 80]' \
        '[.runs[] | [.counts[].value]] == [[10, 20, 30, 40], [10, 50, 80]]'
}

@test "a pass that finds nothing left to do gives partial counts, in each command's rows too" {
    watch
    local -r once='[ -e built ] || { : >built; work variables 10; }'
    count --multiplex passes -e "$five" sh -c "$once"
    check 'column([.status, .value]) == [["counted", 10], ["counted", 20], ["counted", 30], ["counted", 40], ["partial", 0]]' \
        'any(.warnings[]; mentions("pass 2 did different work from pass 1, with [0-9]+ page faults"))'
    rm built
    count --multiplex passes --per-command -e "$five" sh -c "$once"
    check "[.counts[] | select(.event == \"${W[4]}\").status] | length > 0 and all(. == \"partial\")"
    count --multiplex passes --strict --pre 'rm -f built' -e "$five" sh -c "$once"
    check 'column([.status, .value]) == [range(1; 6) | ["counted", 10 * .]]'
}

@test "the reference rides in every pass, and a wide spread is a warning" {
    watch
    in_passes '[ $pass != 2 ] || work spin 150'
    check '[.runs[].reference] as $all | .passes | [.min, .max] == [($all | min), ($all | max)]' \
        '.passes.max == .runs[1].reference' \
        '[.runs[].reference] as $all | .passes
            | .spread_percent - 300 * (.max - .min) / ($all | add) | fabs < 0.01' \
        '.passes.reference as $name | any(.warnings[]; mentions("\($name) varied.*not alike"))'
    table --multiplex passes -e "$five" true
    says '^ 2 passes, between which [a-z-]+ varied by [0-9.]+%'
}

@test "progress shows on a terminal, apart from the command's output, and nowhere else" {
    watch
    need script
    SHELL=/bin/sh exits 0 script -qec "ctrstat -o /dev/null --multiplex passes -e $five echo hi" \
        /dev/null </dev/null
    same "$(tr -d '\r' <out | paste -sd'|')" 'ctrstat: pass 1 of 2|hi|ctrstat: pass 2 of 2|hi'
    count --multiplex passes -e "$five" true
    never_says 'pass 1'
}

@test "passes with no command need a timeout" {
    watch
    need system
    exits 125 ctrstat -a --multiplex passes -e "$five"
    says '2 passes.*nothing would end one'
    count -a --multiplex passes --timeout 10 -e "$five"
    check '.runs | length == 2' 'all(.counts[]; .status == "counted")'
}

# --- A pass that fails

@test "a command that always fails in the same way is counted in full" {
    watch
    in_passes 3 'exit 3'
    check 'column(.value) == [range(1; 9) * 10, 10]' '[.runs[].exit.code] == [3, 3, 3]' \
        'all(.warnings[]; mentions("did not end") | not)'
}

@test "a pass that ends differently stops the rest, and sets the exit status" {
    watch
    in_passes 7 '[ $pass = 1 ] || exit 7'
    check 'column(.value) == [range(1; 9) * 10, null]' '[.runs[].exit.code] == [0, 7]' \
        'column(.status)[:8] == [(range(4) | "counted"), (range(4) | "partial")]' \
        '.counts[8] | .status == "not-counted" and (.reason | mentions("pass was not run"))' \
        'any(.warnings[]; mentions("pass 2 of 3 did not end as the first did"))'
}

@test "a last pass that ends differently is a warning, even if it is the one that succeeds" {
    watch
    in_passes 0 '[ $pass = 3 ]'
    check '[.runs[].exit.code] == [1, 1, 0]' 'any(.warnings[]; mentions("pass 3 of 3 did not end"))'
}

@test "a crash stops the passes, and one pass has no spread" {
    watch
    in_passes 137 'kill -KILL $$'
    check 'column(.value) == [10, 20, 30, 40, null, null, null, null, null]' '.passes == {count: 3}'
    exits 137 ctrstat --multiplex passes -e "$five" sh -c 'kill -KILL $$'
    says '^ 1 of 2 passes$'
}

@test "a signal to ctrstat stops the passes, even if the command survives it" {
    watch
    in_passes 143 'trap "exit 0" TERM; [ $pass = 1 ] || { kill $PPID; while :; do :; done; }'
    check '[.runs[].exit.code] == [0, 0]' '.counts[8].status == "not-counted"' \
        'any(.warnings[]; mentions("pass 2 of 3 was interrupted"))'
}

@test "--timeout applies to each pass" {
    watch
    count 124 --multiplex passes --timeout 20 -e "$five" sleep 100
    # On a busy host a pass can time out while sleep is still starting, which is different work.
    check '[.runs[].timed_out] == [true, true]' 'column(.value) == [0, 0, 0, 0, 0]' \
        'all(.counts[]; .status == "counted" or (.reason | mentions("different work")))'
}

@test "a pass in which counting was never on has no values, and the others keep theirs" {
    watch
    mkfifo ctl ack
    local -r pass='echo >>passes; [ "$(wc -l <passes)" != "$0" ] || { echo enable >ctl; head -c 5 ack; }
        work variables 10'
    count -D -1 --control fifo:ctl,ack --multiplex passes -e "$five" sh -c "$pass" 1
    check 'column(.value) == [10, 20, 30, 40, null]' '.counts[4].reason | mentions("was off")'
    rm passes
    count -D -1 --control fifo:ctl,ack --multiplex passes -e "$five,$(range 0 63)" sh -c "$pass" 2
    check 'row("'"$(range 0 63)"'").status == "not-counted"'
    rm passes
    count -D -1 --control fifo:ctl,ack --multiplex passes -e "$five" sh -c "$pass" 2
    check 'column(.value) == [null, null, null, null, 50]'
}

@test "the passes that ran are reported when the next cannot start" {
    watch
    printf '#!/bin/sh\nrm "$0"; work variables 10\n' >once
    chmod +x once
    count 127 --multiplex passes -e "$five" ./once
    says 'once'
    check 'column(.value) == [10, 20, 30, 40, null]' '.runs | length == 1'
}

# --- Standard input

@test "every pass reads a file from where it stood" {
    watch
    printf '%s\n' skipped a b >input
    { read -r && in_passes 'cat >>seen'; } <input
    same "$(paste -sd' ' seen)" 'a b a b a b'
}

@test "every pass reads all of a pipe, whatever the earlier ones took" {
    watch
    seq 100000 >input
    in_passes 'if [ $pass = 1 ]; then head -c 10; else cat; fi >seen$pass' < <(cat input)
    cmp seen1 <(head -c 10 input)
    cmp seen2 input
    cmp seen3 input
}

@test "a pipe that never ends, or never speaks, does not hold the passes up" {
    watch
    in_passes 'head -n 1 >>seen' < <(yes 3>&-)
    same "$(paste -sd' ' seen)" 'y y y'
    mkfifo silent
    in_passes true <>silent
    check '.runs | length == 3'
}

@test "a terminal gives every pass nothing, and closed input stays closed" {
    watch
    need script
    SHELL=/bin/sh exits 0 script -qec \
        "ctrstat --multiplex passes -e $five sh -c 'readlink /proc/self/fd/0 >>seen'" /dev/null </dev/null
    same "$(paste -sd' ' seen)" '/dev/null /dev/null'
    exits 0 sh -c 'exec "$@" <&-' sh ctrstat --multiplex passes -e "$five" \
        sh -c '! [ -e /proc/self/fd/0 ]'
}

@test "a pipe is recorded in TMPDIR, and a failure to record it is an error" {
    watch
    mkdir scratch
    TMPDIR=$PWD/scratch in_passes 'ls -l /proc/$PPID/fd >ours; ls -l /proc/$$/fd >theirs' < <(echo)
    says 'scratch/.*deleted' ours
    never_says scratch theirs
    rmdir scratch
    TMPDIR=$PWD/scratch refused 'cannot keep standard input' --multiplex passes -e "$five" < <(echo)
    exits 125 sh -c 'ulimit -f 8; seq 100000 | "$@"' sh ctrstat --multiplex passes -e "$five" wc
    says 'cannot keep standard input.*too large'
}

# --- Ranges

@test "a 64-byte range counts its writes, and none of its neighbours'" {
    watch
    count --multiplex passes --strict -e "$(range 0 63)" work bytes 50
    check 'column(.value) == [3200]' '.passes.count == 2' \
        '.counts[0].note | mentions("8 watchpoints.*spans")'
}

@test "a range may start and end anywhere, and includes its end" {
    watch
    count --multiplex passes -e "$(range 0 0),$(range 3 12),$(range 1 62),$(range -9 70)" work bytes 10
    check 'column([.status, .value]) == [(10, 100, 620, 660) | ["counted", .]]'
    count --strict -e "$(range 0 31)" work bytes 10
    check 'column(.value) == [320]'
}

@test "a range's limits are stated" {
    refused 'at most 4096 bytes' -e mem:0x1000-0x2000
    refused 'ends before it starts' -e mem:0x1008-0x1000
    refused 'not for code' -e mem:0x1000-0x1008:x
    plan --multiplex passes -e mem:0x1000-0x1fff:w:u
    check '[.opens[] | select(.type == 5)] | length == 512'
}

# --- Rotation. Writes that nothing watches take no time, so it takes many to last several turns.

@test "of five watchpoints, three are exact and two take turns, in children too" {
    watch
    can_rotate
    for mode in kernel user; do
        count --multiplex "$mode" --slice 2 -e "$five,page-faults:u" \
            sh -c 'for _ in $(seq 20); do work variables 20; done'
        check '.runs | length == 1' '.counts[5].status == "counted"' \
            'column([.status, .value])[:3] == [(400, 800, 1200) | ["counted", .]]' \
            '.counts[3:5] | all(.status == "scaled" and .running_ns < .enabled_ns and .value >= .raw)' \
            '.counts[:5] | to_entries | all(.value.raw <= 400 * (.key + 1))' \
            '.counts[4].note | mentions("far off.*--multiplex passes")'
    done
}

@test "as few registers move as the turns allow, and each turn arms about as many" {
    local entry
    for entry in 5:3,1,1 6:2,2,2 7:1,3,3 8:4,4 9:1,3,3,2 17:4,3,4,3,3; do
        plan --pmu skl -e "$(seq -f 'mem:%g/8:w:u' 4096 8 $((4088 + 8 * ${entry%:*})) | paste -sd,)" true
        check "[.opens | map(select(.type == 5)) | group_by(.set)[] | length] == [${entry#*:}]"
    done
}

@test "a register that moves counts for the watchpoint whose turn it is" {
    watch
    can_rotate
    for order in "${W[0]},$(watchpoint),${eight#*,}" "$eight,$(watchpoint)"; do
        count --slice 1 -e "$order" sh -c 'work writes 300000000; true'
        check "row(\"$(watchpoint)\").raw > 0" \
            '[.counts[] | select(.raw == 0 and .value == 0)] | length == 8'
    done
}

@test "--slice sets the length of a turn, and a set that gets none has no value" {
    watch
    can_rotate
    count --slice 600000 -e "$five" work variables 100
    check 'column(.value) == [100, 200, 300, 400, null]' \
        '.counts[4] | .status == "not-counted" and (.reason | mentions("too short"))'
}

@test "watchpoints that take turns in a cgroup are estimates too" {
    watch
    can_rotate
    need system
    ctrstat --strict -e "${W[0]}" -G / true 2>/dev/null || skip "cannot count in the root cgroup"
    count --slice 600000 -e "$eight" -G / work variables 10
    check 'column(.status)[4:] | unique == ["not-counted"]'
    # No store hits these watchpoints, and a slice that saw none is no estimate of the others.
    count --slice 1 -e "$eight" -G / work spin 300
    check 'column([.status, .value]) | unique == [["partial", 0]]' \
        'all(.counts[]; .running_ns < .enabled_ns and (.reason | mentions("no estimate")))'
}

@test "a pinned watchpoint stays exact while the others take turns" {
    watch
    can_rotate
    for mode in kernel user; do
        count --multiplex "$mode" --slice 1 -e "$five,${W[7]}:D" work variables 500
        check '.counts[5] | .status == "counted" and .value == 4000 and (has("note") | not)'
    done
}

@test "a register is not lent to a watchpoint of another domain" {
    watch
    need kernel
    count --slice 1 -e "${five%,*},${W[4]%:u}" work spin 20
    check '.counts[4] | .status == "not-counted" and (.reason | mentions("register is taken.*passes"))' \
        'column(.status)[:4] | unique == ["counted"]'
}

@test "a watchpoint that the kernel refuses in its turn has no value" {
    watch
    can_rotate
    count --slice 1 -e "${five%,*},mem:0x1001/8:w:u" work spin 100
    check 'column(.value) == [0, 0, 0, 0, null]' '.counts[4].reason | mentions("address")'
}

@test "a formula that subtracts is counted in one turn, and a negative result is flagged" {
    watch
    can_rotate
    local -r same_writes="[$(watchpoint)] - [mem:$(work address writes)/4:w:u]"
    count --slice 1 --define "debt=[${W[0]}] - [$(watchpoint)]" -e "debt,$eight" \
        sh -c 'work writes 300000000; true'
    check 'row("debt") | .status == "scaled" and .value < 0 and (.note | mentions("negative"))'
    table --multiplex passes --define "debt=[${W[0]}] - [${W[7]}]" --define "nil=$same_writes" \
        -e "debt,nil" work variables 10
    says '^ +-70 +debt \[1\]'
    says '\[1\] negative'
    says '^ +0 +nil( +[^[]*)?$'
}

# --- None

@test "none counts what fits in the order typed, and names each conflict" {
    watch
    count --multiplex none -e "$eight" work variables 10
    check 'column(.value) == [10, 20, 30, 40, null, null, null, null]' \
        ".counts[4:] | all(.status == \"not-counted\" and (.reason | test(\"conflict.*${W[3]}\")))"
}

@test "none spends no register on a range that cannot fit" {
    watch
    count --multiplex none -e "$(range 0 63),${W[0]},${W[1]}" work variables 10
    check 'column(.value) == [null, 10, 20]' '.counts[0].reason | mentions("its own 8 parts")'
}

# --- Options

@test "--strict refuses to launch what would be estimated or skipped" {
    watch
    can_rotate
    refused 'strict.*scaled.*passes' --strict -e "$five"
    refused 'strict.*scaled.*passes' --strict --multiplex user -e "$five"
    refused 'strict.*conflict' --strict --multiplex none -e "$five"
    refused 'strict.*multiple of its length' --strict --multiplex passes -e "$eight,mem:0x1001/8:w:u"
}

@test "--cutoff shows the counts above it, and says what it hid" {
    watch
    count --multiplex passes --cutoff 60 -e "$eight,mem:0x1001/8:w:u" work variables 10
    check 'column(.value) == [70, 80]' \
        'any(.warnings[]; mentions("hides 6 counts of 60 or less, and 1 that could not"))'
    table --cutoff 1e6 -e "${W[0]}" work variables 10
    says 'hides 1 count of'
    never_says mem:
    table --cutoff 1 -e mem:0x1001/8:w:u true
    says 'hides 1 event that could not be counted'
}

@test "--cutoff hides nothing from --strict" {
    watch
    count 125 --strict --cutoff 1e9 --multiplex passes -e "$five" sh -c 'kill -KILL $$'
    says 'strict.*not-counted'
}

@test "bad values name the option, and case does not matter" {
    refused 'multiplex.*kernel.*user.*passes.*none' --multiplex sometimes
    refused 'slice' --slice 0
    refused 'slice' --slice soon
    refused 'cutoff' --cutoff many
    refused 'cutoff' --cutoff nan
    plan --multiplex PASSES -e page-faults:u
}

@test "before Linux 5.13, the watchpoints that fit count all the time and the rest say why not" {
    watch
    via=(setarch --uname-2.6)
    count -e "$five" work variables 100
    check 'column(.value) == [100, 200, 300, 400, null]' 'column(.status)[:4] | unique == ["counted"]' \
        '.counts[4].reason | mentions("needs Linux 5.13")'
}

@test "a length that no debug register has is blamed, and not the address" {
    need user watchpoints
    [[ $(uname -m) == x86_64 ]] || skip "other CPUs watch any length"
    count -e mem:0x1000/3:w:u true
    check '.counts[0] | .status == "unsupported" and (.reason | mentions("1, 2, 4 or 8 bytes"))'
}
