#!/usr/bin/env bats
# Uncore boxes, in a guest whose module plants 1,000,000 x (socket + 1) + 100,000 x die +
# 1,000 x box + the low byte of the event's code.
# shellcheck disable=SC2016,SC2154

load helpers

# sweep_and_perf NAME: guest commands for the default sweep, and for perf's view of its boxes.
sweep_and_perf() {
    echo "count $1 --sweep cbox true"
    echo "record $1-perf perf stat -a --per-socket -x, --log-fd 1 -e uncore_cbox/event=0x34/ true"
}

setup_file() {
    { sweep_and_perf haswell && cat; } <<'GUEST' | boot intel
record matrix ctrstat -o - --sweep ' CHA' -e uncore_cbox/event=0x34/,UNC_C_CLOCKTICKS true
record csv ctrstat -o - --csv --sweep cbox -e uncore_cbox/event=0x34/ true
count imc --sweep imc true
count formula --sweep cbox --define 'share=UNC_C_TOR_INSERTS:ALL/UNC_C_LLC_LOOKUP:ANY' true
count rate --sweep imc --define 'rate=[uncore_imc/event=4/]/duration_time' true
count blend --define 'each=[uncore_imc/event=4/]/page-faults' -e each,page-faults true
count sums -e uncore_cbox/event=0x34/,uncore_cbox_2/event=0x34/,hswep_unc_cbo3::UNC_C_LLC_LOOKUP:ANY \
    -e hswep_unc_cbo9::UNC_C_LLC_LOOKUP:ANY true
boxed='-a --per-socket -e uncore_cbox/event=0x34/,uncore_imc/cas_count_read/ true'
record boxed-perf perf stat -x, $boxed
record boxed-x ctrstat -x, $boxed
record boxed-j ctrstat -j $boxed
record boxed-table /usr/libexec/ctrstat/perf stat $boxed
count boxes --per-box -e uncore_cbox/event=0x34/ true
count everywhere -a -e uncore_cbox/event=0x34/ true
count chosen -C 3 -e uncore_cbox/event=0x34/ true
count clocks -e UNC_C_CLOCKTICKS,uncore_cbox/event=0/,uncore_cbox/event=0xff/,uncore_imc/clockticks/ true
count mixed -e PAPI_TOT_CYC,page-faults,UNC_C_CLOCKTICKS true
record box self box uncore_cbox_2 3 UNC_C_LLC_LOOKUP:ANY
record box-everywhere self box uncore_cbox_2 -1 uncore_cbox/event=0x34/
record box-absent self box uncore_cbox_9 0 uncore_cbox/event=0x34/
record box-other self box uncore_cbox_1 0 uncore_imc/event=4/
record together self count task-clock uncore_cbox/event=0x34/ task-clock,uncore_cbox_1/event=0x35/
record doctor ctrcheck doctor --json
record check ctrcheck --json uncore
record level ctrstat -o - -e uncore_pcu/level/ true
five=$(for code in 1 2 3 4 5; do printf 'uncore_cbox/event=%s,steady=1/,' $code; done)
count turns -e "${five%,}" sleep 0.5
count passes --sweep cbox --multiplex passes -e "$(echo "${five%,}" | sed s/,steady=1//g)" true

echo 2 >/proc/sys/kernel/perf_event_paranoid
via=as-user
count user -e page-faults,uncore_cbox/event=0x34/ true
record user-matrix as-user ctrstat -o - --sweep cbox true
count user-strict --strict --sweep cbox echo ran
record user-check as-user ctrcheck --json uncore
via=

cpus=/sys/devices/system/cpu
count bystander --sweep cbox sh -c "echo 0 >$cpus/cpu3/online"
echo 1 >$cpus/cpu3/online
count owner --sweep cbox sh -c "echo 0 >$cpus/cpu2/online"
count heir --sweep cbox true
count returned -a --per-socket -e uncore_cbox/event=0x34/,cpu-clock \
    sh -c "echo 0 >$cpus/cpu3/online; sleep 0.2; echo 1 >$cpus/cpu3/online"
record socket ctrstat -o - --sweep cbox -e uncore_cbox/event=0x34/ sh -c "echo 0 >$cpus/cpu3/online"
GUEST
    { sweep_and_perf sandy && cat; } <<'GUEST' | boot intel --cpu SandyBridge,model=45
count occupancy --sweep cbox -e UNC_C_TOR_OCCUPANCY:ALL true
GUEST
    { sweep_and_perf ivy && cat; } <<'GUEST' | boot intel --cpu IvyBridge
count lookup --sweep cbox -e UNC_CBO_CACHE_LOOKUP:STATE_I:ANY_FILTER true
GUEST
    boot intel --cpu Skylake-Server --smp 4,sockets=2,dies=2 --kernel-args planted.boxes=30 <<'GUEST'
count dies --sweep cbox -e UNC_C_TOR_INSERTS:IA --timeout 10
count packages --per-socket -e uncore_pcu/per_die/,uncore_pcu/per_package/ true
GUEST
}

# planted EVENT CODE: the report has just the planted cells of 2 sockets by 4 boxes.
planted() {
    holds "[.counts[] | select(.event == \"$1\") | [.scope, .status, .value]] ==
        [range(2) as \$socket | range(4) as \$box | [{\$socket, box: \"uncore_cbox_\(\$box)\"},
         \"counted\", 1000000 * (\$socket + 1) + 1000 * \$box + $(($2))]]"
}

# agrees_with_perf NAME: the first event's totals for each socket are perf's.
agrees_with_perf() {
    recorded "$1-perf"
    local -r totals=$(awk -F, '/^S[0-9]/ { print $3 }' <<<"$output" | paste -sd,)
    recorded "$1"
    holds ".counts[0].event as \$first | [.counts[] | select(.event == \$first)] |
        group_by(.scope.socket) | map(map(.value) | add) == [$totals]"
}

# shows LINE...: the table has each line, however it is spaced.
shows() {
    local line
    for line; do
        tr -s ' ' <<<"$output" | grep -qxE -- " $line" || { echo "no line: $line" && return 1; }
    done
}

@test "Haswell-EP: the sweep returns each planted value, and perf's totals" {
    agrees_with_perf haswell
    planted UNC_C_LLC_LOOKUP:DATA_READ 0x34
    planted UNC_C_TOR_INSERTS:MISS_OPCODE:OPC_DRD 0x35
    holds '.sweep == "uncore_cbox"' '.counts | length == 16'
}

@test "Sandy Bridge-EP: likewise, and for UNC_C_TOR_OCCUPANCY:ALL" {
    agrees_with_perf sandy
    planted UNC_C_LLC_LOOKUP:DATA_READ 0x34
    planted UNC_C_TOR_INSERTS:MISS_OPCODE:OPC_DRD 0x35
    recorded occupancy
    planted UNC_C_TOR_OCCUPANCY:ALL 0x36
}

@test "Ivy Bridge: likewise, and for UNC_CBO_CACHE_LOOKUP:STATE_I:ANY_FILTER" {
    agrees_with_perf ivy
    planted UNC_CBO_CACHE_LOOKUP:STATE_MESI:ANY_FILTER 0x34
    recorded lookup
    planted UNC_CBO_CACHE_LOOKUP:STATE_I:ANY_FILTER 0x34
}

@test "the matrix has totals and the imbalance, and a mean for a clock" {
    recorded matrix
    shows 'S0 S1 all' 'uncore_cbox_3 1,003,052 2,003,052 3,006,104' \
        'total 4,006,208 8,006,208 12,012,416' 'imbalance 0.15% 0.07% 33.40%' \
        'mean 1,001,500 2,001,500 1,501,500'
}

@test "JSON and CSV have the imbalance of each socket and of the machine" {
    recorded haswell
    holds '[.metrics[] | select(.name == "imbalance(UNC_C_LLC_LOOKUP:DATA_READ)") |
        [.scope.socket, (.value * 100 | round)]] == [[0, 15], [1, 7], [null, 3340]]'
    recorded csv
    [[ $(grep -c 'uncore_cbox_[0-3]' <<<"$output") == 8 ]]
    [[ $(grep -c 'imbalance(' <<<"$output") == 3 ]]
}

@test "a sweep's reports follow the schema" {
    /usr/bin/python3 -c 'import jsonschema' || skip "jsonschema is not installed"
    /usr/bin/python3 "$BATS_TEST_DIRNAME/../cli/validate.py" "$BATS_TEST_DIRNAME/../../docs/schema" \
        "$BATS_FILE_TMPDIR"/{haswell,imc,formula,owner,dies}.stdout
}

@test "memory controllers are swept in the scale and unit of sysfs" {
    recorded imc
    holds '[.counts[].event] | unique == ["uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/"]' \
        '[.counts[:4][].raw] == [1000004, 1001004, 2000004, 2001004]' \
        'all(.counts[]; .unit == "MiB" and (.raw as $raw | .value | within(1e-7; $raw / 16384)))'
}

@test "a ratio is worked out for each box and has no sum, unlike a rate" {
    recorded formula
    holds '.counts | length == 8 and all(.averaged)' \
        '.counts[7].value | within(1e-7; 2003053 / 2003052)'
    recorded rate
    holds '.counts | length == 4 and all(.averaged == null and .value > 0)'
}

@test "a formula may mix core and uncore events, and is then socket-wide" {
    recorded blend
    holds 'counted("each") * counted("page-faults") | within(1e-7; 6002016)' \
        'row("each").note | test("socket-wide")'
}

@test "a family is every box of every socket, and a number is that box" {
    recorded sums
    holds 'counted("uncore_cbox/event=0x34/") == 12012416' \
        'counted("uncore_cbox_2/event=0x34/") == 3004104' \
        'counted("hswep_unc_cbo3::UNC_C_LLC_LOOKUP:ANY") == 3006104' \
        '.counts[3] | lacks_value("unsupported") and (.reason | test("no uncore_cbox_9"))'
    recorded boxes
    holds '[.counts[] | [.scope, .value]] ==
        [range(4) | [{box: "uncore_cbox_\(.)"}, 3000104 + 2000 * .]]'
}

@test "-a counts each box once, and -C the boxes of those CPUs' sockets" {
    recorded everywhere
    holds '[.counts[].value] == [12012416]'
    recorded chosen
    holds '[.counts[].value] == [8006208]' '.counts[0].note | test("socket-wide")'
}

@test "Skylake-SP: 30 CHAs are counted on each die, but a .per-pkg event once for a socket" {
    recorded dies
    holds '[.counts[] | [.scope.socket, .scope.die, .value]] == [range(2) as $socket |
        range(2) as $die | range(30) | [$socket, $die, 1000053 + 1e6 * $socket + 1e5 * $die + 1e3 * .]]'
    recorded packages
    holds '[.counts[].value] == [2100002, 4100002, 1000002, 2000002]'
}

@test "a .snapshot event is a level, with no rate" {
    recorded level
    shows '3,000,508 uncore_pcu/level/ \[1\]'
    [[ $output == *"as read at the end"* ]]
}

@test "clocks are averaged and say so, under any spelling" {
    recorded clocks
    holds '[.counts[].value] == [1501500, 1501500, 1500255, 1500755]' \
        'all(.counts[]; .note | test("a clock, so the average"))'
}

@test "in a mixed run, only the uncore event is socket-wide" {
    recorded mixed
    holds 'counted("UNC_C_CLOCKTICKS") == 1501500' \
        'row("UNC_C_CLOCKTICKS").note | test("socket-wide")' \
        'counted("page-faults") > 0 and row("page-faults").note == null' \
        'row("PAPI_TOT_CYC") | lacks_value("unsupported")'
}

@test "five events take turns on a box's four counters, or are exact in passes" {
    recorded turns
    holds '.counts | length == 5' 'any(.counts[]; .status == "scaled")' \
        'all(.counts[]; .enabled_ns as $time | .value | within(25; $time))'
    recorded passes
    holds '.runs | length == 2'
    local code
    for code in 1 2 3 4 5; do
        planted "uncore_cbox/event=$code/" $code
    done
}

@test "without privilege the boxes are denied, with the setting that would allow them" {
    recorded user
    holds 'counted("page-faults") > 0' \
        '.counts[1] | lacks_value("denied") and (.reason | test("perf_event_paranoid=0"))'
    recorded user-matrix
    shows 'denied UNC_C_LLC_LOOKUP:DATA_READ \[1\]'
    recorded user-strict 125
    [[ $output != *ran* && $stderr == *denied* ]]
}

@test "rows are partial when the CPU that reads their boxes goes offline" {
    recorded owner
    holds '[.counts[] | [.scope.socket, .status]] | unique == [[0, "counted"], [1, "partial"]]' \
        'explanations | test("CPU 2 went offline")'
    recorded returned
    holds '[.counts[].status] == ["counted", "partial", "counted", "partial"]'
    recorded socket
    shows 'total 4,006,208 >8,006,208 >12,012,416' 'imbalance 0.15% ~0.07% ~33.40%'
}

@test "another CPU's going offline costs nothing, and a later run follows the cpumask" {
    recorded bystander
    planted UNC_C_LLC_LOOKUP:DATA_READ 0x34
    recorded heir
    planted UNC_C_LLC_LOOKUP:DATA_READ 0x34
}

@test "perf's formats give uncore rows as perf does" {
    recorded boxed-perf
    local -r rows=$(cut -d, -f1-5 <<<"$stderr")
    [[ $rows == S0,1,4006208,,uncore_cbox/*S1,1,244.20,MiB,uncore_imc/* ]]
    recorded boxed-x
    [[ $(cut -d, -f1-5 <<<"$stderr") == "$rows" ]]
    recorded boxed-table
    [[ $(grep '^S' <<<"$stderr" | xargs) == "$(tr , ' ' <<<"$rows" | xargs)" ]]
    recorded boxed-j
    output=$(jq -s . <<<"$stderr")
    holds 'map([.socket, (."counter-value" | tonumber | floor), .unit]) ==
        [["S0", 4006208, ""], ["S0", 122, "MiB"], ["S1", 8006208, ""], ["S1", 244, "MiB"]]'
}

@test "the library counts one box, on one socket or on all" {
    recorded box
    found '. == {set0_value0: 2002052, set0_status0: 0}'
    recorded box-everywhere
    found '. == {set0_value0: (1002052 + 2002052), set0_status0: 0}'
    recorded box-absent 1
    [[ $stderr == *"no box called 'uncore_cbox_9'"* ]]
    recorded box-other 1
    [[ $stderr == *"no event of the box uncore_cbox_1"* ]]
}

@test "the library runs a thread's set, an uncore set and a mixed one together" {
    recorded together
    found '[.set0_status0, .set1_status0, .set2_status0, .set2_status1] == [0, 0, 0, 0]' \
        '.set1_value0 == 4 * 3000000 + 2 * 6000 + 8 * 52' '.set2_value1 == 1001053 + 2001053' \
        '.set0_value0 > 0 and .set2_value0 > 0'
}

@test "doctor lists the boxes, and knows the emulator" {
    recorded doctor
    holds 'finding("uncore-pmus") | .summary == "uncore_cbox (4), uncore_imc (2), uncore_pcu" and .value == 7' \
        'finding("hypervisor").summary == "QEMU, emulating"' \
        'finding("libpfm4").summary | contains("hswep_unc_cbo")'
}

@test "ctrcheck reads each box on each socket, beside a core event" {
    recorded check
    holds '[.checks[0].lines[].verdict] | unique == ["pass"]' \
        '[.checks[0].lines[:6][] | [.label, .lowest, .highest]] ==
            [(range(4) | ["uncore_cbox_\(.)", 1000000 + 1000 * ., 2000000 + 1000 * .]),
             (range(2) | ["uncore_imc_\(.)", 1000255 + 1000 * ., 2000255 + 1000 * .])]' \
        '[.checks[0].lines[6:][].label] == ["uncore_pcu", "task-clock"]'
    recorded user-check 77
    holds '.checks[0].lines | length == 7 and all(.reason | test("perf_event_paranoid"))'
}
