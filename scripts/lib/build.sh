# shellcheck shell=bash
# Configures and makes the folders under build/, doing only what is out of date.

# shellcheck source=scripts/lib/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

readonly build=$top/build

# The user's additions to the configure command of the plain and cross builds.
# shellcheck disable=SC2034
read -ra configure_flags <<<"${CTRSTAT_CONFIGURE_FLAGS-}"

# A make that runs one of these scripts must not steer the makes that they run.
unset MAKEFLAGS MAKELEVEL

configure_unlocked() {
    local -r folder=$1
    shift
    local sources=$top
    mkdir -p "$folder"
    if [[ ! -x $top/configure || ! -f $top/Makefile.in ]]; then
        progress "generating configure"
        logged "$build/autoreconf.log" autoreconf -i "$top"
    fi
    # Automake refuses to build elsewhere from a tree that is configured in place. A copy keeps
    # the files' times, and leaves the user's own build alone.
    if [[ -f $top/config.status ]]; then
        sources=$build/source
        logged "$build/source.log" make -C "$top" distdir distdir=build/source
    fi
    # A relative path, because configure refuses a source folder with a space in its name.
    local -ra command=("$(realpath --relative-to="$folder" "$sources")/configure" "$@")
    # configure finds these only if they are there at the time, and scripts/test may add them later.
    local -r found="$(pkg-config --modversion cmocka 2>/dev/null) $(command -v gfortran /usr/bin/python3)"
    local -r settings="${command[*]} $found"
    if [[ -f $folder/Makefile && -f $folder/settings && $(<"$folder/settings") == "$settings" ]]; then
        return
    fi
    progress "configuring ${folder#"$top"/}"
    cd "$folder" || exit
    rm -f settings
    logged "$folder/configure.log" "${command[@]}"
    logged "$folder/make.log" make mostlyclean
    echo "$settings" >settings
}

# configure_in FOLDER [CONFIGURE_ARG...]
configure_in() {
    locked "$build/lock" configure_unlocked "$@"
}

# make_in FOLDER [MAKE_ARG...]: shows only warnings and errors. One lock serves all folders,
# because any make may regenerate configure and Makefile.in, which they share.
make_in() {
    locked "$build/lock" make -s --no-print-directory -j"$(nproc)" -C "$@" >/dev/null </dev/null ||
        die "the build in ${1#"$top"/} failed"
}

# make_value FOLDER TEXT: prints TEXT with the Makefile's variables expanded.
make_value() {
    make_in "$1" Makefile
    make -s --no-print-directory -C "$1" --eval "print-value: ; @: \$(info $2)" print-value
}

configure_plain() {
    configure_in "$build" "${configure_flags[@]}"
}
