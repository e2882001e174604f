// Ends a workload's process after an exact number of user-mode instructions.

#include <asm/unistd.h>

// Without this mark the kernel takes the entry point for a function descriptor.
.abiversion 2

// spin_and_exit N: runs exactly N instructions, of which the last is the exit(0) system call.
// Six are outside the loop. The loop is one bdnz, because QEMU leaves out the blocks that end in an
// indirect branch.
.macro spin_and_exit instructions
    .set turns, (\instructions) - 6
    lis 3, turns >> 16
    ori 3, 3, turns & 0xffff
    mtctr 3
1:  bdnz 1b
    li 3, 0
    li 0, __NR_exit
    sc
.endm

.section .note.GNU-stack, "", %progbits
