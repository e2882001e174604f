# For tests that build programs against the installed library. Load it after helper and installed.

# build_against_library OUTPUT ARG...: runs the compiler with pkg-config's flags, for the shared
# library or, with LINK=static, the static one.
build_against_library() {
    [[ -e $INSTALLED/lib/libctrstat.so ]] || install_all
    local -a flags libraries
    local -ra config=(env "PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig" pkg-config ctrstat
        "--define-variable=libdir=$INSTALLED/lib" "--define-variable=includedir=$INSTALLED/include")
    # A program needs the sanitizers that the library was built with.
    read -ra flags < <("${config[@]}" --cflags | tr '\n' ' ' &&
        sed -n 's/^CFLAGS = .*\(-fsanitize=[a-z,]*\).*/\1/p' "$BUILD/Makefile" && echo)
    read -ra libraries < <("${config[@]}" --libs ${LINK:+--static})
    [[ -z ${LINK-} ]] || libraries=("${libraries[@]/#-lctrstat/-l:libctrstat.a}")
    "${COMPILER:-gcc}" -O2 -Wall -Wextra -Wpedantic -Werror -pthread -o "$@" "${flags[@]}" \
        "${libraries[@]}" "-Wl,-rpath,$INSTALLED/lib"
}

# Points pkg-config, the loader and Python at the install, as a user of another prefix does.
use_install() {
    export PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig LD_LIBRARY_PATH=$INSTALLED/lib
    export PYTHONPATH=$INSTALLED/lib/python3
    sed -Ei "s,dir=/(lib|include)$,dir=$INSTALLED/\1," "$PKG_CONFIG_PATH"/*.pc
}

# For tests whose programs are not built with the sanitizers, or count their own page faults.
need_plain_build() {
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "needs a build without sanitizers"
}

need_fortran() {
    need gfortran
    [[ -e $INSTALLED/lib/libctrstat_fortran.a ]] || skip "the build has no Fortran module"
}

need_python() {
    need "$PYTHON"
    [[ -e $INSTALLED/lib/python3/ctrstat ]] || skip "the build has no Python module"
}

# build_fortran OUTPUT ARG...: after use_install.
build_fortran() {
    local -a flags
    read -ra flags < <(pkg-config --cflags --libs ctrstat-fortran)
    gfortran -O2 -std=f2008 -Wall -Wextra -Werror -fopenmp -o "$@" "${flags[@]}"
}

# regions_are EVENT JSON: the report's regions are exactly these, as {NAME: [CALLS, TOTAL]}.
regions_are() {
    check "[.counts[] | select(.event == \"$1\" and .scope.region and .status == \"counted\") |
        {(.scope.region): [.calls, .value]}] | add == $2"
}
