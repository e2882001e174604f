# shellcheck shell=bash
# Makes the part of a guest that no checkout changes: its kernel, and archives of its files.

# shellcheck source=tests/guest/lib/cross.sh
source "$(dirname "${BASH_SOURCE[0]}")/cross.sh"

# The packages to fetch, and what to take from them. The libraries that these link come along.
readonly -a guest_packages=(busybox-static libelf1 libjansson4 libpfm4 linux-perf)
readonly -a guest_programs=(busybox perf)
readonly -a guest_libraries=(libelf.so.1 libjansson.so.4 libpfm.so.4 libm.so.6 libgcc_s.so.1)

# pack FOLDER: writes FOLDER as an initramfs, uncompressed because emulated inflating is slow.
pack() {
    (cd "$1" && find . -print0 | cpio --quiet --null --create --format=newc --owner=0:0)
}

# take NAME FOLDER: copies a file from ./unpacked to FOLDER, and its libraries to ./root/usr/lib.
take() {
    local -r name=$1 folder=$2
    [[ ! -e $folder/$name ]] || return 0
    local file library
    file=$(find unpacked -name "$name" -xtype f \( -path '*/bin/*' -o -path '*/lib/*' \) \
        -print -quit)
    [[ -n $file ]] || die "the guest's packages hold no $name"
    install "$file" "$folder/$name"
    for library in $(readelf -d "$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        take "$library" root/usr/lib
    done
}

fetch_userland() {
    local name
    apt_open "$1"
    apt_unpack unpacked "${guest_packages[@]}"
    mkdir -p root/usr/{bin,lib}
    ln -s usr/bin root/bin
    ln -s usr/lib root/lib
    ln -s usr/lib root/lib64
    for name in "${guest_programs[@]}"; do
        take "$name" root/usr/bin
    done
    for name in "${guest_libraries[@]}"; do
        take "$name" root/usr/lib
    done
    pack root >entry/userland.cpio
}

# guest_userland ARCH: sets $entry to a folder with `userland.cpio`.
guest_userland() {
    cached "userland-$1" "${guest_packages[*]} ${guest_programs[*]} ${guest_libraries[*]}" \
        fetch_userland "$1"
}

fetch_kernel() {
    apt_open "$1" "$3"
    apt_kernel "$2" entry/kernel
    mkdir -p root/modules
    (($# == 3)) || apt_modules "$2" root/modules "${@:4}"
    pack root >entry/modules.cpio
}

# guest_kernel ARCH KERNEL_PACKAGE SUITE [MODULE...]: sets $entry to a folder with `kernel` and
# `modules.cpio`. An empty SUITE is the host's own release.
guest_kernel() {
    cached "kernel-$1${3:+-$3}" "$*" fetch_kernel "$@"
}

# The suite's C library comes along, as its libpfm4 may need it. Older programs run on it too.
fetch_libpfm() {
    apt_open "$1" "$2"
    apt_unpack unpacked libpfm4
    mkdir -p root/usr/lib
    take libpfm.so.4 root/usr/lib
    take libm.so.6 root/usr/lib
    pack root >entry/libpfm.cpio
}

# suite_libpfm ARCH SUITE: sets $entry to a folder with `libpfm.cpio`.
suite_libpfm() {
    cached "libpfm-$1-$2" libpfm4 fetch_libpfm "$@"
}
