/*
 * An x86-64 program that runs 1,000,000 instructions, and then starts a child and waits for it. The
 * child runs 200,000 more, or with an argument execs that. With NAMED, it forks and execs in
 * functions that have the C library's names.
 */
    .macro spin name, length
    .type \name, @function
\name:
    mov $\length / 2, %ecx
1:  dec %ecx
    jnz 1b
    .size \name, . - \name
    .endm

    /* Makes a system call. */
    .macro invoke name, number
    mov $\number, %eax
#ifdef NAMED
    call \name
    .subsection 1
    .type \name, @function
\name:
    syscall
    ret
    .size \name, . - \name
    .previous
#else
    syscall
#endif
    .endm

    .data /* Valgrind reads no symbols from a file without data. */
    .byte 0
    .text
    .globl _start
_start:
    spin parent, 1000000
    invoke _Fork, 57
    test %eax, %eax
    jz 2f
    mov $61, %eax /* wait4 */
    mov $-1, %rdi
    xor %esi, %esi
    xor %edx, %edx
    xor %r10d, %r10d
    syscall
    jmp 3f
2:  mov 16(%rsp), %rdi
    lea 16(%rsp), %rsi
    xor %edx, %edx
    invoke execve, 59
    spin child, 200000
3:  mov $60, %eax /* exit */
    xor %edi, %edi
    syscall
    .section .note.GNU-stack, "", @progbits
