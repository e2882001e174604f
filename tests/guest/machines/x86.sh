# shellcheck shell=bash disable=SC2034,SC2154 # tests/guest/run sets and reads the variables.
# An Intel or AMD CPU under Linux's own PMU drivers. QEMU has no x86 PMU, so tests/guest/plugin
# gives it one. Counts are exact with any clock; times are steady only with --icount.
arch=amd64
kernel_package=linux-image-cloud-amd64
kernel_modules=(intel-uncore intel-cstate rapl amd-uncore)
qemu=(qemu-system-x86_64 -M pc)
console=ttyS0
cpu=skx
icount=off
# Linux patches its own code through a breakpoint. With a thread for each CPU, QEMU 7.2 can keep its
# translation of that breakpoint after Linux has removed it, which hangs one boot in some hundreds.
accelerator=tcg,thread=single

# The short names that --cpu takes, beside QEMU's own. The family and model choose the PMU.
declare -grA cpu_models=(
    [snb_ep]="SandyBridge,model=45"
    [ivb]=IvyBridge
    [hsw_ep]="Haswell,model=63"
    [skx]=Skylake-Server
    [icx]="Icelake-Server,model=106"
    [spr]="Icelake-Server,model=143"
    [adl]="Skylake-Client,model=151,level=32"
    [zen3]=EPYC-Milan
    [zen4]="EPYC-Milan,model=17"
    [zen5]="EPYC-Milan,family=26,model=2"
)

build_plugin() {
    local major
    major=$("${qemu[0]}" --version | sed -n '1s/.*version \([0-9]*\).*/\1/p')
    logged "$PWD/cc.log" gcc -std=gnu11 -D_GNU_SOURCE -DQEMU_MAJOR_VERSION="$major" -O2 -Wall -Wextra \
        -Wno-missing-field-initializers -Werror -shared -fPIC -fvisibility=hidden \
        -o entry/x86-pmu.so "$here"/plugin/*.c
}

prepare_machine() {
    local entry
    cached plugin "$("${qemu[0]}" --version && cat "$here"/plugin/*)" build_plugin
    # A comma in one of QEMU's values is written twice.
    qemu+=(-plugin "file=${entry//,/,,}/x86-pmu.so")
    # Linux will not load its uncore and C-state drivers under a hypervisor.
    cpu=${cpu_models[$cpu]-$cpu},-hypervisor

    # Each die has a PCI bus, and Ice Lake-SP's memory controllers live in reserved RAM.
    local dies=1 level
    for level in sockets dies; do
        [[ ! $smp =~ $level=([0-9]+) ]] || dies=$((dies * BASH_REMATCH[1]))
    done
    # Linux distrusts an emulated TSC, and would then share no clock with user space.
    kernel_args=" pci=lastbus=$dies memmap=32M\$0x20000000 tsc=reliable mitigations=off$kernel_args"
}
