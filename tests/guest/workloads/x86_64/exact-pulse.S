// Runs exactly 10,000,000 user-mode instructions, and moves the uncore's counters once.

#include "../../plugin/planted.h"
#include "spin.inc"

.text
.globl _start
_start:
    mov $PULSE_ONCE, %eax
    cpuid
    spin_and_exit (10000000 - 2)
