#!/usr/bin/env bats
# Fortran, C++, Python and CMake, against an install that is not where it was configured to be.

load helper
load installed
load library

WORKLOADS=$SOURCE/tests/workloads
EXAMPLES=$INSTALLED/share/doc/ctrstat/examples
UPDATES=mem:updates:w
ADDRESS=0x200000000000 # Where bindings.py maps the byte that it writes to.
BYTE=mem:$ADDRESS/1:w:u

setup_file() {
    install_all
    use_install
}

@test "Fortran's and Python's constants are the header's" {
    sed -En 's/^VALUE\((\w+), (\w+)\).*/\1 = \2/p' "$SOURCE/tests/cli/abi.c" | sort >header
    grep -oE 'CTR_\w+ = [0-9]+' "$INSTALLED/include/ctrstat.f90" | sort >fortran
    awk '/^class / { prefix = /Scope/ ? "SCOPE_" : /Multiplex/ ? "MULTIPLEX_" : "" }
        /^ *[A-Z_]+ = [0-9]+$/ { print "CTR_" prefix $1 " = " $3 }' \
        "$SOURCE"/bindings/python/ctrstat/{_library,_event_set}.py | sort >python
    same "$(wc -l <fortran) $(wc -l <python)" '18 17'
    same "$(comm -13 header fortran)$(comm -13 header python)" ''
}

@test "the C library needs no other language's runtime" {
    readelf -d "$INSTALLED/lib/libctrstat.so" >dynamic
    says 'NEEDED.*libc\.so' dynamic
    never_says 'gfortran|stdc\+\+|python' dynamic
}

@test "Fortran: padded names, handles and threads count exactly, and a mark takes no fault" {
    need user watchpoints
    need_fortran
    need_plain_build
    build_fortran prog "$WORKLOADS/bindings.f90"
    count --regions -e "$UPDATES,page-faults" ./prog regions
    regions_are "$UPDATES" '{"two words": [1, 7], hot: [400, 600], "part 0": [200, 200],
        "part 1": [200, 400], many: [1, 0], empty: [20001, 0]}'
    check '.counts[] | select(.event == "page-faults" and .scope.region == "many") | .value == 0'
    says "^0 -22 -36 -22 \['hot' can't end" out
    exits 0 ./prog regions
    same "$(<out)" '0 0 0 0 []'

    exits 0 ./prog set
    says "^-2 .*did you mean 'page-faults'" out
    says '^30 30\.0 1\.0 \[\] \[task-clock\] \[.+\]$' out
    says "no_such_box[^ ]" out
}

@test "Fortran: without ctrstat, only the first mark calls the library" {
    need user breakpoints
    need_fortran
    need_plain_build
    cat >idle.f90 <<'EOF'
use ctrstat
do i = 1, 100
    call ctr_region_begin("a")
    call ctr_region_end("a")
end do
end
EOF
    build_fortran idle idle.f90 "$INSTALLED/lib/libctrstat_fortran.a" "$INSTALLED/lib/libctrstat.a" -ljansson
    count -e mem:ctr_region_handle:x,mem:ctr_region_begin:x,mem:ctr_region_end:x ./idle
    check 'column(.value) == [1, 0, 0]'
}

@test "C++: a guard takes any kind of name and ends on an exception, and a set is exact" {
    need user watchpoints g++
    COMPILER=g++ build_against_library prog -O1 -std=c++17 "$WORKLOADS/bindings.cpp"
    count --regions -e "$UPDATES" ./prog
    regions_are "$UPDATES" '{literal: [1, 1], "a temporary string on the heap": [1, 2],
        buffer: [1, 3], puffer: [1, 3], handle: [1, 4], view: [1, 5]}'
    same "$(<out)" -36
    exits 0 ./prog
    same "$(<out)" 0
    exits 0 ./prog set
    says "^1 .*did you mean 'page-faults'" out
    says '^10 30$' out
}

@test "C++: the header is clean from C++11 on, and a guard without a variable is a warning" {
    need g++
    need_plain_build
    local -ra compile=(g++ -fsyntax-only -Wall -Wextra -Wpedantic -Wconversion -Wshadow
        -Wold-style-cast "-I$INSTALLED/include")
    exits 0 "${compile[@]}" -Werror -std=c++11 "$WORKLOADS/bindings.cpp"
    printf '#include <ctrstat.hpp>\nvoid f() { ctr::region{"a"}; }\n' >discard.cpp
    exits 0 "${compile[@]}" -std=c++11 -fno-exceptions discard.cpp
    says_once 'warning:'
    says 'unused-result'
}

@test "Python: functions, generators, coroutines and threads count only their own work" {
    need user watchpoints
    need_python
    need_plain_build
    unset LD_LIBRARY_PATH
    count --regions -e "$BYTE" "$PYTHON" "$WORKLOADS/bindings.py" regions "$ADDRESS"
    regions_are "$BYTE" '{"größe 解": [1, 3], recursive: [1, 5], raises: [1, 2], generator: [4, 15],
        coroutine: [4, 6], stream: [16, 27], threads: [4, 40], "Methods.static": [1, 6], class: [1, 7]}'
    check '.warnings == []'
    exits 0 "$PYTHON" "$WORKLOADS/bindings.py" regions "$ADDRESS"

    count --regions -e "$BYTE" "$PYTHON" "$WORKLOADS/bindings.py" interleaved "$ADDRESS"
    regions_are "$BYTE" '{first: [1, 3], second: [1, 6]}'
    check '.warnings | length == 2'
}

@test "Python: an event set is exact, and its failures are exceptions" {
    need user watchpoints
    need_python
    need_plain_build
    exits 0 "$PYTHON" "$WORKLOADS/bindings.py" set "$ADDRESS"
}

@test "Python: the example runs from a moved install, and a missing library is an ImportError" {
    need user
    need_python
    need_plain_build
    mkdir moved
    cp -a "$INSTALLED/lib" moved
    export PYTHONPATH=$PWD/moved/lib/python3
    [[ -e $PYTHONPATH/ctrstat/py.typed ]]
    count --regions -e page-faults "$PYTHON" "$EXAMPLES/marks.py"
    check '.counts[] | select(.scope.region == "touch") | .calls == 2 and .value >= 4000 and .value < 4040'
    says '^40[0-9]{2} page-faults' out
    rm moved/lib/libctrstat.so*
    exits 1 "$PYTHON" -c 'import ctrstat'
    says "^ImportError: libctrstat cannot be loaded: $PYTHONPATH"
}

@test "Python: the module's directory is one that Python searches, where the prefix has one" {
    need "$PYTHON"
    exits 0 "$PYTHON" "$SOURCE/bindings/python/site_directory.py" /usr
    "$PYTHON" -c 'import sys; print(*sys.path, sep="\n")' | grep -qx "/usr/$(<out)"
    exits 1 "$PYTHON" "$SOURCE/bindings/python/site_directory.py" /opt/ctrstat
    says '^lib/python3\.[0-9]+/site-packages$' out
}

@test "CMake builds the examples, from the module's source when it cannot read the .mod file" {
    need user watchpoints cmake g++
    need_fortran
    need_plain_build
    unset LD_LIBRARY_PATH MAKEFLAGS
    mkdir moved
    cp -a "$INSTALLED"/{lib,include} moved
    exits 0 cmake -S "$EXAMPLES" -B built "-DCMAKE_PREFIX_PATH=$PWD/moved"
    exits 0 cmake --build built --parallel
    never_says 'ctrstat\.f90' out
    exits 0 built/watch
    same "$(<out)" '1000 writes'
    count --regions -e "$UPDATES" built/scopes
    regions_are "$UPDATES" '{solve: [1, 600], "level 1": [1, 100], "level 2": [1, 200], "level 3": [1, 300]}'
    says '^[0-9]+ page-faults$' out

    echo "another compiler's" >moved/lib/ctrstat/fortran/ctrstat.mod
    exits 0 cmake built
    exits 0 cmake --build built --target openmp
    says 'ctrstat\.f90' out
    count --regions=process -e mem:touched:w built/openmp
    regions_are mem:touched:w '{touch: [1, 8000]}'
}

@test "CMake accepts this version and earlier ones, and names a component that is missing" {
    need cmake
    local -r version=$(pkg-config --modversion ctrstat)
    cat >CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.19)
project(versions NONE)
foreach(request 0.0.1 "$version;EXACT" 0.0.1...$version 99 "0.0.1;EXACT" 0.0.1...<$version)
  find_package(ctrstat \${request} QUIET PATHS "$INSTALLED" NO_DEFAULT_PATH)
  string(APPEND found \${ctrstat_FOUND})
endforeach()
message("found \${found}")
find_package(ctrstat REQUIRED COMPONENTS Fortran PATHS "$INSTALLED" NO_DEFAULT_PATH)
EOF
    exits 1 cmake -B built
    says '^found 111000$'
    says 'no component Fortran'
}
