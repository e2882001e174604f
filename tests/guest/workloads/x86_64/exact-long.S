// Runs exactly 500,000,000 user-mode instructions: long and even enough to be multiplexed.

#include "spin.inc"

.text
.globl _start
_start:
    spin_and_exit 500000000
