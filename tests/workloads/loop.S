/* A whole x86-64 program of exactly LENGTH instructions, with a branch in each pair but two. */
    .globl _start
_start:
    mov $(LENGTH - 4) / 2, %ecx
1:  dec %ecx
    jnz 1b
#ifdef EXTRA
    EXTRA
#endif
    mov $60, %eax
    xor %edi, %edi
    syscall
    .section .note.GNU-stack, "", @progbits
