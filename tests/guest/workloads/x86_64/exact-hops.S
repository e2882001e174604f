// Runs exactly 10,000,000 user-mode instructions: about half on CPU 0, and then half on CPU 1.

#include "spin.inc"

#define MOVE_INSTRUCTIONS 5
.macro move_to mask
    mov $__NR_sched_setaffinity, %eax
    xor %edi, %edi
    mov $8, %esi
    mov $\mask, %edx
    syscall
.endm

.text
.globl _start
_start:
    move_to first_cpu
    spin (5000000 - MOVE_INSTRUCTIONS)
    move_to second_cpu
    spin_and_exit (5000000 - MOVE_INSTRUCTIONS)

first_cpu:
    .quad 1
second_cpu:
    .quad 2
