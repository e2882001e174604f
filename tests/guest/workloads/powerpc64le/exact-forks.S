// Runs exactly 1,000,000 user-mode instructions, and forks three children that run 10,000,000
// each and share the CPU: 31,000,000 in all.

#include "spin.inc"

#define CHILDREN 3

// The instructions in a stretch of straight code.
#define BETWEEN(from, to) ((to - from) / 4)

.text
.globl _start
_start:
    .rept CHILDREN
    li 0, __NR_fork
    sc
    cmpdi 3, 0
    beq child
    .endr
    // A system call may change every argument register.
    .rept CHILDREN
    li 3, -1
    li 4, 0
    li 5, 0
    li 0, __NR_waitpid
    sc
    .endr
reaped:
    spin_and_exit (1000000 - BETWEEN(_start, reaped))

child:
    // A child's first instructions were the comparison and the branch that brought it here.
    spin_and_exit (10000000 - 2)
