#!/usr/bin/env bats
# Plans from --dry-run: encodings, checked against made-up machines under --sysroot.

load helper

# put FOLDER FILE=CONTENT...: writes files into the made-up machine.
put() {
    local entry file
    for entry in "${@:2}"; do
        file=$BATS_FILE_TMPDIR/machine/$1/${entry%%=*}
        mkdir -p "${file%/*}"
        echo "${entry#*=}" >"$file"
    done
}

# A CPU newer than any libpfm4, with gaps in its online list and an uncore unit on two sockets.
setup_file() {
    local pmus=sys/bus/event_source/devices
    put proc sys/kernel/perf_event_paranoid=-1 \
        cpuinfo=$'processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 99\nmodel\t\t: 1\nmodel name\t: Future'
    put sys/devices/system/cpu online=0-1,4,88-89 present=0-89 possible=0-127
    put $pmus software/type=1 tracepoint/type=2 breakpoint/type=5
    put $pmus/cpu type=4 format/event=config:0-7,32-35 format/umask=config:8-15 \
        format/edge=config:18 format/cmask=config:24-31 format/ldlat=config1:0-15 \
        format/top=config:63 events/mem-loads=event=0xcd,umask=0x1,ldlat=3
    put $pmus/uncore_imc_0 type=17 cpumask=0,88 format/event=config:0-7 format/umask=config:8-15 \
        events/cas_read=event=0x04,umask=0x03 events/cas_read.scale=6.103515625e-5 \
        events/cas_read.unit=MiB
    put sys/kernel/tracing/events/sched sched_switch/id=300
}

plan_there() {
    plan --sysroot "$BATS_FILE_TMPDIR/machine" "$@" true
}

refused_there() {
    refused "$1" --dry-run --sysroot "$BATS_FILE_TMPDIR/machine" "${@:2}"
}

# encodes EVENT=TYPE:CONFIG[:CONFIG1]...
encodes() {
    local pair events=() expected=
    for pair; do
        events+=(-e "${pair%=*}")
        expected+="\"$pair\","
    done
    plan_there "${events[@]}"
    check "column(\"\(.event)=\(.type):\(.config):\(.config1)\" | rtrimstr(\":0x0\")) == [${expected%,}]"
}

@test "--dry-run prints to standard output and runs nothing" {
    exits 0 ctrstat --dry-run -e page-faults touch ran
    says page-faults out
    [[ ! -e ran ]]
    exits 0 ctrstat --dry-run --json -e page-faults:u touch ran
    mv out report.json
    keep report.json
    check '.format == "ctrstat-plan" and .version == 1' '.opens | length == 1' \
        '.opens[0] | [.pmu, .type, .config, .cpu, .group, .pass] == ["software", 1, "0x2", -1, 0, 0]'
}

@test "--dry-run opens no counter" {
    need strace
    strace -o /dev/null true || skip "ptrace is not allowed"
    ASAN_OPTIONS=detect_leaks=0 exits 0 strace -f -o calls ctrstat --dry-run -d true
    says execve calls
    never_says 'perf_event_open\(' calls
}

@test "generic hardware names, their aliases and the presets that need no table" {
    encodes cycles=0:0x0 cpu-cycles=0:0x0 instructions=0:0x1 cache-references=0:0x2 \
        cache-misses=0:0x3 branches=0:0x4 branch-instructions=0:0x4 branch-misses=0:0x5 \
        bus-cycles=0:0x6 stalled-cycles-frontend=0:0x7 idle-cycles-backend=0:0x8 ref-cycles=0:0x9 \
        PAPI_TOT_CYC=0:0x0 PAPI_TOT_INS=0:0x1 PAPI_REF_CYC=0:0x9 papi_tot_ins=0:0x1
}

@test "software names" {
    encodes cpu-clock=1:0x0 task-clock=1:0x1 faults=1:0x2 cs=1:0x3 migrations=1:0x4 \
        minor-faults=1:0x5 major-faults=1:0x6 alignment-faults=1:0x7 emulation-faults=1:0x8 \
        dummy=1:0x9 cgroup-switches=1:0xb
}

@test "cache names" {
    encodes L1-dcache-loads=3:0x0 L1-dcache-load-misses=3:0x10000 L1-icache-load-misses=3:0x10001 \
        LLC-stores=3:0x102 llc-store-misses=3:0x10102 dTLB-prefetches=3:0x203 iTLB-loads=3:0x4 \
        branch-load-misses=3:0x10005 node-prefetch-misses=3:0x10206
}

@test "raw codes and tracepoints" {
    encodes r400fa=4:0x400fa r1A8:u=4:0x1a8 rffffffffffffffff=4:0xffffffffffffffff \
        sched:sched_switch=2:0x12c sched:sched_switch:k=2:0x12c
}

@test "terms fill sysfs formats, split bit ranges included" {
    encodes cpu/event=0x3c,umask=1/=4:0x13c cpu/event=0x28f,umask=0x4/=4:0x20000048f \
        cpu/event=0xfff/=4:0xf000000ff cpu/event=192,edge,cmask=2/u=4:0x20400c0 \
        cpu/event=1,top/=4:0x8000000000000001 cpu/config=0x1234,config1=7/=4:0x1234:0x7 \
        cpu/r1a8/=4:0x1a8
}

@test "sysfs aliases work bare, in any case, and with a term overridden" {
    encodes cpu/mem-loads/=4:0x1cd:0x3 mem-loads=4:0x1cd:0x3 MEM-LOADS:u=4:0x1cd:0x3 \
        cpu/mem-loads,ldlat=32/=4:0x1cd:0x20
}

@test "a wrong term, value or PMU is named" {
    refused_there umask -e cpu/event=1,umask=0x100/
    refused_there event -e cpu/event=0x1000/
    refused_there unmask -e cpu/event=1,unmask=1/
    refused_there zz -e cpu/event=zz/
    refused_there nopmu -e nopmu/event=1/
}

@test "a vendor name on a CPU without a table says that the table is missing" {
    exits 0 ctrstat --dry-run --sysroot "$BATS_FILE_TMPDIR/machine" --skip-unknown \
        -e FUTURE_EVENT:ANY,cycles true
    cat out >>err
    says 'no event names for this CPU.*ctrlist --import'
}

@test "modifiers set the exclusions, on an event or a group" {
    plan_there -e 'cycles,cycles:u,cycles:k,cycles:h,cycles:uk,cycles:I,cpu/event=1/k,{r1,r2}:u'
    check 'column(.exclude - ["guest"] | sort) == [[], ["hv", "kernel"], ["hv", "user"],
        ["kernel", "user"], ["hv"], ["idle"], ["hv", "user"], ["hv", "kernel"], ["hv", "kernel"]]'
    plan_there -e cycles:G,cycles:H,cycles:ppp,cycles:D
    check '.opens | length == 4' 'column(.exclude)[:2] == [["host"], ["guest"]]'
}

@test "--domain takes any mix, in any case and with spaces" {
    for pair in 'user,kernel=["hv"]' ' Hypervisor, USER=["kernel"]' 'all=[]'; do
        plan_there --domain "${pair%=*}" -e cycles,cycles:k
        check "column(.exclude - [\"guest\"] | sort) == [${pair#*=}, [\"hv\", \"user\"]]"
    done
}

@test "braces make a group, and duration_time opens nothing" {
    plan_there -e '{cycles,cpu/event=1,umask=2/},duration_time,{branches,branch-misses}'
    check 'column(.group) | length == 4 and .[0] == .[1] and .[2] == .[3] and .[1] != .[2]'
}

@test "-a and -C use the real numbers of the online CPUs" {
    plan_there -a -e cycles
    check 'column(.cpu) == [0, 1, 4, 88, 89]'
    plan_there -C '88-89, 4' -e cycles
    check 'column(.cpu) == [4, 88, 89]'
    refused_there '\b2\b.*(offline|online)' -C 0-4
    refused_there '\b90\b' -C 90
}

@test "an uncore event opens on its cpumask only, with no exclusions" {
    plan_there -a -e uncore_imc_0/cas_read/
    check 'column([.pmu, .type, .config, .cpu, .exclude]) ==
        [(0, 88) | ["uncore_imc_0", 17, "0x304", ., []]]'
}

@test "a watchpoint's address and length are planned" {
    plan_there -e mem:0x601040/8:w:u
    check '.opens[0] | .type == 5 and .config1 == "0x601040" and (.exclude | index("kernel") != null)'
}

@test "--sysroot needs --dry-run and a machine" {
    refused dry-run --sysroot "$BATS_FILE_TMPDIR/machine"
    refused nowhere --dry-run --sysroot nowhere -a
}

@test "a timekeeper is listed where a run would open one" {
    plan --pmu skx -e cycles true
    check 'column(.event) == ["cycles"]' '[.timekeepers[] | .type, .config] == [1, "0x9"]'
    plan --pmu skx -e cycles,task-clock true
    check '.timekeepers == []'
    plan --pmu skx -i -e cycles true
    check '.timekeepers == []'
}

@test "tracefs is found at a path with a space, and behind thousands of other mounts" {
    mkdir -p m/proc/self m/sys 'm/my trace/events/sched/sched_switch'
    echo 301 >'m/my trace/events/sched/sched_switch/id'
    local others
    for others in 1 5000; do
        seq -f 'overlay /var/lib/containers/%g overlay rw 0 0' "$others" >m/proc/self/mounts
        printf '%s\n' 'nodev /my\040trace tracefs rw 0 0' >>m/proc/self/mounts
        plan --sysroot m -e sched:sched_switch:k true
        check '[.opens[] | [.type, .config]] == [[2, "0x12d"]]'
    done
}
