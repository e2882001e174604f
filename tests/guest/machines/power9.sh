# shellcheck shell=bash disable=SC2034
# A POWER9 partition: the kernel's POWER9 driver with four programmable counters and two fixed ones,
# libpfm4's power9. x-vof replaces the firmware, which is slow to emulate.
arch=ppc64el
kernel_package=linux-image-powerpc64le
qemu=(qemu-system-ppc64 -M "pseries,x-vof=on")
console=hvc0
cpu=power9
icount=0
