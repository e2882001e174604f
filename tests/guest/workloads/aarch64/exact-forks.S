// Runs exactly 1,000,000 user-mode instructions, and forks three children that run 10,000,000
// each and share the CPU: 31,000,000 in all.

#include "spin.inc"

#define CHILDREN 3
#define SIGCHLD 17

// The instructions in a stretch of straight code.
#define BETWEEN(from, to) ((to - from) / 4)

.text
.globl _start
_start:
    // A system call changes only x0, so the later arguments of clone and wait4 stay 0.
    mov x1, #0
    mov x2, #0
    mov x3, #0
    mov x4, #0
    .rept CHILDREN
    mov x0, #SIGCHLD
    mov x8, #__NR_clone
    svc #0
    cbz x0, child
    .endr
    .rept CHILDREN
    mov x0, #-1
    mov x8, #__NR_wait4
    svc #0
    .endr
reaped:
    spin_and_exit (1000000 - BETWEEN(_start, reaped))

child:
    // A child's first instruction was the cbz that brought it here.
    spin_and_exit (10000000 - 1)
