// Runs exactly 10,000,000 user-mode instructions from exec to exit.

#include "spin.inc"

.text
.globl _start
_start:
    spin_and_exit 10000000
