#!/usr/bin/env bats
# libctrstat as it is installed: its names, its manual and its examples.

load helper
load installed
load library

setup_file() {
    install_all
}

declared() {
    gcc -E -P "$INSTALLED/include/ctrstat.h" | grep -oE '\bctr_[a-z_]+\(' | tr -d '(' | sort -u
}

@test "both libraries export what the header declares, with versions, and nothing else" {
    { declared && echo ctr_regions_idle; } | sort >functions
    says '^ctr_create$' functions
    same "$(nm -D --defined-only "$INSTALLED/lib/libctrstat.so" | awk '$2 != "A" { print $3 }' |
        sed -n 's/@@CTRSTAT_[0-9.]*$//p; t; s/^/unversioned /p' | sort)" "$(<functions)"
    same "$(nm -g --defined-only "$INSTALLED/lib/libctrstat.a" | awk 'NF == 3 { print $3 }' | sort)" \
        "$(<functions)"
}

@test "the library calls nothing that prints or exits" {
    nm -u "$INSTALLED/lib/libctrstat.a" >needs
    says ' calloc$' needs
    never_says ' (_?exit|abort|perror|err|errx|puts|(__)?printf(_chk)?|std(out|err))$' needs
}

@test "the library takes little of the thread-local storage that dlopen has to spare" {
    bytes=$(readelf -lW "$INSTALLED/lib/libctrstat.so" | awk '$1 == "TLS" { print $6 }')
    ((bytes > 0 && bytes <= 64)) || fail "$((bytes)) bytes"
}

@test "before Linux 5.13, a set of a whole process says what it needs" {
    need user
    build_against_library query -x c - <<'END'
#include <ctrstat.h>
#include <stdio.h>
int main(void)
{
    struct ctr_options options = {.size = sizeof options, .scope = CTR_SCOPE_PROCESS};
    const int alone = ctr_query("faults", &options);
    options.flags = CTR_INHERIT;
    printf("%d %d %s\n", alone, ctr_query("faults", &options), ctr_error());
}
END
    exits 0 setarch --uname-2.6 ./query
    says '^-95 1 before Linux 5.13.*CTR_INHERIT' out
}

@test "each function has a man page that shows it" {
    for function in $(declared); do
        page=$INSTALLED/share/man/man3/$function.3
        grep -q "[ *]$function(" "$page" || fail "no page for $function"
    done
}

@test "the loop example counts with the shared and with the static library" {
    need user watchpoints
    for way in '' static; do
        LINK=$way build_against_library loop "$SOURCE/examples/loop.c" -fno-pie -no-pie
        address=0x$(nm loop | awk '$3 == "memory" { print $1 }')
        exits 0 ./loop "mem:$(printf %#x $((address + 4096)))/1:w:u,faults"
        says '^1 mem:' out
        says '^[1-9][0-9]* faults' out
        exits 1 ./loop page-fault
        says "did you mean 'page-faults'"
    done
    readelf -d loop >dynamic
    never_says libctrstat dynamic
}

@test "the watch example is exact, as C and as C++, and without root" {
    need user watchpoints g++
    build_against_library watch -std=c99 "$SOURCE/examples/watch.c"
    exits 0 ./watch
    same "$(<out)" "1000 writes"
    LINK=static COMPILER=g++ build_against_library watch -x c++ "$SOURCE/examples/watch.c" -x none
    drop_root
    need user
    exits 0 "${via[@]}" ./watch
    same "$(<out)" "1000 writes"
}

@test "the sample example gets a call for every 100 writes, without root" {
    need user watchpoints
    LINK=static build_against_library sample "$SOURCE/examples/sample.c"
    drop_root
    need user
    exits 0 "${via[@]}" ./sample
    same "$(<out)" "3 samples in the first phase, 7 in the second"
}
