#!/usr/bin/env bats
# The check that includes run one way, on the sources and on planted faults.

load helper

layers() {
    awk -f "$SOURCE/scripts/lib/layers.awk" "$@"
}

# planted FILE LINE PATTERN
planted() {
    mkdir -p "src/${1%/*}"
    echo "$2" >"src/$1"
    exits 1 layers "src/$1"
    says "^src/$1:1: .*$3" out
}

@test "the sources keep to the layers" {
    local -a files
    cd "$SOURCE"
    mapfile -t files < <(find src -name '*.[chS]')
    ((${#files[@]} > 100))
    layers "${files[@]}"
}

@test "each rule refuses what breaks it" {
    planted plan/a.c '#include "run/workload.h"' 'above it'
    planted print/a.c '#include "format/format.h"' 'above it'
    planted format/html/a.c '#include "machine/pmu.h"' 'saved reports'
    planted result/a.c '#include "event/event.h"' 'saved reports'
    planted check/doctor/a.c '#include "sys/perf.h"' 'ctrstat.h alone'
    planted check/a.c '#include <linux/perf_event.h>' 'ctrstat.h alone'
    planted vendor/a.c '#include <perfmon/pfmlib.h>' libpfm4
    planted event/a.c '#include "../run/target.h"' 'from src/'
    planted lib/a.c '#if defined(__aarch64__)' arch/
    planted extra/a.c '' 'no place'
}
