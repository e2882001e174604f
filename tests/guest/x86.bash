# shellcheck shell=bash disable=SC2016,SC2154 # Quoted filters are jq's, and helpers.bash sets variables.
# What the tests of the x86 guest share. plugin/planted.h says what each event must count.

load helpers

# boot_x86 [OPTION...] <SCRIPT: as `boot x86`, with the commands of inside/x86.sh too.
boot_x86() {
    cat "$BATS_TEST_DIRNAME/inside/x86.sh" - | boot x86 "$@"
}

# is_planted MODEL VENDOR_NAME BRANCHES: for the guest's `planted`. VENDOR_NAME counts instructions.
is_planted() {
    recorded "$1-names"
    holds '.counts | all(.status == "counted")' \
        '[counted("cycles", "PAPI_TOT_CYC")] == [20000000, 20000000]' \
        "[counted(\"instructions\", \"PAPI_TOT_INS\", \"$2\")] == [10000000, 10000000, 10000000]" \
        'counted("r1c2") == 450000' \
        "[counted(\"branches\", \"PAPI_BR_INS\")] == [$3, $3]"
    local -r ours=$(jq -c '[.counts[0, 1, 2, 7].value]' <<<"$output")

    # perf ran on CPU 0. On a hybrid CPU it has a line without a count for the other kind of core.
    recorded "$1-perf"
    [[ "[$(grep '^[0-9]' <<<"$output" | cut -d, -f1 | paste -sd,)]" == "$ours" ]]

    recorded "$1-forks"
    holds 'counted("PAPI_TOT_CYC:u") == 62000000'
    # The CPU also runs taskset, and perhaps ctrstat.
    recorded "$1-cpu"
    holds 'counted("instructions:u") | . >= 10000000 and . < 11000000' \
        'counted("r1c2:u") | . >= 450000 and . < 495000'
}

# reads_agree MODEL: the library's reads by rdpmc count what its reads by system call do.
reads_agree() {
    recorded "$1-reads"
    found '.rdpmc_in_user_space == 1 and .syscall_in_user_space == 0' \
        '[.rdpmc_0, .rdpmc_1, .rdpmc_2] == [.syscall_0, .syscall_1, .syscall_2]' \
        '[.rdpmc_0, .rdpmc_1, .rdpmc_2] == [6000000, 3000000, 3000000]' \
        '.stopped_less_rdpmc > 0 and .stopped_less_rdpmc < 5000'
}

# --- Seeded lists of events

# The events to choose from, each with its count in 10,000 instructions, for each kind of PMU.
declare -grA event_pools=(
    [any]="cycles=20000 instructions=10000 r1c2=0x1c2 r10e=0x10e r2c4=0x2c4 r4c5=0x4c5"
    [intel]="ref-cycles=30000 branches=0xc4 branch-misses=0xc5 cache-misses=0x412e r1d1=0x1d1
        r2d1=0x2d1 r81d0=0x81d0 r148=0x148 r2424=0x2424 r80008a3=0x80008a3"
    [hsw_ep]="r1c0=0x1c0 r20003c=20000 L1-dcache-load-misses=0x151 L1-dcache-loads=0x81d0
        stalled-cycles-frontend= L1D_PEND_MISS:PENDING=0x148 MEM_LOAD_UOPS_RETIRED:L3_HIT=0x4d1
        r1b7/offcore_rsp=0x10001,name=offcore1/=0x10001 r1b7/offcore_rsp=0x10002,name=offcore2/=0x10002
        r1bb/offcore_rsp=0x10004,name=offcore3/=0x10004 r1b7/offcore_rsp=0x10001,name=offcore4/=0x10001"
    [spr]="slots=100000 r4a4=0x4a4 r8a4=0x8a4 r2a4=0x2a4 L2_RQSTS:DEMAND_DATA_RD_MISS=0x2124
        L1-dcache-loads=0x81d0 iTLB-loads= dTLB-load-misses=0xe12 r1c6/frontend=0x11,name=front1/=0x11
        r1c6/frontend=0x12,name=front2/=0x12 r12a/offcore_rsp=0x10001,name=offcore1/=0x10001
        r12a/offcore_rsp=0x10002,name=offcore2/=0x10002 r12b/offcore_rsp=0x10004,name=offcore3/=0x10004"
    [adl]="r4a4=0x4a4 r8a4=0x8a4 r2a4=0x2a4 L1-dcache-loads=0x81d0 r3c2=0x3c2 r1ae=0x1ae"
    [zen4]="branches=0xc2 branch-misses=0xc3 rf03=0xf03 r103=0x103 r803=0x803 r2000001a0=0x2000001a0
        RETIRED_SSE_AVX_FLOPS:ANY=0x1f03 L1-dcache-loads=0x40 LLC-loads= ref-cycles= r41=0x41"
)
readonly lists_for_each_model=8

# seeded_list MODEL NUMBER: prints EVENT=RATE for 5 to 16 events of the model's pool.
seeded_list() {
    local -a pool
    read -rd '' -a pool <<<"${event_pools[any]} ${event_pools[$1]}" || true
    [[ $1 == zen* ]] || read -rd '' -a pool <<<"${pool[*]} ${event_pools[intel]}" || true
    local -i seed=$((20261229 + 7919 * $2)) left pick
    seed=$((seed * 48271 % 2147483647))
    for ((left = 5 + seed % 12; left > 0; left--)); do
        seed=$((seed * 48271 % 2147483647))
        pick=$((seed % ${#pool[@]}))
        echo "${pool[pick]}"
        pool=("${pool[@]:0:pick}" "${pool[@]:pick+1}")
    done
}

# seeded_commands MODEL [PREFIX]: the guest's commands. Every second list starts with a weak group.
seeded_commands() {
    local number events
    for ((number = 0; number < lists_for_each_model; number++)); do
        events=$(seeded_list "$1" $number | sed -E 's|^(r[0-9a-f]+)/(.*/)=|cpu/\1,\2=|; s/=[^=]*$//' |
            sed "$((number % 2 ? 1 : 99))s/^/{/; $((number % 2 ? 5 : 99))s/$/}:W/" | paste -sd,)
        echo "in_passes $1-list-$number '$events' ${2-}"
    done
}

# seeded_lists_are_exact MODEL: an event without a rate is one that the CPU lacks.
seeded_lists_are_exact() {
    local number rate expected foretold most=0
    for ((number = 0; number < lists_for_each_model; number++)); do
        expected=
        for rate in $(seeded_list "$1" $number | sed 's/.*=//; s/^$/-1/'); do
            expected+=,$((rate < 0 ? -1 : rate * 1000))
        done
        recorded "$1-list-$number-plan"
        foretold=$(jq '[.opens[].pass] | max + 1' <<<"$output")
        recorded "$1-list-$number"
        holds "[.counts[] | if .status == \"unsupported\" then -1 else .value end] == [${expected#,}]" \
            '.counts | all(.status | IN("counted", "unsupported"))' ".runs | length == $foretold"
        most=$((foretold > most ? foretold : most))
    done
    ((most >= 3))
}

# conflicts NAME EVENT PATTERN: the run and its plan, NAME-plan, both leave EVENT out for that reason.
conflicts() {
    recorded "$1"
    holds "row(\"$2\") | lacks_value(\"not-counted\") and (.reason | test(\"$3\"))"
    local -r reasons=$(jq -c '[.counts[] | select(.status != "counted") | [.event, .reason]]' <<<"$output")
    recorded "$1-plan"
    holds "[.skipped[] | [.event, .reason]] == $reasons"
}

# --- Pairs of options

# Each is KIND:NAME:ARGUMENTS. Two of one kind are not paired.
readonly -a paired_options=(
    "scope:cpus:-a" "scope:cpu:-C 0" "scope:attached:" "scope:alone:-i"
    "split:process:--per-process" "split:command:--per-command" "split:cpu:-a -A" "split:pmu:--no-merge"
    "multiplex:kernel:--multiplex kernel" "multiplex:user:--multiplex user"
    "multiplex:passes:--multiplex passes" "multiplex:none:--multiplex none"
    "intervals:intervals:-I 20" "repeats:repeats:-r 2" "regions:regions:--regions"
)

# option_pairs: prints NAME and ARGUMENTS for each pair.
option_pairs() {
    local -i first second
    local a b
    for ((first = 0; first < ${#paired_options[@]}; first++)); do
        for ((second = first + 1; second < ${#paired_options[@]}; second++)); do
            IFS=: read -r -a a <<<"${paired_options[first]}"
            IFS=: read -r -a b <<<"${paired_options[second]}"
            [[ ${a[0]} == "${b[0]}" ]] || echo "${a[0]}.${a[1]}+${b[0]}.${b[1]} ${a[2]-} ${b[2]-}"
        done
    done
}

# pair_commands: the guest's commands. Where multiplexing is named, the events don't fit at once.
pair_commands() {
    local name arguments events
    while read -r name arguments; do
        events=instructions,cycles,r1c2
        [[ $name != *multiplex* ]] || events+=,r2c2,r3c2,r4c2,r5c2,r6c2,r7c2,r8c2,r9c2
        case $name in
        *attached*) echo "attached $name --all-user -e $events $arguments" ;;
        *regions*) echo "count $name --all-user -e $events $arguments regions 3333000 1" ;;
        scope.cpu+*) echo "count $name --all-user -e $events $arguments taskset -c 0 exact-loop" ;;
        *) echo "count $name --all-user -e $events $arguments exact-hops" ;;
        esac
    done < <(option_pairs)
}

# pairs_are_right PERCENT: each pair has the planted counts, or is refused with a message. An
# estimate must be within PERCENT of them, which can be asked only of a guest with --icount.
pairs_are_right() {
    local name arguments least most allowed refused=0
    while read -r name arguments; do
        if [[ $(<"$BATS_FILE_TMPDIR/$name.status") == 125 ]]; then
            grep -Eq "^ctrstat: .*(can't|needs? |follows one run|nothing to split|splits counts)" \
                "$BATS_FILE_TMPDIR/$name.stderr"
            refused=$((refused + 1))
            continue
        fi
        # A whole CPU also runs ctrstat, and an attached shell has some work before its exec.
        case $name in
        *regions*) least=29996000 most=29998000 ;;
        *cpu*) least=10000000 most=20000000 ;;
        *attached*) least=10000000 most=10050000 ;;
        *) least=10000000 most=10000000 ;;
        esac
        case $name in
        *multiplex.kernel* | *multiplex.user*) allowed='"counted", "scaled", "not-counted"' ;;
        *multiplex.none*) allowed='"counted", "not-counted"' ;;
        *) allowed='"counted"' ;;
        esac
        recorded "$name"
        # With -a, a split by task also has the kernel's threads, for which nothing is planted.
        if [[ $name == scope.cpus+split.@(process|command) ]]; then
            output=$(jq '{counts: [.counts[] | select(.scope.comm == "exact-hops")]}' <<<"$output")
        fi
        holds "$pair_definitions [in_instructions] | length >= 3 and any(.status != \"not-counted\")
            and all(.status | IN($allowed))
            and all(select(.status == \"counted\").value | . >= $least - 0.01 and . <= $most + 0.01)
            and all(select(.status == \"scaled\") | .raw <= $most * 1.01 and
                .value >= $least * (1 - $1 / 100) and .value <= $most * (1 + $1 / 100))"
    done < <(option_pairs)
    echo "$refused pairs were refused"
    ((refused == 21))
}

# in_instructions gives each event's status and its counts over all scopes, divided by its rate.
# With regions they are those of a region less those of the same region without its loop.
# A multiplexed event that an idle CPU never saw is partial there, and is taken with the estimates.
readonly pair_definitions='
    def rate: {instructions: 1, cycles: 2}[.event] // (((.event[1:2] | tonumber) * 256 + 194) / 10000);
    def sign: {long: 1, loop: -1}[.scope.region // "long"] // 0;
    def is_unseen: .status == "partial" and (.reason | test("did not occur")) and .running_ns < .enabled_ns;
    def weakest: map(if is_unseen then "scaled" else .status end) | if any(. == "not-counted") then "not-counted"
        else map(select(. != "counted"))[0] // "counted" end;
    def in_instructions: (.total // .).counts
        | if any(.scope.region) then map(select(.scope.region and sign != 0)) else . end
        | group_by(.event)[] | {status: weakest, value: map((.value // 0) * sign / rate) | add,
            raw: map((.raw // 0) * ([sign, 0] | max) / rate) | add};'
