// Runs an exact number of user-mode instructions.

#include <asm/unistd.h>

#include "../functions.inc"

// spin N: runs exactly N instructions, and changes only ecx and the flags.
.macro spin instructions
    .if (\instructions) % 2 == 0
    nop
    .endif
    mov $((\instructions) - 1) / 2, %ecx
1:  dec %ecx
    jnz 1b
.endm

// spin_and_exit N: runs exactly N instructions, of which the last is the exit(0) system call.
.macro spin_and_exit instructions
    spin ((\instructions) - 3)
    mov $__NR_exit, %eax
    xor %edi, %edi
    syscall
.endm

// fork_to LABEL: the child goes on at LABEL, having run CHILD_INSTRUCTIONS.
#define FORK_INSTRUCTIONS 4
#define CHILD_INSTRUCTIONS 2
.macro fork_to label
    mov $__NR_fork, %eax
    syscall
    test %eax, %eax
    jz \label
.endm

#define WAIT_INSTRUCTIONS 6
.macro wait_for_child
    mov $__NR_wait4, %eax
    mov $-1, %edi
    xor %esi, %esi
    xor %edx, %edx
    xor %r10d, %r10d
    syscall
.endm

.section .note.GNU-stack, "", @progbits
