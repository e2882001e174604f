#!/usr/bin/env bats
# Rows by core, cluster, cache, die, socket and node, and hybrid CPUs. The topology is made up, and the counts are
# real: a private mount namespace lays other sysfs files over those of CPUs 0 and 1.

load helper

# place CPU SOCKET DIE CORE NODE
place() {
    mkdir -p "cpu$1" "nodes/node$5"
    echo "$2" >"cpu$1/physical_package_id"
    [[ -z $3 ]] || echo "$3" >"cpu$1/die_id"
    echo "$4" >"cpu$1/core_id"
    echo "$1" >>"nodes/node$5/cpus"
    paste -sd, "nodes/node$5/cpus" >"nodes/node$5/cpulist"
}

need_two_cpus() {
    need system watchpoints
    taskset -c 0 taskset -c 1 true || skip "needs CPUs 0 and 1"
}

use_places() {
    need_two_cpus
    with_mounts 'cd /sys/devices/system
        mount --bind "$OLDPWD/cpu0" cpu/cpu0/topology
        mount --bind "$OLDPWD/cpu1" cpu/cpu1/topology
        mount --bind "$OLDPWD/nodes" node; cd "$OLDPWD"'
}

# count_faults FLAG...: 3,000 faults on CPU 0 and 30,000 on CPU 1, besides whatever else runs.
count_faults() {
    count -C 0,1 "$@" sh -c 'taskset -c 0 work pages 3000; taskset -c 1 work pages 30000'
}

@test "rows have the kernel's own ids, which may be sparse and out of CPU order" {
    place 0 8 3 2048 252
    place 1 0 1 16 0
    use_places
    count_faults --per-core -e faults
    check 'column(.scope) == [{socket: 0, die: 1, core: 16}, {socket: 8, die: 3, core: 2048}]' \
        '.counts[0].value >= 30000 and .counts[1].value >= 3000'
    count_faults --per-die -e faults
    check 'column(.scope) == [{socket: 0, die: 1}, {socket: 8, die: 3}]'
    count_faults --per-socket -e faults
    check 'column(.scope) == [{socket: 0}, {socket: 8}]' '.counts[0].value >= 30000'
    count_faults --per-node -e faults
    check 'column(.scope) == [{node: 0}, {node: 252}]' '.counts[0].value >= 30000'
}

@test "the threads of one core are added up, and equal core ids on two sockets are not" {
    place 0 1 "" 4 1
    place 1 1 "" 4 1
    use_places
    count_faults --per-core -e faults,cpu-clock
    check 'column(.scope) == [range(2) | {socket: 1, die: 0, core: 4}]' 'value("faults") >= 33000'
    place 1 2 "" 4 1
    count_faults --per-core -e faults
    check 'column(.scope) == [(1, 2) | {socket: ., die: 0, core: 4}]'
}

@test "cores are told apart where core_id starts again in each cluster" {
    for cpu in 0 1; do
        place $cpu 0 "" 7 0
        echo $cpu >cpu$cpu/thread_siblings_list
    done
    use_places
    count_faults --per-core -e faults
    check 'column(.scope.core) == [0, 1]' '.counts[1].value >= 30000'
    echo 0-1 | tee cpu{0,1}/thread_siblings_list
    count_faults --per-core -e faults
    check 'column(.scope.core) == [7]' 'value("faults") >= 33000'
}

@test "a formula and a ratio are worked out within each scope" {
    place 0 0 0 0 0
    place 1 1 0 0 1
    use_places
    count_faults --per-socket --define 'twice=faults*2' -e faults,twice,cpu-clock
    check '[.counts[2, 3].value] == [.counts[0, 1].value * 2]' \
        '[.metrics[] | select(.name == "cpus_utilized").scope] == [{socket: 0}, {socket: 1}]'
}

@test "splits combine, and the table names each level" {
    place 0 0 0 7 2
    place 1 1 0 9 3
    use_places
    table -C 0,1 --per-node --per-core -A -e cs true
    says '^ +N2 S0 D0 C7 CPU0 +[0-9,]+ +cs'
    says '^ +N3 S1 D0 C9 CPU1 +[0-9,]+ +cs'
}

# cache CPU INDEX LEVEL TYPE SHARERS
cache() {
    mkdir -p "cache$1/index$2"
    echo "$3" >"cache$1/index$2/level"
    echo "$4" >"cache$1/index$2/type"
    echo "$5" >"cache$1/index$2/shared_cpu_list"
}

@test "--per-cache adds up the CPUs that share a cache, which is known by the first of them" {
    need_two_cpus
    for cpu in 0 1; do
        place $cpu 2 1 $cpu 0
        cache $cpu 0 1 Data $cpu
        cache $cpu 1 1 Instruction 0-1
        cache $cpu 2 2 Unified $cpu
        cache $cpu 3 3 Unified 0-1
    done
    with_mounts 'for n in 0 1; do
        mount --bind cpu$n /sys/devices/system/cpu/cpu$n/topology
        mount --bind cache$n /sys/devices/system/cpu/cpu$n/cache; done'
    count_faults --per-cache -e faults
    check 'column(.scope) == [{socket: 2, die: 1, cache_level: 3, cache: 0}]' 'value("faults") >= 33000'
    for level in L1 ' l2' 2; do
        count_faults "--per-cache=$level" -e faults
        check "column(.scope | [.cache_level, .cache]) == [[${level: -1}, 0], [${level: -1}, 1]]" \
            '.counts[0].value >= 3000 and .counts[1].value >= 30000'
    done
    table -C 1 --per-cache -e cs true
    says '^ +S2 D1 L3 ID0 +[0-9,]+ +cs'
    table -C 1 --per-cache=L2 --csv -e cs true
    says ',region,time_ns,cache_level,cache,cluster'
    says '^cs,.*,2,1,,,,,,,,,2,1,'
    refused "one of L1, L2, L3, L4, not 'big'" -a --per-cache=big
    if (($(nproc --all) == 2)); then
        refused 'no L4 cache' -a --per-cache=L4
    fi
}

@test "--per-cluster adds up the cores of a cluster" {
    place 0 0 0 0 0
    place 1 0 0 1 0
    use_places
    if (($(nproc --all) == 2)); then
        refused 'per-cluster.*shows none' -a --per-cluster
    fi
    echo 56 | tee cpu{0,1}/cluster_id
    count_faults --per-cluster -e faults
    check 'column(.scope) == [{socket: 0, die: 0, cluster: 56}]' 'value("faults") >= 33000'
    echo 8 >cpu1/cluster_id
    count_faults --per-cluster -e faults
    check 'column(.scope.cluster) == [8, 56]' '.counts[0].value >= 30000'
}

@test "with -A, the percore term adds up a core's threads for its own event alone" {
    place 0 0 0 4 0
    place 1 0 0 4 0
    use_places
    count_faults -A -e faults/percore/,faults/percore=0/
    check 'column(.scope) == [{socket: 0, die: 0, core: 4}, {cpu: 0}, {cpu: 1}]' \
        '.counts[0].value >= 33000'
    refused '0 or 1' -a -e faults/percore=2/
}

@test "--percore-show-thread repeats a core's sum for each of its CPUs, in perf's formats alone" {
    place 0 0 0 4 0
    place 1 0 0 4 0
    use_places
    table -a -A --percore-show-thread -x, -e faults/percore/,faults work pages 3000
    same "$(cut -d, -f1,4 err | xargs)" 'CPU0,faults/percore/ CPU1,faults/percore/ CPU0,faults CPU1,faults'
    same "$(head -2 err | cut -d, -f2 | uniq | awk '{ print ($1 >= 3000) }')" 1
    refused 'needs -x, -j' -a -A --percore-show-thread
    refused "can't be used with --save" -a -A -x, --percore-show-thread --save saved.json
}

@test "the cpu term counts an event on some of the chosen CPUs" {
    need_two_cpus
    local -r event=faults/cpu=1,name=one/
    for often in 0 1000; do
        count_faults -A -I $often -e "cs,$event,faults/cpu=0,cpu=1,name=both/"
        check 'column([.event, .scope.cpu]) == [["cs", 0], ["cs", 1], ["one", 1], ["both", 0], ["both", 1]]' \
            'value("one") >= 30000'
    done
    count -C 0 -e $event true
    check '.counts[0] | .value == null and (.reason | mentions("cpu term"))'
    refused 'cpu term.*needs -a or -C' -e $event
    refused 8000 -a -e faults/cpu=8000/
    refused 'needs a value' -a -e faults/cpu/
}

@test "a split of whole CPUs is refused for a command alone" {
    for level in core cluster cache die socket node; do
        refused "--per-$level .* needs -a or -C" "--per-$level" -e faults
    done
}

plan_hybrid() {
    [[ -d hybrid ]] || "$SOURCE/tests/machines/make" hybrid hybrid
    plan --sysroot hybrid "$@"
}

@test "hybrid: an event is opened once for each kind of core, under the name typed" {
    plan_hybrid -e cycles,PAPI_TOT_INS,r3c,cs true
    check 'column([.event, .pmu, .type, .config]) == [
        ["cycles", "cpu_atom", 0, "0x800000000"], ["cycles", "cpu_core", 0, "0x400000000"],
        ["PAPI_TOT_INS", "cpu_atom", 0, "0x800000001"],
        ["PAPI_TOT_INS", "cpu_core", 0, "0x400000001"],
        ["r3c", "cpu_atom", 8, "0x3c"], ["r3c", "cpu_core", 4, "0x3c"],
        ["cs", "software", 1, "0x3"]]'
}

@test "hybrid: a group is made on each kind of core, and never spans both" {
    plan_hybrid -e '{cycles,instructions}' true
    check '.opens | group_by(.group) | map(map(.pmu)) ==
        [["cpu_atom", "cpu_atom"], ["cpu_core", "cpu_core"]]'
}

@test "hybrid: whole CPUs are counted by their own PMU alone" {
    plan_hybrid -C 6-9 -e cycles,cpu_core/slots/
    check 'column([.pmu, .cpu]) == [["cpu_atom", 8], ["cpu_atom", 9], ["cpu_core", 6],
        ["cpu_core", 7], ["cpu_core", 6], ["cpu_core", 7]]'
}

@test "hybrid: a kind of core whose CPUs are all offline is opened on none" {
    "$SOURCE/tests/machines/make" hybrid hybrid
    echo >hybrid/sys/bus/event_source/devices/cpu_atom/cpus
    echo 0-1 >hybrid/sys/devices/system/cpu/online
    for split in -a --per-process; do
        plan_hybrid $split -e cycles true
        check 'column([.pmu, .cpu]) == [["cpu_core", 0], ["cpu_core", 1]]'
    done
}

@test "hybrid: --cputype keeps one kind of core, but for an event that names another" {
    for type in atom ' CPU_Atom'; do
        plan_hybrid --cputype "$type" -e cycles,r3c,cpu_core/slots/,cs true
        check 'column(.pmu) == ["cpu_atom", "cpu_atom", "cpu_core", "software"]' \
            '.opens[0].config == "0x800000000"'
    done
    refused "no kind of core called 'big'" --dry-run --sysroot hybrid --cputype big
    says 'cpu_atom, cpu_core'
    plan_hybrid -a -e cs/cpu=cpu_atom/
    check 'column(.cpu) == [range(8; 16)]'
}

@test "hybrid: the kinds of core add up to one row, unless --no-merge parts them" {
    need_two_cpus
    # Both are the software PMU in truth, whose event 2 is the page fault.
    local -i cpu=0
    for pmu in cpu_core cpu_atom; do
        mkdir -p "pmus/$pmu"
        echo 1 >"pmus/$pmu/type"
        echo $((cpu++)) >"pmus/$pmu/cpus"
    done
    with_mounts 'mount --bind pmus /sys/bus/event_source/devices'
    count_faults -e r2,cpu_core/config=2/,cpu_atom/config=2/
    check 'column(.event) == ["r2", "cpu_core/config=2/", "cpu_atom/config=2/"]' \
        'column(.status) | unique == ["counted"]' \
        'value("r2") >= 33000 and .counts[1].value >= 3000 and .counts[2].value >= 30000' \
        '.counts[0].enabled_ns > 1.5 * .counts[1].enabled_ns'
    count_faults --no-merge -e r2,cs
    check 'column(.scope) == [{box: "cpu_atom"}, {box: "cpu_core"}, {}]' \
        '.counts[0].value >= 30000 and .counts[1].value >= 3000'
    count_faults --no-merge --hybrid-merge -e r2
    check 'column(.scope) == [{}]' 'value("r2") >= 33000'
}

@test "uncore: --no-merge gives each box a row, and --per-cache fits only a box for each cache" {
    need_two_cpus
    # As above, these are the software PMU.
    mkdir -p pmus/{uncore_imc_0,uncore_imc_1,amd_l3}
    echo 1 | tee pmus/{uncore_imc_0,uncore_imc_1,amd_l3}/type
    echo 0 | tee pmus/uncore_imc_{0,1}/cpumask
    cp /sys/devices/system/cpu/online pmus/amd_l3/cpumask
    cache 0 0 3 Unified 0
    cache 1 0 3 Unified 1
    with_mounts 'mount --bind pmus /sys/bus/event_source/devices
        for n in 0 1; do mount --bind cache$n /sys/devices/system/cpu/cpu$n/cache; done'
    count --no-merge --hybrid-merge -e uncore_imc/config=2/,faults taskset -c 0 work pages 3000
    check 'column(.scope) == [{box: "uncore_imc_0"}, {box: "uncore_imc_1"}, {}]' \
        'column(.value >= 3000) | all'
    count -a --per-cache -e uncore_imc/config=2/,amd_l3/config=2/ true
    check 'column(.scope.cache)[:3] == [null, 0, 1]'
}
