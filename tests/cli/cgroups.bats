#!/usr/bin/env bats
# -G and --for-each-cgroup, as planned for a made-up tree. tests/guest/arm.bats counts in real ones.

load helper

# hierarchy MOUNTS: a machine with those lines in /proc/self/mounts.
hierarchy() {
    mkdir -p m/proc/self m/sys/devices/system/cpu m/{v2,v1}/{a/deep,b,web-1,web-2,'odd+one'} m/v1/old
    touch m/v2/cgroup.procs
    echo 0-1 >m/sys/devices/system/cpu/online
    printf '%s\n' "$@" >m/proc/self/mounts
}

readonly v2='none /v2 cgroup2 rw 0 0'

# ties EXPECTED ARG...: each open on CPU 0, as event@cgroup.
ties() {
    plan --sysroot m -C 0 "${@:2}"
    same "$(jq -r '[.opens[] | "\(.event)@\(.cgroup // "")"] | join(" ")' report.json)" "$1"
}

@test "-G gives its names to the events before it, in order" {
    hierarchy "$v2"
    ties 'cs@a faults@a' -e cs -e faults -G a
    ties 'cs@a cs@b' -e cs,cs -G ' a , b'
    ties 'cs@a cs@b' -e cs,cs -G a -G b
    ties 'cs@ faults@b dummy@' -e cs,faults,dummy -G ,b
    ties 'cs@a faults@' -e cs -G a -e faults
    ties 'cs@a faults@a cs@/' -e cs,faults -G a -e cs -G /
    ties 'cs@/v2/a/deep/' -e cs -G /v2/a/deep/
}

@test "events of different cgroups share no counter and no group" {
    hierarchy "$v2"
    ties 'x@a x@a x@b x@b' --define x=cs+faults -e x,x -G a,b
    ties 'cs@a faults@b' -I 10 -e cs,faults -G a,b
    check 'column(.group) == [0, 1]'
    refused 'one group different cgroups' --dry-run --sysroot m -e '{cs,faults}' -G a,b
}

@test "--for-each-cgroup takes names and regular expressions, and each cgroup once" {
    hierarchy "$v2"
    ties 'cs@a cs@b faults@a faults@b' -e cs,faults --for-each-cgroup 'a, b,/a/' --for-each-cgroup b
    ties 'cs@odd+one' -e cs --for-each-cgroup odd+one
    local pattern
    for pattern in 'web-.*' '^web-[0-9]{1,2}$' 'web-(1|2)' 'web-\(1\|2\)'; do
        plan --sysroot m -e cs --for-each-cgroup "$pattern"
        check 'column([.cgroup, .cpu]) | sort == [["web-1", 0], ["web-1", 1], ["web-2", 0], ["web-2", 1]]'
    done
    plan --sysroot m -C 0 -e cs --for-each-cgroup '.*'
    check 'column(.cgroup) | sort == ["/", "a", "a/deep", "b", "odd+one", "web-1", "web-2"]'
}

@test "v1's perf_event hierarchy comes before v2, and its other hierarchies are no use" {
    hierarchy "$v2" 'none /v1 cgroup rw,cpu,perf_event 0 0'
    ties 'cs@old' -e cs -G old
    hierarchy 'none /v1 cgroup rw,cpu 0 0'
    refused 'neither cgroup v2 nor' --dry-run --sysroot m -e cs -G old
}

@test "wrong names and orders are refused" {
    hierarchy "$v2"
    local -r dry=(--dry-run --sysroot m)
    refused "no cgroup 'a/deap' under /v2" "${dry[@]}" -e cs -G a/deap
    says "did you mean 'a/deep'"
    refused 'no cgroup' "${dry[@]}" -e cs -G ../v1
    refused 'no cgroup' "${dry[@]}" -e cs -G cgroup.procs
    refused 'must follow' "${dry[@]}" -G a -e cs
    refused 'names 2 cgroups for 1 event' "${dry[@]}" -e cs -G a,b
    refused "needs a cgroup's name" "${dry[@]}" -e cs -G ''
    refused "needs a cgroup's name" "${dry[@]}" --for-each-cgroup ,
    refused "no cgroup under /v2 matches" "${dry[@]}" --for-each-cgroup 'z.*'
    refused 'nor a regular expression' "${dry[@]}" --for-each-cgroup 'a('
    refused 'not both' -e cs -G a --for-each-cgroup b
}

@test "a pattern that explodes is refused, whether in memory, in time or on the stack" {
    hierarchy "$v2"
    mkdir "m/v2/$(printf 'a%.0s' {1..200})"
    cap_memory
    local pattern
    for pattern in '(((a{100}){100}){100}){100}' "a$(printf '+%.0s' {1..40})" \
        '(a*)*(a*)*(a*)*\1\2\3[bc]' "$(printf '(%.0s' {1..100000})"; do
        refused 'too much time or memory' --dry-run --sysroot m -e cs --for-each-cgroup "$pattern"
    done
    refused 'no cgroup' --dry-run --sysroot m -e cs -G "$(printf 'a/%.0s' {1..50000})"
}

@test "the root cgroup holds all that runs" {
    need system watchpoints
    grep -q '^0::/' /proc/self/cgroup && grep -q ' cgroup2 ' /proc/self/mounts ||
        skip "needs cgroup v2"
    count -e "$(watchpoint)" -G / work writes 700 2
    check '.counts[0] | .scope == {cgroup: "/"} and .value >= 1400 and .status == "counted"'
}
