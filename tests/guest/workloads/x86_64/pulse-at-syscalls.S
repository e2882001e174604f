// Has every later system call in the guest move the uncore's counters, as if their clocks ran.

#include "../../plugin/planted.h"
#include "spin.inc"

.text
.globl _start
_start:
    mov $PULSE_AT_SYSCALLS, %eax
    cpuid
    spin_and_exit 10
