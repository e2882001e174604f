#!/usr/bin/env bats
# Whose CPU time is in user_time and system_time.
# shellcheck disable=SC2016

load helper

@test "the times have the command's orphans, and not those of an older child" {
    mkfifo go stranger own
    # Each orphan holds a FIFO open while it spins, and has been reaped once its pid is gone.
    cat >orphan <<'SCRIPT'
sh -c 'echo $$; exec work spin "$0"' "$2" >"$1" &
SCRIPT
    cat >measured <<'SCRIPT'
echo >go
sh orphan own 50
for fifo in own stranger; do
    pid=$(cat "$fifo")
    while kill -0 "$pid" 2>/dev/null; do sleep 0.05; done
done
SCRIPT
    via=(sh -c '(read -r _ <go; sh orphan stranger 500) & exec "$@"' sh)
    count -e user_time,system_time sh measured
    check 'column(.status) == ["counted", "counted"]' \
        'value("user_time") + value("system_time") | . >= 49e6 and . < 500e6' \
        '.runs[0] | .user_ns + .system_ns | . >= 49e6 and . < 500e6'
}

@test "the times are partial if a child's were discarded, however short it was" {
    need user
    count -e user_time,system_time careless work pages 500
    check 'column(.status) == ["partial", "partial"]' '.counts[0].reason | mentions("SIGCHLD")'
    count -e task-clock careless work spin 200
    check 'row("task-clock").status == "counted"' '.warnings | any(mentions("SIGCHLD"))'
}

@test "the times of children that were waited for are counted" {
    need user
    count -r 2 -e user_time,system_time work pages 500 20 3
    check 'column(.status) == ["counted", "counted"]' '.warnings | any(mentions("SIGCHLD")) | not'
}
