/* The loops of known_loops.h for POWER's ELFv2. The iteration count is in r3. No TOC is needed. */
#if defined(__powerpc64__) && _CALL_ELF == 2
        .abiversion 2

        .macro  begin name
        .text
        .globl  workload_\name
        .type   workload_\name, @function
        .balign 256 /* QEMU does not count a loop that crosses a page. */
workload_\name:
        .cfi_startproc
        .endm

        .macro  turn
        mtctr   3
        cmpdi   3, 0
        beq     9f
8:
        .endm

        /* The last two instructions of each iteration. */
        .macro  end name
        addi    7, 7, 1
        bdnz    8b
9:      blr
        .cfi_endproc
        .size   workload_\name, . - workload_\name
        .endm

        begin   pair
        turn
        end     pair

        begin   block
        turn
        .rept   10
        addi    4, 4, 1
        addi    5, 5, 1
        addi    6, 6, 1
        .endr
        end     block

        /* A branch over one instruction may be turned into a predicate, so these go over two. */
        begin   branches
        turn
        bne     1f
        trap
        trap
1:      .rept   3
        addi    4, 4, 1
        beq     9f
        .endr
        .rept   4
        b       1f
        trap
        trap
1:      addi    4, 4, 1
        .endr
        end     branches

        .macro  clear
        .irp    n, 0, 1, 2, 3, 4, 5, 6
        xxlxor  \n, \n, \n
        .endr
        .endm

        begin   scalar
        clear
        turn
        fadd    1, 1, 0
        fmul    2, 2, 0
        fadd    3, 3, 0
        fmul    4, 4, 0
        fadds   5, 5, 0
        fmuls   6, 6, 0
        end     scalar

        begin   vector
        clear
        turn
        xvadddp 1, 1, 0
        xvmuldp 2, 2, 0
        end     vector
#endif

        .section .note.GNU-stack, "", %progbits
