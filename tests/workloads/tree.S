/*
 * An x86-64 program that runs 1,000,000 instructions, and then starts a child and waits for it. The
 * child runs 200,000 more, or with an argument execs that.
 */
    .macro spin name, length
    .type \name, @function
\name:
    mov $\length / 2, %ecx
1:  dec %ecx
    jnz 1b
    .size \name, . - \name
    .endm

    .globl _start
_start:
    spin parent, 1000000
    mov $57, %eax /* fork */
    syscall
    test %eax, %eax
    jz 2f
    mov $61, %eax /* wait4 */
    mov $-1, %rdi
    xor %esi, %esi
    xor %edx, %edx
    xor %r10d, %r10d
    syscall
    jmp 3f
2:  mov $59, %eax /* execve */
    mov 16(%rsp), %rdi
    lea 16(%rsp), %rsi
    xor %edx, %edx
    syscall
    spin child, 200000
3:  mov $60, %eax /* exit */
    xor %edi, %edi
    syscall
    .section .note.GNU-stack, "", @progbits
