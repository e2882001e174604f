# shellcheck shell=bash disable=SC2034
# A Neoverse N1: the armv8_pmuv3 driver with six counters and a cycle counter, libpfm4's arm_n1.
arch=arm64
kernel_package=linux-image-cloud-arm64
qemu=(qemu-system-aarch64 -M virt)
console=ttyAMA0
cpu=neoverse-n1
icount=0
