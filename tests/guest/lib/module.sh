# shellcheck shell=bash
# Builds tests/guest/module for a guest's kernel, once for each state of its sources.

# shellcheck source=tests/guest/lib/image.sh
source "$(dirname "${BASH_SOURCE[0]}")/image.sh"

readonly module_sources=$top/tests/guest/module

# build_module HEADERS: in a temporary folder, because the kernel's makefiles cannot take a path
# with a space, as the cache's may have.
build_module() {
    local -r folder=$(mktemp -d /tmp/ctrstat-module.XXXXXX)
    # shellcheck disable=SC2064
    trap "rm -rf $folder" EXIT
    progress "building the guest's kernel module"
    tar -C "$folder" -xf "$1"
    cp -R "$module_sources" "$folder/module"
    logged "$PWD/make.log" make -j"$(nproc)" -C "$folder"/usr/src/linux-headers-*-common \
        O="$(echo "$folder"/usr/src/linux-headers-*-amd64)" M="$folder/module" modules
    strip --strip-debug -o entry/planted.ko "$folder/module/planted.ko"
}

# install_module IMAGE ROOT: IMAGE is the folder that guest_image gave.
install_module() {
    local entry
    [[ $(dpkg --print-architecture) == amd64 ]] ||
        die "this guest needs an x86-64 host, to run the build tools of its kernel"
    cached module "$1 $(cat "$module_sources"/*)" build_module "$1/headers.tar"
    cp "$entry/planted.ko" "$2"
}
