# What the command-line tests share. Each test runs in an empty folder of its own, with ctrstat and
# the workloads on PATH. CTRSTAT_BUILD names the build folder; the default is build/.

SOURCE=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=$(cd "${CTRSTAT_BUILD:-$SOURCE/build}" && pwd)
PYTHON=/usr/bin/python3 # The distribution's own, which sees its jsonschema package.
NOBODY=65534

# A sanitizer's finding must not pass for an exit status that a test expects. Left to itself, ASan
# would also lower the core limit, which the target inherits.
export ASAN_OPTIONS=exitcode=99:disable_coredump=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
export UBSAN_OPTIONS=exitcode=99:halt_on_error=1${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}
export LC_ALL=C
unset NO_COLOR
# The suite may itself run in a batch job.
unset "${!OMPI_@}" "${!PMI_@}" "${!PMIX_@}" "${!SLURM_@}" "${!MV2_@}" "${!PALS_@}" "${!FLUX_@}" \
    I_MPI_HYDRA_UUID MPIRUN_ID

setup() {
    if [[ ! -x $BUILD/ctrstat || ! -x $BUILD/tests/workloads/probe ]]; then
        fail "run 'make all workloads' in $BUILD, or set CTRSTAT_BUILD"
    fi
    PATH=$BUILD:$BUILD/tests/workloads:$PATH
    via=() # Words that go before ctrstat in count, plan, table and refused.
    started=()
    folder=$(mktemp -d /tmp/ctrstat-test.XXXXXX)
    export XDG_DATA_HOME=$folder/.data # The catalogs that the developer imported must change no test.
    cd "$folder" || return
}

teardown() {
    ((${#started[@]} == 0)) || kill -KILL "${started[@]}" 2>/dev/null || true
    cd / && rm -rf "$folder"
}

# Python is slow to start, so a file's documents are validated together.
teardown_file() {
    local documents=("$BATS_FILE_TMPDIR"/*.json)
    if [[ -e ${documents[0]} ]] && has jsonschema; then
        validate "${documents[@]}"
    fi
}

validate() {
    "$PYTHON" "$SOURCE/tests/cli/validate.py" "$SOURCE/docs/schema" "$@"
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# --- What the host offers

has() {
    case $1 in
    user | kernel | system | cycles | watchpoints | breakpoints) "${via[@]}" probe "$1" ;;
    root) ((EUID == 0)) ;;
    no-pmu) has user && ! has cycles ;;
    paranoid-2) [[ $(</proc/sys/kernel/perf_event_paranoid) == 2 ]] ;;
    mounts) unshare -m true 2>/dev/null ;;
    jsonschema) "$PYTHON" -c 'import importlib.util as u; exit(not u.find_spec("jsonschema"))' ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

need() {
    local thing
    for thing; do
        has "$thing" && continue
        case $thing in
        user) skip "this user may not open any counter" ;;
        kernel) skip "this user may not count kernel work" ;;
        system) skip "this user may not count a whole CPU" ;;
        cycles) skip "this host has no hardware PMU" ;;
        watchpoints | breakpoints) skip "hardware $thing are not available" ;;
        root) skip "needs root" ;;
        no-pmu) skip "needs a host that allows counting and has no hardware PMU" ;;
        paranoid-2) skip "needs kernel.perf_event_paranoid=2" ;;
        mounts) skip "this user may not make a mount namespace" ;;
        *) skip "$thing is not installed" ;;
        esac
    done
}

need_x86_tables() {
    [[ $(uname -m) == x86_64 ]] || skip "needs libpfm4's x86 tables"
}

# Runs ctrstat without privilege from here on. Root uses copies, as the build may be private.
drop_root() {
    has root || return 0
    need setpriv
    mkdir bin
    cp "$BUILD/ctrstat" "$BUILD"/tests/workloads/{family,probe,work} bin
    chmod 755 bin bin/*
    chown "$NOBODY" . || skip "there is no user $NOBODY to run as"
    PATH=$folder/bin:/usr/bin:/bin:$PATH
    via=(setpriv "--reuid=$NOBODY" "--regid=$NOBODY" --clear-groups)
}

# Runs ctrstat from here on in a private mount namespace, after the shell command given.
with_mounts() {
    need mounts
    unshare -m sh -ec "$1" || skip "cannot run in a mount namespace: $1"
    via=(unshare -m sh -ec "$1; exec \"\$@\"" sh)
}

# preload SOURCE [FLAG...]: runs ctrstat from here on with a library from tests/cli in LD_PRELOAD.
preload() {
    gcc -D_GNU_SOURCE "${@:2}" -shared -fPIC -o "$folder/preloaded.so" "$SOURCE/tests/cli/$1"
    via=(env "LD_PRELOAD=$folder/preloaded.so" "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0")
}

# cap_memory [BYTES], unless under a sanitizer, which reserves far more address space.
cap_memory() {
    need prlimit
    grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || via=(prlimit "--as=${1:-256000000}")
}

# The ends of the ranges of CPUs that the test may use.
allowed_cpus() {
    grep Cpus_allowed_list /proc/self/status | grep -o '[0-9]*'
}

with_tracefs() {
    need kernel
    with_mounts 'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing'
    "${via[@]}" test -d /sys/kernel/tracing/events/syscalls || skip "no system call tracepoints"
}

# --- Running. Standard output lands in the file "out", and standard error in "err".

# exits STATUS COMMAND...
exits() {
    local actual=0
    "${@:2}" >out 2>err 3>&- || actual=$?
    ((actual == $1)) || fail "exit status $actual, not $1, from: ${*:2}" "$(cat out err)"
}

# count [STATUS] ARG...: leaves the JSON report in report.json.
count() {
    local expected=0
    if [[ $1 == [0-9]* ]]; then
        expected=$1
        shift
    fi
    rm -f report.json
    exits "$expected" "${via[@]}" ctrstat --json -o report.json "$@"
    keep report.json
}

plan() {
    count --dry-run "$@"
}

table() {
    exits 0 "${via[@]}" ctrstat "$@"
}

# refused PATTERN ARG...: ctrstat fails with that message, and without running the target.
refused() {
    exits 125 "${via[@]}" ctrstat "${@:2}" -- touch ran
    says "$1"
    [[ ! -e ran ]] || fail "the target ran"
}

# Hands a JSON document to teardown_file.
keep() {
    cp "$1" "$BATS_FILE_TMPDIR/test-$BATS_TEST_NUMBER-$((++kept)).json"
}

# start COMMAND...: runs it in the background, with the signals that a foreground job would have.
start() {
    env --default-signal "$@" 3>&- &
    started=($!)
}

# ends STATUS: waits for what was started.
ends() {
    local actual=0
    wait "${started[0]}" || actual=$?
    started=()
    ((actual == $1)) || fail "exit status $actual, not $1"
}

# eventually COMMAND...: waits for a state that the kernel offers no way to block on.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never became true: $*" || return
        sleep 0.01
    done
}

# in_state LETTER PID
in_state() {
    grep -q "^State:.$1" "/proc/$2/status"
}

# --- Asserting

# check FILTER...: each jq filter gives true, and only that, for report.json.
check() {
    local filter failed program='
        def row($name): first(.counts[] | select(.event == $name)) // error("no row \($name)");
        def value($name): row($name).value | numbers;
        def column(key): [(.counts // .opens)[] | key];
        def mentions($pattern): test($pattern; "i");
        def everywhere: ["user", "kernel", "hypervisor"];
        if length != 1 then "not exactly one document" else .[0] | empty'
    local -i index=0
    for filter; do
        program+=", (select([$filter] != [true]) | \$ARGS.positional[$index])"
        index+=1
    done
    failed=$(jq -rs "$program end" report.json --args "$@" 2>&1) && [[ -z $failed ]] && return
    fail "not true: $failed" "$(jq -c 'del(.runs[]?.counts)' report.json)"
}

# says PATTERN [FILE] and never_says: an extended regular expression in any case; FILE is "err".
says() {
    grep -aEiq -- "$1" "${2:-err}" || fail "no match for '$1' in:" "$(<"${2:-err}")"
}

never_says() {
    [[ -e ${2:-err} ]] || fail "no file ${2:-err}" || return
    ! grep -aEi -- "$1" "${2:-err}" || fail "unwanted match for '$1'"
}

says_once() {
    [[ $(grep -aEic -- "$1" err) == 1 ]] || fail "not one line with '$1' in:" "$(<err)"
}

same() {
    [[ $1 == "$2" ]] || fail "got:      $1" "expected: $2"
}

fits_80_columns() {
    never_says '^.{81}'
}

# The watchpoint on the variable that "work writes" stores to.
watchpoint() {
    echo "mem:$(work address writes)/8:w:u"
}

# repeated N EVENT: a list of N copies.
repeated() {
    seq "$1" | sed "s|.*|$2|" | paste -sd,
}
