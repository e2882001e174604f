# shellcheck shell=bash
# Cross-builds the tools and the test workloads, and installs them under a folder.

# shellcheck source=tests/guest/lib/debian.sh
source "$(dirname "${BASH_SOURCE[0]}")/debian.sh"

# GNU's name for each of Debian's architectures.
declare -rA triplets=([amd64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu [ppc64el]=powerpc64le-linux-gnu)

# The libraries that the tools are built against. Their dependencies are left out, as libelf-dev's
# include a C library that would hide the cross compiler's own.
readonly -a development_packages=(libelf-dev libjansson-dev libjansson4 libpfm4-dev libpfm4)

fetch_sysroot() {
    local deb
    apt_open "$1"
    logged "$PWD/download.log" apt-get -c apt.conf download "${development_packages[@]}"
    for deb in *.deb; do
        dpkg-deb -x "$deb" entry
    done
}

# cross_install ARCH ROOT: `make install` into ROOT/usr, with the workloads in ROOT/usr/bin.
cross_install() {
    local -r arch=$1 root=$2 triplet=${triplets[$1]} folder=$build/$1
    require_debian
    need build "$arch"
    local entry
    cached "sysroot-$arch" "${development_packages[*]}" fetch_sysroot "$arch"

    # A link in the build folder keeps the cache's path, which may hold spaces, out of the flags.
    mkdir -p "$folder"
    locked "$build/lock" ln -sfn "$entry" "$folder/sysroot"
    configure_in "$folder" --host="$triplet" --prefix=/usr "${configure_flags[@]}" \
        PKG_CONFIG="env PKG_CONFIG_SYSROOT_DIR=sysroot pkg-config" \
        PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR="sysroot/usr/lib/$triplet/pkgconfig" \
        CC="$triplet-gcc" CFLAGS=-O2 CPPFLAGS="-isystem sysroot/usr/include" \
        LDFLAGS="-Lsysroot/usr/lib/$triplet"
    make_in "$folder" all
    make_in "$folder" workloads guest-workloads
    logged "$folder/install.log" make_in "$folder" install DESTDIR="$root"
    find "$folder/tests" -path '*/workloads/*' -type f -executable \
        -exec install -t "$root/usr/bin" {} +
}
