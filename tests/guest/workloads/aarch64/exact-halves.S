// Forks 400 children, one after another. Each runs exactly 100,000 user-mode instructions, and the
// parent runs as many before each fork, so the parent has half of the work. A fork is slow in a
// guest, so with any argument there are only 100.

#include "spin.inc"

#define CHILDREN 400
#define FEWER_CHILDREN 100
#define EACH 100000
#define SIGCHLD 17

.text
.globl _start
_start:
    // A system call changes only x0, so the later arguments of clone and wait4 stay 0.
    mov x1, #0
    mov x2, #0
    mov x3, #0
    mov x4, #0
    mov x19, #CHILDREN
    mov x20, #FEWER_CHILDREN
    ldr x0, [sp] // argc
    cmp x0, #1
    csel x19, x20, x19, hi
function parent
    spin (EACH - 9)
    mov x0, #SIGCHLD
    mov x8, #__NR_clone
    svc #0
    cbz x0, child
    mov x0, #-1
    mov x8, #__NR_wait4
    svc #0
    subs x19, x19, #1
    b.ne parent
end_function parent
    spin_and_exit 9

function child
    // A child's first instruction was the cbz that brought it here.
    spin_and_exit (EACH - 1)
end_function child
