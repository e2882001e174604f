#!/usr/bin/env bats
# -D and --control: counting only a part of a run.

load helper

# The command drives the channel itself, as a benchmark that leaves out its set-up would.
write_driver() {
    mkfifo ctl ack
    cat >order <<'END'
#!/bin/sh
printf "$1" >ctl
head -c $((5 * ${2:-1})) ack >>answers
END
    chmod +x order
}

@test "only what runs between enable and disable is counted" {
    need user watchpoints
    write_driver
    count -D -1 --control fifo:ctl,ack -e "$(watchpoint),user_time" sh -c '
        work writes 1;     ./order "enable\n";  work writes 20 2
        ./order "disable\n"; work writes 300;   ./order "enable\n"; work writes 4000'
    check '.counts[0] | .value == 4040 and .status == "counted"' '.runs[0].paused_ns > 0' \
        '.counts[1].status == "not-counted"'
    cmp answers <(printf 'ack\n\0ack\n\0ack\n\0')
}

@test "without -D counting starts at the exec, and no later exec undoes a disable" {
    need user watchpoints
    write_driver
    count --control fifo:ctl,ack -e "$(watchpoint)" sh -c \
        'work writes 7; ./order "disable\n"; work writes 300'
    check 'column(.value) == [7]'
}

@test "an order that comes as a run ends is not left for the next" {
    need user watchpoints
    mkfifo ctl
    # ctrstat is held until the order and the exit have both come.
    cat >late <<'END'
#!/bin/sh
work writes 500
kill -STOP $PPID
until grep -q '^State:.T' /proc/$PPID/status; do :; done
echo disable >ctl
(while grep -q '^State:.[^Z]' /proc/$$/status; do :; done; kill -CONT $PPID) &
END
    chmod +x late
    count -r 3 --control fifo:ctl -e "$(watchpoint)" ./late
    check '[.runs[].counts[0].value] == [500, 500, 500]'
}

@test "--timeout runs from the end of the delay, as in perf" {
    need user
    count 124 -D 100 --timeout 50 -e page-faults sleep 100
    check '.runs[0] | .elapsed_ns + .paused_ns >= 150e6'
}

@test "whole CPUs obey too, and an interval with counting off has no value" {
    need system
    write_driver
    count -a -I 1 -D -1 --control fifo:ctl,ack -e faults sh -c '
        until grep -qs time_ns report.json; do :; done; ./order "enable\n"; work pages 2000'
    check '.intervals[0].counts[0] | .status == "not-counted" and (.reason | mentions("was off"))' \
        'value("faults") >= 2000' 'value("faults") == ([.intervals[].counts[0].value] | add)'
}

@test "orders may come in any case, with CRLF or a zero byte, or several at once" {
    need user watchpoints
    write_driver
    count -D -1 --control ' fifo:ctl, ack' -e "$(watchpoint)" sh -c '
        ./order " Enable \r\n"; work writes 1; ./order "disable\0"; work writes 20
        ./order "\nping\nenable\nenable\n" 3; work writes 300; ./order "snapshot\n"'
    check 'column(.value) == [301]' '.warnings | any(mentions("ignored .snapshot"))'
}

@test "the channel may be descriptors" {
    need user watchpoints
    write_driver
    count -D -1 --control fd:7,8 -e "$(watchpoint)" sh -c \
        'work writes 1; ./order "enable\n"; work writes 20' 7<>ctl 8<>ack
    check 'column(.value) == [20]'
}

@test "a count that was never turned on is not 0" {
    need user
    mkfifo ctl
    count -D -1 --control fifo:ctl -e faults true
    check 'column([.status, .value]) == [["not-counted", null]]'
    count -D 60000 -I 10 -e faults true
    check 'column(.status) == ["not-counted"]' '.intervals | length == 1'
    exits 125 ctrstat --strict -D 60000 -e faults true
    says 'counting was off'
}

@test "-D starts counting by itself, and the first interval then" {
    need user watchpoints
    count -D 1 -I 1 -e "$(watchpoint)" sh -c \
        'until grep -qs time_ns report.json; do :; done; work writes 20'
    check 'column(.value) == [20]' '.runs[0].paused_ns >= 1e6'
}

@test "an order ends the delay" {
    need user watchpoints
    write_driver
    count -D 60000 --control fifo:ctl,ack -e "$(watchpoint)" sh -c \
        'work writes 1; ./order "enable\n"; work writes 20'
    check 'column(.value) == [20]'
}

@test "a channel that can't work is refused before the launch" {
    mkfifo ctl
    touch plain
    refused 'needs --control' -D -1
    refused '-D needs a whole number' -D -2
    refused 'takes fifo:CTL' --control ctl
    refused "cannot open 'absent'" --control fifo:absent
    refused "'plain' is not a FIFO" --control fifo:plain
    refused 'two different FIFOs' --control fifo:ctl,ctl
    refused 'descriptor 77 is not open' --control fd:77
}

@test "orders on standard input are not replayed to a repeated command" {
    need user watchpoints
    mkfifo ctl ack
    exec 5<>ctl 6<>ack
    via=(timeout -s KILL 20)
    count -r 2 -D -1 --control fd:0,6 -e "$(watchpoint)" sh -c '
        cat; work writes 1; echo enable >ctl; head -c 5 ack >/dev/null; work writes 20' <&5
    check '[.runs[].counts[0].value] == [20, 20]'
}
