#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Quoted filters are jq's, and helpers.bash sets variables.
# Linux's uncore, RAPL, C-state and msr drivers on Xeons. At each run of exact-pulse, a box counts
# 10^9 x (socket + 1) + 10^8 x die + 10^6 x box + its event and unit mask.

load x86

# sweep_and_perf NAME CODE: guest commands for the default sweep, and for perf's view of its first event.
sweep_and_perf() {
    echo "count $1 --sweep cbox exact-pulse"
    echo "record $1-perf perf stat -a --per-socket -x, --log-fd 1 -e uncore_cbox/config=$2/ exact-pulse"
}

# The host's own PAPI and LIKWID serve, if it can run what the guest does.
build_marked_programs() {
    local -r folder=$BATS_FILE_TMPDIR/marked
    mkdir "$folder"
    guests_run_here && [[ $(uname -m) == x86_64 ]] || return 0
    "$BATS_TEST_DIRNAME/../workloads/markers/build" "$folder"
    ldd "$folder"/{player,fortran} | awk '$2 == "=>" && $1 !~ /^lib[cm]\.so/ { print $3 }' | sort -u |
        xargs cp -t "$folder"
}

setup_file() {
    { sweep_and_perf haswell 0x334 && cat; } <<'GUEST' | boot_x86 --cpu hsw_ep --smp 4,sockets=2 --nodes 2
lookups=uncore_cbox/event=0x34/
record matrix ctrstat -o - --sweep ' CHA' -e $lookups,UNC_C_CLOCKTICKS exact-pulse
record csv ctrstat -o - --csv --sweep cbox -e $lookups exact-pulse
count imc --sweep imc exact-pulse
count formula --sweep cbox --define 'share=UNC_C_TOR_INSERTS:ALL/UNC_C_LLC_LOOKUP:ANY' exact-pulse
count rate --sweep imc --define 'rate=[uncore_imc/event=4/]/duration_time' exact-pulse
count blend --define 'each=[uncore_imc/event=4/]/instructions:u' -e each exact-pulse
count sums -e $lookups,uncore_cbox_1/event=0x34/,hswep_unc_cbo1::UNC_C_LLC_LOOKUP:ANY \
    -e hswep_unc_cbo9::UNC_C_LLC_LOOKUP:ANY exact-pulse
boxed="-a --per-socket -e $lookups,uncore_imc/cas_count_read/,power/energy-pkg/ exact-pulse"
record boxed-perf perf stat -x, $boxed
record boxed-x ctrstat -x, $boxed
record boxed-j ctrstat -j $boxed
record boxed-table /usr/libexec/ctrstat/perf stat $boxed
count boxes --per-box -e $lookups exact-pulse
count everywhere -a -e $lookups exact-pulse
count chosen -C 3 -e $lookups exact-pulse
count nodes --per-node -e $lookups exact-pulse
count clocks -e UNC_C_CLOCKTICKS,uncore_cbox/event=0/,uncore_imc/event=0xff/ exact-pulse
count mixed -e PAPI_TOT_CYC:u,UNC_C_CLOCKTICKS exact-pulse
count metrics -M power,memory_bandwidth exact-pulse
count traffic --all-user -M L2,L3,MEM,ENERGY exact-pulse
count region-boxes --regions=process -e $lookups,power/energy-pkg/ team 2 1000
conflict filter -e '{UNC_C_LLC_LOOKUP:DATA_READ:STATE_M,UNC_C_LLC_LOOKUP:DATA_READ:STATE_I}'
count filter-passes --multiplex passes -e UNC_C_LLC_LOOKUP:DATA_READ:STATE_M,UNC_C_LLC_LOOKUP:WRITE:STATE_I exact-pulse
record doctor ctrcheck doctor --json
five=$(printf 'uncore_cbox/event=%d/,' 2 3 4 5)uncore_cbox/event=6/
count passes --sweep cbox --multiplex passes -e $five exact-pulse

echo 2 >/proc/sys/kernel/perf_event_paranoid
via=as-user
count user -e page-faults,$lookups true
record user-matrix as-user ctrstat -o - --sweep cbox true
count user-strict --strict --sweep cbox echo ran
record user-check as-user ctrcheck --json uncore
via=

cpus=/sys/devices/system/cpu
count bystander --sweep cbox sh -c "exact-pulse; echo 0 >$cpus/cpu3/online"
echo 1 >$cpus/cpu3/online
count owner --sweep cbox sh -c "exact-pulse; echo 0 >$cpus/cpu2/online"
count heir --sweep cbox exact-pulse
count returned -a --per-socket -e $lookups,cpu-clock \
    sh -c "echo 0 >$cpus/cpu3/online; sleep 0.2; echo 1 >$cpus/cpu3/online"
record socket ctrstat -o - --sweep cbox -e $lookups sh -c "exact-pulse; echo 0 >$cpus/cpu3/online"
echo 1 >$cpus/cpu2/online
cp "$(which exact-loop)" /setuid && chown 1 /setuid && chmod u+s /setuid
visit() {
    count "$1" -e instructions:u sh -c "echo 1 >$cpus/cpu3/online; taskset 8 $2; echo 0 >$cpus/cpu3/online"
}
visit late-cpu exact-loop
visit late-cpu-setuid /setuid
echo 1 >$cpus/cpu3/online

record box self box uncore_cbox_1 3 UNC_C_LLC_LOOKUP:ANY exact-pulse
record box-everywhere self box uncore_cbox_1 -1 $lookups exact-pulse
record box-absent self box uncore_cbox_9 0 $lookups true
record box-other self box uncore_cbox_1 0 uncore_imc/event=4/ true

pulse-at-syscalls
record together self count task-clock $lookups task-clock,uncore_cbox_1/event=0x35/
count turns -e $five dd if=/dev/zero of=/dev/null bs=1 count=5000 status=none
GUEST

    { sweep_and_perf sandy 0x334 && cat; } <<'GUEST' | boot_x86 --cpu snb_ep --smp 2
count occupancy --sweep cbox -e UNC_C_TOR_OCCUPANCY:ALL exact-pulse
GUEST
    sweep_and_perf ivy 0x8f34 | boot_x86 --cpu ivb --smp 2

    build_marked_programs
    boot_x86 --cpu skx --smp 4,sockets=2,dies=2 --add "$BATS_FILE_TMPDIR/marked" <<'GUEST'
count_team team
count region-roofline --regions=process --all-user -M MEM_DP team 2 1000000
count whole-roofline --all-user -M MEM_DP exact-pulse
if [ -e marked/player ]; then
    via="env LD_LIBRARY_PATH=$PWD/marked PAPI_EVENTS=PAPI_TOT_INS"
    count marked-c --markers --all-user marked/player init 3t[ 3[ begin=papi1 s100000 end=papi1 begin=papi2 s200000 end=papi2 \
        start=likwid1 s100000 stop=likwid1 start=likwid2 s200000 stop=likwid2 ] ] close
    echo 0 >/proc/sys/kernel/randomize_va_space
    for turns in 100000 200000; do
        count marked-c-$turns --markers --all-user marked/player init 20[ begin=papi1 s$turns end=papi1 \
            start=likwid1 s$turns stop=likwid1 ] close
        count marked-fortran-$turns --markers --all-user --env OMP_THREAD_LIMIT=1 sh -c "exec marked/fortran $turns >&2"
    done
    count marked-fortran --markers --all-user sh -c 'exec marked/fortran >&2'
    echo 2 >/proc/sys/kernel/randomize_va_space
    via=
fi
planted skx INST_RETIRED:ANY_P
count skx-tree --td-level 2 --all-user --multiplex passes exact-loop
count dies --sweep cbox -e UNC_C_TOR_INSERTS:IA exact-pulse
count one-die -C 1 -e uncore_cha_0/event=1/ exact-pulse
conflict opcodes --multiplex none -e UNC_C_TOR_INSERTS:IRQ:OPC0_DRD,UNC_C_TOR_INSERTS:IRQ:OPC0_RFO
GUEST

    # Each socket is two NUMA nodes, as with sub-NUMA clustering.
    boot_x86 --cpu icx --smp 4,sockets=2 --nodes 4 <<'GUEST'
planted icx inst_retired.any
conflict low-counters -e "{$(printf 'MEM_LOAD_RETIRED:%s,' L1_HIT L2_HIT L3_HIT L1_MISS L2_MISS)cycles}"
count idle-clock -e uncore_imc/clockticks/ exact-pulse
count idle-sweep --sweep imc exact-pulse
record idle-matrix ctrstat -o - --sweep imc -e uncore_imc/clockticks/ exact-pulse
count shared-by-nodes -a --per-node -e uncore_cha_0/event=1/,instructions exact-pulse
record shared-by-nodes-x ctrstat -a --per-node -j -e uncore_cha_0/event=1/,instructions exact-pulse
c6=cstate_core/c6-residency/
count one-core -C 1 -e $c6 exact-pulse
count each-core -a --per-core -e $c6,uncore_cha_0/event=1/ exact-pulse
margin=msr/cpu_thermal_margin/
count margin -C 0 -e $margin true
count margins -a -e $margin true
count margin-of-children -e $margin taskset -c 0 sh -c 'exact-forks; exact-forks; :'
count margin-by-process --per-process -e $margin,instructions taskset -c 0 exact-forks
count falling -C 0 -I 50 -e $margin sh -c 'sleep 0.3; exact-pulse; sleep 0.3'
record level ctrstat -o - -C 0 -e $margin true
pulse-at-syscalls
record check ctrcheck --json uncore
count no-reading -C 0 -e $margin true
GUEST
}

# swept EVENT CODE SOCKETS: the report has just the planted cells of that many sockets by 2 boxes.
swept() {
    holds "[.counts[] | select(.event == \"$1\") | [.scope, .status, .value]] ==
        [range($3) as \$socket | range(2) as \$box | [{\$socket, box: \"uncore_cbox_\(\$box)\"},
         \"counted\", 1e9 * (\$socket + 1) + 1e6 * \$box + $(($2))]]"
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

@test "Skylake-SP and Ice Lake-SP count what is planted, by every kind of name, as perf does" {
    is_planted skx INST_RETIRED:ANY_P 196000
    is_planted icx inst_retired.any 196000
    reads_agree skx
    reads_agree icx
}

@test "Haswell-EP: the sweep returns each planted value, and perf's totals" {
    agrees_with_perf haswell
    swept UNC_C_LLC_LOOKUP:DATA_READ 0x334 2
    swept UNC_C_TOR_INSERTS:MISS_OPCODE:OPC_DRD 0x335 2
    holds '.sweep == "uncore_cbox"' '.counts | length == 8'
}

@test "Sandy Bridge-EP: likewise, and for UNC_C_TOR_OCCUPANCY:ALL" {
    agrees_with_perf sandy
    swept UNC_C_LLC_LOOKUP:DATA_READ 0x334 1
    swept UNC_C_TOR_INSERTS:MISS_OPCODE:OPC_DRD 0x335 1
    recorded occupancy
    swept UNC_C_TOR_OCCUPANCY:ALL 0x836 1
}

@test "Ivy Bridge: likewise" {
    agrees_with_perf ivy
    swept UNC_CBO_CACHE_LOOKUP:STATE_MESI:ANY_FILTER 0x8f34 1
    swept UNC_CBO_CACHE_LOOKUP:STATE_I:ANY_FILTER 0x8834 1
}

@test "the matrix has totals and the imbalance, and a mean for a clock" {
    recorded matrix
    shows 'S0 S1 all' 'uncore_cbox_1 1,001,000,052 2,001,000,052 3,002,000,104' \
        'total 2,001,000,104 4,001,000,104 6,002,000,208' 'imbalance 0.05% 0.02% 33.36%' \
        'mean 1,000,500,000 2,000,500,000 1,500,500,000'
}

@test "JSON and CSV have the imbalance of each socket and of the machine" {
    recorded haswell
    holds '[.metrics[] | select(.name == "imbalance(UNC_C_LLC_LOOKUP:DATA_READ)") |
        [.scope.socket, (.value * 100 | round)]] == [[0, 5], [1, 2], [null, 3336]]'
    recorded csv
    [[ $(grep -c 'uncore_cbox_[01]' <<<"$output") == 4 ]]
    [[ $(grep -c 'imbalance(' <<<"$output") == 3 ]]
}

@test "a sweep's reports follow the schema" {
    /usr/bin/python3 "$BATS_TEST_DIRNAME/../cli/validate.py" "$BATS_TEST_DIRNAME/../../docs/schema" \
        "$BATS_FILE_TMPDIR"/{haswell,imc,formula,owner,dies,idle-sweep,falling}.stdout
}

@test "memory controllers are swept in the scale and unit of sysfs" {
    recorded imc
    holds '[.counts[].event] | unique == ["uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/"]' \
        '[.counts[:8][].raw] == [range(2) as $socket | range(4) | 1e9 * ($socket + 1) + 1e6 * . + 772]' \
        'all(.counts[]; .unit == "MiB" and (.raw as $raw | .value | within(1e-7; $raw / 16384)))'
}

@test "power and memory bandwidth are the planted joules and bytes over the elapsed time" {
    recorded metrics
    holds 'counted("power/energy-pkg/") == 3' \
        '.runs[0].elapsed_ns as $ns | [.metrics[].value * $ns] | (.[0] | within(0.01; 3e9))
            and (.[1] | within(0.01; 64 * (2 * 12012e6 + 8 * (772 + 3076))))'
}

@test "LIKWID's groups give the planted traffic and energy" {
    recorded traffic
    holds 'all(.metrics[]; .status == "counted")' \
        "(.metrics | map({(.name): .value}) | add) as \$m | (\$m.l2_volume | within(0.01; 64000 * $((0x151 + 0x10f0))))
            and (\$m.l3_volume | within(0.01; 64000 * $((0x7f1 + 0x40f0))))
            and (\$m.memory_volume | within(0.01; 64 * (2 * 12012e6 + 8 * (772 + 3076))))
            and \$m.package_energy == 3 and (\$m.l2_bandwidth * .runs[0].elapsed_ns | within(0.01; \$m.l2_volume))"
}

@test "a ratio is worked out for each box and has no sum, unlike a rate" {
    recorded formula
    holds '.counts | length == 4 and all(.averaged)' \
        '.counts[3].value | within(1e-7; 2001002101 / 2001004404)'
    recorded rate
    holds '.counts | length == 8 and all(.averaged == null and .value > 0)'
}

@test "a formula may mix core and uncore events, and is then socket-wide" {
    recorded blend
    holds 'counted("each") | within(1e-7; 12012000032 / 1e7)' 'row("each").note | test("socket-wide")'
}

@test "a family is every box of every socket, and a number is that box" {
    recorded sums
    holds 'counted("uncore_cbox/event=0x34/") == 6002000208' \
        'counted("uncore_cbox_1/event=0x34/") == 3002000104' \
        'counted("hswep_unc_cbo1::UNC_C_LLC_LOOKUP:ANY") == 3002008808' \
        '.counts[3] | lacks_value("unsupported") and (.reason | test("no uncore_cbox_9"))'
    recorded boxes
    holds '[.counts[] | [.scope, .value]] == [range(2) | [{box: "uncore_cbox_\(.)"}, 3000000104 + 2e6 * .]]'
}

@test "-a counts each box once, and -C the boxes of those CPUs' sockets, dies or cores" {
    recorded everywhere
    holds '[.counts[].value] == [6002000208]'
    recorded chosen
    holds '[.counts[].value] == [4001000104]' '.counts[0].note | test("socket-wide")'
    recorded one-die
    holds '[.counts[].value] == [1100000001]' '.counts[0].note | test("die-wide")'
    recorded one-core
    holds '[.counts[].value] == [2000]' '.counts[0].note | test("core-wide")'
}

@test "--per-core splits a PMU that each core has, and leaves a socket's whole" {
    recorded each-core
    holds '[.counts[] | [.scope.socket, .scope.core, .value]] ==
        [[0, 0, 1000], [0, 1, 2000], [1, 0, 3000], [1, 1, 4000], [0, null, 1000000001], [1, null, 2000000001]]'
}

@test "--per-node gives a node a socket's count only if it is the whole socket" {
    recorded nodes
    holds '[.counts[] | [.scope, .value]] == [[{node: 0}, 2001000104], [{node: 1}, 4001000104]]'
    recorded shared-by-nodes
    holds '[.counts[].scope] == [{socket: (0, 1)}, {node: range(4)}]' \
        '[.counts[:2][].value] == [1000000001, 2000000001]' '.counts[0].note | test("several NUMA nodes")'
    recorded shared-by-nodes-x
    [[ $(jq -r .node <<<"$stderr" | sort | xargs) == 'N0 N1 N2 N3 S0 S1' ]]
}

@test "Skylake-SP: the CHAs are counted on each die" {
    recorded dies
    holds '[.counts[] | [.scope.socket, .scope.die, .value]] == [range(2) as $socket | range(2) as $die |
        range(4) | [$socket, $die, 1e9 * ($socket + 1) + 1e8 * $die + 1e6 * . + 12597]]'
}

@test "a conflict names the filter that a box's events share, or counters 0 to 3" {
    conflicts filter UNC_C_LLC_LOOKUP:DATA_READ:STATE_I 'needs the filter of line states.*STATE_M'
    conflicts opcodes UNC_C_TOR_INSERTS:IRQ:OPC0_RFO 'needs the filter of opcodes.*OPC0_DRD'
    conflicts low-counters MEM_LOAD_RETIRED:L2_MISS 'wants one of counters 0-3, and none is left after 4 others'
    recorded filter-passes
    holds '.runs | length == 2' '[.counts[].value] == [6002003280, 6002005328]'
}

@test "Ice Lake-SP's idle memory boxes are left out of a clock's mean and of the imbalance" {
    recorded idle-clock
    holds 'counted("uncore_imc/clockticks/") == 1505000000'
    recorded idle-sweep
    holds '[.metrics[] | select(.scope.socket == 0) | [(.value * 100 | round), (.note | test("not to be in use"))]] ==
        [[50, true], [50, true]]' '[.counts[] | select(.value == 0)] | length == 16'
    recorded idle-matrix
    shows 'uncore_imc_2 0 0 0' 'mean 1,005,000,000 2,005,000,000 1,505,000,000'
}

@test "ctrcheck reads each box on each socket, and skips the idle memory boxes" {
    recorded check 1
    holds '[.checks[0].lines[] | select(.label | test("^uncore_(cha|imc)_[0-9]")) | [.label, .verdict]] ==
        [(range(4) | ["uncore_cha_\(.)", "pass"]),
         (range(12) | ["uncore_imc_\(.)", if . % 3 == 2 then "skip" else "pass" end])]' \
        '.checks[0].lines[-1] | [.label, .verdict] == ["instructions", "pass"]'
    # The plugin does not model the free-running counters, so no box of that family ticks.
    holds '[.checks[0].lines[] | select(.label | test("imc_free_running")).verdict] | unique == ["fail"]'
    recorded user-check 77
    holds '.checks[0].lines | all(.reason | test("perf_event_paranoid"))'
}

@test "a .snapshot event is a level: it has no rate, falls with its reading, and is never added up" {
    recorded margin
    local -r margin=$(jq '.counts[0].value' <<<"$output")
    ((margin > 20 && margin < 40))
    recorded margins
    holds ".counts[0] | .value == $margin + 3 and (.note | test(\"mean\"))"
    recorded margin-of-children
    holds ".counts[0].value == $margin"
    recorded margin-by-process
    holds "row(\"msr/cpu_thermal_margin/\") | .scope == {} and .value == $margin"
    recorded falling
    holds "[.intervals[].counts[0].value] | .[0] == $margin and .[-1] == $margin - 1 and
        unique == [$margin - 1, $margin]" ".counts[0].value == $margin - 1"
    recorded level
    shows "$((margin - 1)) C msr/cpu_thermal_margin/ \[1\]"
    recorded no-reading
    holds '.counts[0] | lacks_value("not-counted")'
}

@test "clocks are averaged and say so, under any spelling" {
    recorded clocks
    holds '[.counts[].value] == [1500500000, 1500500000, 1501500255]' \
        'all(.counts[]; .note | test("a clock, so the average"))'
}

@test "in a mixed run, only the uncore event is socket-wide" {
    recorded mixed
    holds 'counted("UNC_C_CLOCKTICKS") == 1500500000' 'row("UNC_C_CLOCKTICKS").note | test("socket-wide")' \
        'counted("PAPI_TOT_CYC:u") == 20000000 and row("PAPI_TOT_CYC:u").note == null'
}

@test "five events take turns on a box's four counters, or are exact in passes" {
    recorded turns
    holds '.counts | length == 5 and all(.status == "scaled" and .raw > 0 and .value > .raw)'
    recorded passes
    holds '.runs | length == 2'
    local code
    for code in 2 3 4 5 6; do
        swept "uncore_cbox/event=$code/" $code 2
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
    shows 'total 2,001,000,104 >4,001,000,104 >6,002,000,208' 'imbalance 0.05% ~0.02% ~33.36%'
}

@test "another CPU's going offline costs nothing, and a later run follows the cpumask" {
    recorded bystander
    swept UNC_C_LLC_LOOKUP:DATA_READ 0x334 2
    recorded heir
    swept UNC_C_LLC_LOOKUP:DATA_READ 0x334 2
}

@test "execs are watched on a CPU that is online for only a part of the run" {
    recorded late-cpu
    holds 'counted("instructions:u") > 10000000'
    recorded late-cpu-setuid
    holds '.counts[0] | .status == "partial" and (.reason | contains("exec of '"'setuid'"'"))'
}

@test "perf's formats give uncore rows as perf does" {
    recorded boxed-perf
    local -r rows=$(cut -d, -f1-5 <<<"$stderr")
    [[ $rows == S0,1,2001000104,,uncore_cbox/*S1,1,2.00,Joules,power/* ]]
    recorded boxed-x
    [[ $(cut -d, -f1-5 <<<"$stderr") == "$rows" ]]
    recorded boxed-table
    [[ $(grep '^S' <<<"$stderr" | xargs) == "$(tr , ' ' <<<"$rows" | xargs)" ]]
    recorded boxed-j
    output=$(jq -s . <<<"$stderr")
    holds 'map([.socket, (."counter-value" | tonumber | floor), .unit]) ==
        [["S0", 2001000104, ""], ["S0", 244507, "MiB"], ["S0", 1, "Joules"],
         ["S1", 4001000104, ""], ["S1", 488647, "MiB"], ["S1", 2, "Joules"]]'
}

@test "the library counts one box, on one socket or on all" {
    recorded box
    found '. == {set0_value0: 2001004404, set0_status0: 0}'
    recorded box-everywhere
    found '. == {set0_value0: (1001000052 + 2001000052), set0_status0: 0}'
    recorded box-absent 1
    [[ $stderr == *"no box called 'uncore_cbox_9'"* ]]
    recorded box-other 1
    [[ $stderr == *"no event of the box uncore_cbox_1"* ]]
}

@test "the library runs a thread's set, an uncore set and a mixed one together" {
    recorded together
    found '[.set0_status0, .set1_status0, .set2_status0, .set2_status1] == [0, 0, 0, 0]' \
        '[.set0_value0, .set2_value0] | all(. > 0)' '.set1_value0 >= 6002000208' '.set2_value1 >= 3002000106'
}

@test "doctor lists the boxes, and knows the emulator" {
    recorded doctor
    holds 'finding("uncore-pmus").summary | contains("uncore_cbox (2)") and contains("uncore_imc (4)")' \
        'finding("hypervisor").summary | startswith("QEMU")' \
        'finding("libpfm4").summary | contains("hswep_unc_cbo")'
}

# Of its 80 million slots, a thread owns half and the part that one_thread_active has of ref_xclk.
@test "Skylake-SP's tree has the shares of the planted counts" {
    local -r percent="(400 * (1 + $((0x23c)) / 30000))"
    recorded skx-tree
    holds "share(\"retiring\") | within(1e-6; $((0x2c2)) / $percent)" \
        "share(\"frontend_bound\") | within(1e-6; $((0x19c)) / $percent)" \
        "share(\"bad_speculation\") | within(1e-6; $((0x10e + 4 * 0x10d - 0x2c2)) / $percent)" \
        "share(\"backend_bound\") | within(1e-6; 100 - $((0x10e + 4 * 0x10d + 0x19c)) / $percent)" \
        "share(\"fetch_latency\") | within(1e-6; $((4 * 0x400019c)) / $percent)" \
        '.metrics | map(select(.topdown)) | length == 12 and all(.status == "counted")'
}

@test "a region of the whole process has every thread's instructions, on two sockets" {
    team_is_whole team
}

@test "a region of the whole process has the sockets' events and energy between its marks" {
    recorded region-boxes
    holds '.counts | all(.status == "counted")' \
        "[.counts[] | select(.scope.region == \"pulse\").value] == [2 * (6002e6 + 4 * $((0x34))), 6]" \
        "[.counts[] | select(.scope.region == null).value] == [3 * (6002e6 + 4 * $((0x34))), 9]" \
        '[.counts[] | select(.scope.region == "pool").value] == [0, 0]'
}

@test "MEM_DP gives a region its planted traffic, bandwidth and arithmetic intensity" {
    local -r metrics='(.metrics | map(select(.scope.region == $region and .status == "counted") | {(.name): .value}) | add)'
    recorded whole-roofline
    local -r one=$(jq -c "null as \$region | $metrics" <<<"$output")
    recorded region-roofline
    # The region has two pulses and 6,000,000 instructions, where exact-pulse has one and 10,000,000.
    local -r both="$one as \$one | \"pulse\" as \$region | $metrics as \$m"
    holds "$both | \$m.memory_volume == 2 * \$one.memory_volume" \
        "$both | \$m.dp_arithmetic_intensity | within(1; 0.3 * \$one.dp_arithmetic_intensity)" \
        "$both | \$m.memory_bandwidth * first(.counts[] | select(.scope.region == \$region)).elapsed_ns |
            within(0.01; \$m.memory_volume)"
}

@test "programs that are marked for PAPI and LIKWID have their loops' instructions, in C and Fortran" {
    [[ $(uname -m) == x86_64 ]] || skip "needs the host's PAPI and LIKWID for x86"
    local -r least='[.counts[] | select(.scope.region | test("[12]$")?) | {(.scope.region | sub(" "; "")): .per_call.min}] | add'
    recorded marked-c
    # A mark's own instructions depend on its name's address, which depends on the thread that first
    # used the name: 240 more if two names share an entry of a cache, and 184 more in strcmp().
    holds '.counts | all(.event == "PAPI_TOT_INS" and .status == "counted")' \
        '[.counts[].calls | values] == [9, 9, 9, 9]' \
        "$least | [.papi2 - .papi1, .likwid2 - .likwid1] | all(. > 299500 and . < 300500)"
    recorded marked-fortran
    # The second round also has the loops of 10 more writes and of 100 more pages.
    holds "$least | [.papi2 - .papi1, .likwid2 - .likwid1] | all(. > 300000 and . < 302000)"

    # With one thread and no ASLR, a name has the same address in two runs that differ only in their
    # loops. Of 20 calls, some have no task switch, which adds about 180 instructions.
    local shorter
    recorded marked-c-100000
    shorter=$(jq -c "$least" <<<"$output")
    recorded marked-c-200000
    holds "($least) == ($shorter | .[] += 300000)" "$least | keys == [\"likwid1\", \"papi1\"]"
    recorded marked-fortran-100000
    shorter=$(jq -c "$least" <<<"$output")
    recorded marked-fortran-200000
    holds "($least) == ($shorter | (.papi1, .likwid1) += 300000 | (.papi2, .likwid2) += 600000)"
}
