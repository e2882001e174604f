/* The loops of known_loops.h for x86-64. The iteration count is in rdi. */
#ifdef __x86_64__
#include <cet.h>

        .macro  begin name
        .text
        .globl  workload_\name
        .type   workload_\name, @function
        .balign 16
workload_\name:
        .cfi_startproc
        _CET_ENDBR
        mov     %rdi, %rdx
        .endm

        .macro  turn
        test    %rdx, %rdx
        jz      9f
8:
        .endm

        /* The last two instructions of each iteration. */
        .macro  end name
        dec     %rdx
        jnz     8b
9:      ret
        .cfi_endproc
        .size   workload_\name, . - workload_\name
        .endm

        begin   pair
        turn
        end     pair

        begin   block
        turn
        .rept   10
        add     %rdx, %rax
        add     %rdx, %rcx
        add     %rdx, %rsi
        .endr
        end     block

        /* This loads the current control word, and so changes nothing. */
        begin   fldcw
        fnstcw  -8(%rsp)
        turn
        fld1
        fldcw   -8(%rsp)
        fistps  -16(%rsp)
        fldcw   -8(%rsp)
        movzwl  -16(%rsp), %eax
        add     %rax, %rcx
        add     %rax, %rsi
        end     fldcw

        .lcomm  source, 16384
        .lcomm  copy, 16384
        begin   rep
        turn
        lea     source(%rip), %rsi
        lea     copy(%rip), %rdi
        mov     $16384, %ecx
        rep movsb
        end     rep

        begin   branches
        turn
        test    %rdx, %rdx
        jnz     1f
        ud2
1:      .rept   3
        test    %rdx, %rdx
        jz      9f
        .endr
        .rept   4
        jmp     1f
        ud2
1:      nop
        .endr
        end     branches

        /* Zeros stay zeros, which need no help from microcode. */
        .macro  clear
        .irp    n, 0, 1, 2, 3, 4, 5, 6
        pxor    %xmm\n, %xmm\n
        .endr
        .endm

        begin   scalar
        clear
        turn
        addsd   %xmm0, %xmm1
        mulsd   %xmm0, %xmm2
        addsd   %xmm0, %xmm3
        mulsd   %xmm0, %xmm4
        addss   %xmm0, %xmm5
        mulss   %xmm0, %xmm6
        end     scalar

        begin   vector
        clear
        turn
        addpd   %xmm0, %xmm1
        mulpd   %xmm0, %xmm2
        end     vector
#endif

        .section .note.GNU-stack, "", %progbits
