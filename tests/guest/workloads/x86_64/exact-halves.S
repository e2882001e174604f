// Forks 400 children, one after another. Each runs exactly 100,000 user-mode instructions, and the
// parent runs as many before each fork, so the parent has half of the work. A fork is slow in this
// guest, so with any argument there are only 100.

#include "spin.inc"

#define CHILDREN 400
#define FEWER_CHILDREN 100
#define EACH 100000

.text
.globl _start
_start:
    mov $CHILDREN, %ebx
    mov $FEWER_CHILDREN, %eax
    cmpl $1, (%rsp) // argc
    cmova %eax, %ebx
function parent
    spin (EACH - FORK_INSTRUCTIONS - WAIT_INSTRUCTIONS - 2)
    fork_to child
    wait_for_child
    dec %ebx
    jnz parent
end_function parent
    spin_and_exit 9

function child
    spin_and_exit (EACH - CHILD_INSTRUCTIONS)
end_function child
