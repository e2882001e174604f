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
