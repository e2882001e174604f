// Runs an exact number of user-mode instructions.

#include <asm/unistd.h>

#include "../functions.inc"

// spin N: runs exactly N instructions, and changes only x0 and the flags.
// Two are outside the loop and two inside it, so an odd N needs one more.
.macro spin instructions
    .set turns, ((\instructions) - 2) / 2
    .if (\instructions) % 2 == 1
    nop
    .endif
    movz x0, #(turns & 0xffff)
    movk x0, #(turns >> 16), lsl #16
1:  subs x0, x0, #1
    b.ne 1b
.endm

// spin_and_exit N: runs exactly N instructions, of which the last is the exit(0) system call.
.macro spin_and_exit instructions
    spin ((\instructions) - 3)
    mov x0, #0
    mov x8, #__NR_exit
    svc #0
.endm

.section .note.GNU-stack, "", %progbits
