// Runs exactly 1,000,000 user-mode instructions, and forks three children that run 10,000,000
// each: 31,000,000 in all.

#include "spin.inc"

#define CHILDREN 3

.text
.globl _start
_start:
    .rept CHILDREN
    fork_to child
    .endr
    .rept CHILDREN
    wait_for_child
    .endr
    spin_and_exit (1000000 - CHILDREN * (FORK_INSTRUCTIONS + WAIT_INSTRUCTIONS))

child:
    spin_and_exit (10000000 - CHILD_INSTRUCTIONS)
