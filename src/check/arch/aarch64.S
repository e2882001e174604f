/* The loops of known_loops.h for aarch64. The iteration count is in x0. */
#ifdef __aarch64__

        .macro  begin name
        .text
        .globl  workload_\name
        .type   workload_\name, %function
        .balign 16
workload_\name:
        .cfi_startproc
        hint    #34             /* bti c */
        .endm

        .macro  turn
        cbz     x0, 9f
8:
        .endm

        /* The last two instructions of each iteration. */
        .macro  end name
        subs    x0, x0, #1
        b.ne    8b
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
        add     x1, x1, #1
        add     x2, x2, #1
        add     x3, x3, #1
        .endr
        end     block

        begin   branches
        turn
        cbnz    x0, 1f
        brk     #0
1:      .rept   3
        nop
        cbz     x0, 9f
        .endr
        .rept   4
        b       1f
        brk     #0
1:      nop
        .endr
        end     branches

        .macro  clear
        .irp    n, 0, 1, 2, 3, 4, 5, 6
        movi    d\n, #0
        .endr
        .endm

        begin   scalar
        clear
        turn
        fadd    d1, d1, d0
        fmul    d2, d2, d0
        fadd    d3, d3, d0
        fmul    d4, d4, d0
        fadd    s5, s5, s0
        fmul    s6, s6, s0
        end     scalar

        begin   vector
        clear
        turn
        fadd    v1.2d, v1.2d, v0.2d
        fmul    v2.2d, v2.2d, v0.2d
        end     vector
#endif

        .section .note.GNU-stack, "", %progbits
