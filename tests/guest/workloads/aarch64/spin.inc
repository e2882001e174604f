// Ends a workload's process after an exact number of user-mode instructions.

#include <asm/unistd.h>

// spin_and_exit N: runs exactly N instructions, of which the last is the exit(0) system call.
// Five are outside the loop and two inside it, so an even N needs one more.
.macro spin_and_exit instructions
    .set turns, ((\instructions) - 5) / 2
    .if (\instructions) % 2 == 0
    nop
    .endif
    movz x0, #(turns & 0xffff)
    movk x0, #(turns >> 16), lsl #16
1:  subs x0, x0, #1
    b.ne 1b
    mov x0, #0
    mov x8, #__NR_exit
    svc #0
.endm

.section .note.GNU-stack, "", %progbits
