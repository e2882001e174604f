# shellcheck shell=bash
# Installs the host packages that a job lacks, as listed in packages.txt.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# os_release KEY: prints one field of os-release(5), or nothing.
os_release() {
    sed -n "s/^$1=//p" /etc/os-release 2>/dev/null | tr -d "\"'" || true
}

# probe KIND:NAME: succeeds if the host has it.
probe() {
    local -r name=${1#*:}
    case $1 in
    cmd:mpirun) PATH=$PATH:/usr/lib64/openmpi/bin command -v mpirun ;; # Where Fedora keeps it.
    cmd:*) command -v "$name" ;;
    pc:*) pkg-config --exists "$name" ;;
    header:*) gcc -E -x c -include "$name" /dev/null ;;
    mpi:*) PATH=$PATH:/usr/lib64/openmpi/bin mpicc -E -x c -include "$name" /dev/null ;;
    runtime:*) gcc -fsanitize="$name" -x c -o /dev/null - <<<'int main(void) { return 0; }' ;;
    libfuzzer:*) clang -fsanitize=fuzzer -x c -o /dev/null - <<<"int $name() { return 0; }" ;;
    python:*) /usr/bin/python3 -c "import $name" ;;
    file:*) [[ -e $name ]] ;;
    *) return 1 ;;
    esac >/dev/null 2>&1
}

# missing_packages debian|fedora JOB...: prints that family's name for each package to install.
missing_packages() {
    local -r family=$1
    shift
    local job test debian fedora
    while read -r job test debian fedora; do
        if [[ -z $job || " $* " != *" $job "* ]] || probe "$test"; then
            continue
        fi
        if [[ $family == fedora ]]; then
            echo "$fedora"
        elif [[ $debian == linux-perf && "$(os_release ID) $(os_release ID_LIKE)" == *ubuntu* ]]; then
            echo linux-tools-generic
        else
            echo "$debian"
        fi
    done <"$top/scripts/lib/packages.txt" | sort -u | paste -s -d ' '
}

# The guests and the cross builds.
debian_only_jobs() {
    awk '$4 == "-" && !/^#/ { print $1 }' "$top/scripts/lib/packages.txt"
}

# install_packages debian|fedora PACKAGE...
install_packages() {
    local -r family=$1
    shift
    local -a as_root=()
    if ((EUID != 0)); then
        probe cmd:sudo || die "there is no sudo here; as root, install: $*"
        as_root=(sudo)
    fi
    say "installing $*"
    if [[ $family == debian ]]; then
        local -ra apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
            apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
        # One unreachable repository fails the update, though the others may have what is needed.
        "${apt[@]}" update || say "the package lists may be out of date"
        "${apt[@]}" install -y --no-install-recommends "$@" || die "could not install: $*"
    else
        "${as_root[@]}" dnf install -y "$@" ||
            die "could not install: $* (Enterprise Linux keeps some in CRB and EPEL)"
    fi >&2 </dev/null
}

# need JOB...: returns once the host has everything that those jobs need.
need() {
    local family missing
    missing=$(missing_packages debian "$@")
    [[ -n $missing ]] || return 0
    case " $(os_release ID) $(os_release ID_LIKE) " in
    *" debian "* | *" ubuntu "*) family=debian ;;
    *" fedora "* | *" rhel "* | *" centos "*) family=fedora ;;
    *)
        die "install this distribution's equivalents of these packages, then run this again
  Debian names: $missing
  Fedora names: $(missing_packages fedora "$@")"
        ;;
    esac
    local -a packages
    read -ra packages < <(missing_packages "$family" "$@")
    locked "$top/build/packages.lock" install_packages "$family" "${packages[@]}"
    missing=$(missing_packages "$family" "$@")
    [[ -z $missing ]] || die "installed, but still not found: $missing"
}
