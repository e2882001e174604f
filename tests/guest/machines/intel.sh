# shellcheck shell=bash disable=SC2034
# A Haswell-EP with two sockets, each a NUMA node. QEMU has no Intel PMU, so tests/guest/module
# stands in for the uncore's.
arch=amd64
kernel_package=linux-image-cloud-amd64
has_module=true
qemu=(qemu-system-x86_64 -M pc)
console=ttyS0
cpu=Haswell,model=63
icount=off
smp=4

# An even number of CPUs is split over two sockets, unless --smp says how.
arrange_cpus() {
    [[ $smp == *,* ]] || smp+=,sockets=$((2 - smp % 2))
    [[ $smp, == *,sockets=2,* ]] || return 0
    local node
    for node in 0 1; do
        qemu+=(-object "memory-backend-ram,id=ram$node,size=512M"
            -numa "node,nodeid=$node,memdev=ram$node" -numa "cpu,node-id=$node,socket-id=$node")
    done
}
