#!/usr/bin/env bats
# The library's binary interface. What is released stays: a new function gets a new version.

load helper

@test "the shared library has exactly these symbols, versions and soname" {
    local -r library=$BUILD/.libs/libctrstat.so
    same "$(nm -D --defined-only "$library" | awk '{ print $2, $3 }' | sort)" "A CTRSTAT_1
A CTRSTAT_2
B ctr_regions_idle@@CTRSTAT_1
T ctr_add@@CTRSTAT_1
T ctr_add_range@@CTRSTAT_1
T ctr_create@@CTRSTAT_1
T ctr_destroy@@CTRSTAT_1
T ctr_ebb_branches@@CTRSTAT_1
T ctr_error@@CTRSTAT_1
T ctr_on_overflow@@CTRSTAT_1
T ctr_query@@CTRSTAT_1
T ctr_read@@CTRSTAT_1
T ctr_read_path@@CTRSTAT_1
T ctr_region_begin@@CTRSTAT_1
T ctr_region_calls@@CTRSTAT_2
T ctr_region_end@@CTRSTAT_1
T ctr_region_end_unnested@@CTRSTAT_2
T ctr_region_handle@@CTRSTAT_2
T ctr_region_reset@@CTRSTAT_2
T ctr_reset@@CTRSTAT_1
T ctr_start@@CTRSTAT_1
T ctr_stop@@CTRSTAT_1"
    readelf -d "$library" >dynamic
    says 'soname: \[libctrstat\.so\.0\]' dynamic
}

@test "the header's types, offsets and values are as released" {
    exits 0 gcc -std=c11 -fsyntax-only -I"$SOURCE/src" "$SOURCE/tests/cli/abi.c"
}

@test "each constant and function of the header is pinned" {
    same "$(sed -En 's/^(VALUE|FUNCTION)\((\w+),.*/\2/p' "$SOURCE/tests/cli/abi.c" | sort)" \
        "$(gcc -E -P "$SOURCE/src/ctrstat.h" | grep -oE '\b(CTR_\w+|ctr_\w+\()' | tr -d '(' | sort -u)"
}
