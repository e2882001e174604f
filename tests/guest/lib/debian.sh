# shellcheck shell=bash
# Unpacks Debian packages of any architecture into a cache that all checkouts share. It uses the
# host's apt sources with private lists, so it needs no privilege and leaves the host's apt alone.

# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/lib/build.sh"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/ctrstat/$(os_release VERSION_CODENAME)

# The guests' libraries must match the host's cross compilers, so both come from one release.
require_debian() {
    [[ $(os_release ID) == debian ]] ||
        die "guests and cross builds are made of the host's own Debian release; this is not Debian"
}

fill_cache() {
    local -r entry=$1
    shift
    [[ ! -d $entry ]] || return 0
    local -r scratch=$entry.scratch
    rm -rf "$scratch"
    mkdir -p "$scratch/entry"
    cd "$scratch" || exit
    "$@"
    mv entry "$entry"
    rm -rf "$scratch"
}

# cached NAME KEY COMMAND...: sets $entry to the cache folder for NAME and KEY. If there is none
# yet, COMMAND runs in a scratch folder and fills ./entry, which then appears whole or not at all.
cached() {
    entry=$cache/$1-$(sha256sum <<<"$2" | cut -c 1-12)
    shift 2
    [[ -d $entry ]] || locked "$entry.lock" fill_cache "$entry" "$@"
}

# update_lists FOLDER: one update serves all the downloads of an hour.
update_lists() {
    [[ ! -e $1.updated || -n $(find "$1.updated" -mmin +60) ]] || return 0
    if apt-get -c apt.conf update --error-on=any >"$1.log" 2>&1 </dev/null; then
        touch "$1.updated"
    else
        # One unreachable repository fails the update, though the others may have what is needed.
        grep '^E:' "$1.log" >&2 || true
    fi
}

# suite_source SUITE: prints an apt source for SUITE on the mirror of the host's own release.
suite_source() {
    local mirror
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
        "Release: $(os_release VERSION_CODENAME)" 'Component: main' | sed -n 1p)
    [[ -n $mirror ]] || die "the host's apt sources name no mirror of its Debian release"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main"
}

# apt_open ARCH [SUITE...]: sets up the current folder for the functions below, with the suites in
# place of the host's sources.
apt_open() {
    local suite
    lists=$cache/lists-$1
    for suite in "${@:2}"; do
        lists+=${suite:+-$suite}
    done
    mkdir -p "$lists/partial" archives/partial
    : >status
    # The host's hooks act on the host's own lists and archives.
    cat >apt.conf <<CONF
#clear APT::Architectures;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT::Architecture "$1";
APT::Architectures { "$1"; };
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
Dir::Cache "$PWD";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::State::Lists "$lists";
Dir::State::extended_states "$PWD/extended_states";
Dir::State::status "$PWD/status";
CONF
    if [[ -n ${2-} ]]; then
        for suite in "${@:2}"; do
            suite_source "$suite"
        done >sources.list
        echo "Dir::Etc::SourceList \"$PWD/sources.list\"; Dir::Etc::SourceParts \"-\";" >>apt.conf
    fi
    progress "downloading $1 packages into $cache"
    locked "$lists.lock" update_lists "$lists"
}

# apt_unpack FOLDER PACKAGE...: unpacks the packages and all that they depend on.
apt_unpack() {
    local -r folder=$1
    shift
    logged "$PWD/download.log" apt-get -c apt.conf install -y --download-only "$@"
    mkdir -p "$folder"
    local deb
    for deb in archives/*.deb; do
        dpkg-deb -x "$deb" "$folder"
    done
}

# apt_kernel_part METAPACKAGE binary|modules: downloads the package with that part of the kernel
# that METAPACKAGE stands for, and prints its file's name. Older releases have one package for both.
apt_kernel_part() {
    local package part
    package=$(apt-cache -c apt.conf depends "$1" | sed -n 's/^ *Depends: \(linux-image-\)/\1/p')
    [[ -n $package ]] || die "apt does not know $1; see $lists.log"
    part=$(apt-cache -c apt.conf depends "$package" | sed -n "s/^ *Depends: \(linux-$2-\)/\1/p")
    package=${part:-$package}
    logged "$PWD/download.log" apt-get -c apt.conf download "$package"
    echo "$package"_*.deb
}

# apt_kernel METAPACKAGE FILE: saves the kernel's image.
apt_kernel() {
    local deb
    deb=$(apt_kernel_part "$1" binary)
    # tar stops at the image, ahead of the modules that are most of the package.
    tar -xO --occurrence --wildcards './*/vmlinu[xz]*' >"$2" \
        < <(dpkg-deb --fsys-tarfile "$deb" 2>/dev/null)
}

# apt_modules METAPACKAGE FOLDER NAME...: saves those of the drivers that the kernel has as modules.
apt_modules() {
    local -r folder=$2
    local deb name
    deb=$(apt_kernel_part "$1" modules)
    dpkg-deb -x "$deb" modules
    for name in "${@:3}"; do
        find modules \( -name "$name.ko" -o -name "$name.ko.xz" \) -exec cp -t "$folder" {} +
    done
    find "$folder" -name '*.xz' -exec unxz {} +
}
