# shellcheck shell=bash
# Makes the part of a guest that no checkout changes: its kernel, and an archive of its userland.

# shellcheck source=tests/guest/lib/cross.sh
source "$(dirname "${BASH_SOURCE[0]}")/cross.sh"

# The packages to fetch, and what to take from them. The libraries that these link come along.
readonly -a guest_packages=(busybox-static libjansson4 libpfm4 linux-perf)
readonly -a guest_programs=(busybox perf)
readonly -a guest_libraries=(libjansson.so.4 libpfm.so.4 libm.so.6 libgcc_s.so.1)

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

fetch_image() {
    local name
    apt_open "$1"
    apt_kernel "$2" entry/kernel
    [[ -z ${has_module-} ]] || apt_headers "$2" entry/headers.tar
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

# guest_image ARCH KERNEL_PACKAGE: sets $entry to a folder with `kernel` and `userland.cpio`, and
# with `headers.tar` if $has_module is set.
guest_image() {
    cached "guest-$1" "$2 ${guest_packages[*]} ${guest_programs[*]} ${guest_libraries[*]}" \
        fetch_image "$@"
}

fetch_kernel() {
    apt_open "$1" "$3"
    apt_kernel "$2" entry/kernel
}

# suite_kernel ARCH KERNEL_PACKAGE SUITE: sets $entry to a folder with that suite's `kernel`.
suite_kernel() {
    cached "kernel-$1-$3" "$2" fetch_kernel "$@"
}
