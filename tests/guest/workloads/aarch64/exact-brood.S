// Forks 2,000 children, one after another. The Kth runs exactly 2 * K + 5 user-mode instructions.

#include "spin.inc"

#define CHILDREN 2000
#define SIGCHLD 17

.text
.globl _start
_start:
    mov x1, #0
    mov x2, #0
    mov x3, #0
    mov x4, #0
    mov x19, #0
next:
    add x19, x19, #1
    mov x0, #SIGCHLD
    mov x8, #__NR_clone
    svc #0
    cbz x0, child
    mov x0, #-1
    mov x8, #__NR_wait4
    svc #0
    cmp x19, #CHILDREN
    b.ne next
    b leave

child:
    // With the cbz that brought it here and the exit, five instructions are outside the loop.
    nop
1:  subs x19, x19, #1
    b.ne 1b
leave:
    mov x0, #0
    mov x8, #__NR_exit
    svc #0
