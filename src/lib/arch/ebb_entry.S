// Where an event-based branch lands. It can come between any two instructions, so this saves all
// that a C function may change, calls ebb_handle() with the interrupted address, and goes back.

.abiversion 2
.machine power8

.set VRSAVE, 256
.set EBBRR, 805
.set TAR, 815

// The frame. The ABI's header comes first, and the 512 bytes below the interrupted code's stack
// pointer, which that code may be using, come last.
.set GPRS, 32
.set SAVED_CR, GPRS + 13 * 8
.set SAVED_LR, SAVED_CR + 8
.set SAVED_CTR, SAVED_LR + 8
.set SAVED_XER, SAVED_CTR + 8
.set SAVED_TAR, SAVED_XER + 8
.set SAVED_VRSAVE, SAVED_TAR + 8
.set SAVED_FPSCR, SAVED_VRSAVE + 8
.set SAVED_VSCR, SAVED_FPSCR + 8
.set VSRS, SAVED_VSCR + 16
.set FRAME, VSRS + 64 * 16 + 512
.if SAVED_VSCR % 16
.error "vectors and the frame must be aligned to 16 bytes"
.endif

// r13 is the thread's for good, and a callee keeps r14 to r31.
.macro each_gpr operation
    .irp n, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    \operation \n, GPRS + \n * 8(1)
    .endr
.endm

// These hold the floating-point and the vector registers. Changes r3.
.macro each_vsr operation
    .set vsr, 0
    .rept 64
    li 3, VSRS + vsr * 16
    \operation vsr, 1, 3
    .set vsr, vsr + 1
    .endr
.endm

.text
.globl ebb_entry
.hidden ebb_entry
.type ebb_entry, @function
.balign 16
ebb_entry:
    stdu 1, -FRAME(1)
    each_gpr std
    mfcr 3
    mflr 4
    mfctr 5
    mfxer 6
    mfspr 7, TAR
    mfspr 8, VRSAVE
    std 3, SAVED_CR(1)
    std 4, SAVED_LR(1)
    std 5, SAVED_CTR(1)
    std 6, SAVED_XER(1)
    std 7, SAVED_TAR(1)
    std 8, SAVED_VRSAVE(1)
    each_vsr stxvd2x
    mffs 0
    stfd 0, SAVED_FPSCR(1)
    mfvscr 0
    li 3, SAVED_VSCR
    stvx 0, 1, 3

    // C expects the default rounding and no traps, and this library's own table of contents.
    xxlxor 0, 0, 0
    mtfsf 0xff, 0, 1, 0
    bcl 20, 31, 1f
1:  mflr 2
    addis 2, 2, (.TOC. - 1b)@ha
    addi 2, 2, (.TOC. - 1b)@l
    mfspr 3, EBBRR
    bl ebb_handle
    nop

    // An interrupted store-conditional must not succeed on a reservation that was made in here.
    li 3, GPRS + 1 * 8
    stdcx. 3, 1, 3

    li 3, SAVED_VSCR
    lvx 0, 1, 3
    mtvscr 0
    lfd 0, SAVED_FPSCR(1)
    mtfsf 0xff, 0, 1, 0
    each_vsr lxvd2x
    ld 3, SAVED_CR(1)
    ld 4, SAVED_LR(1)
    ld 5, SAVED_CTR(1)
    ld 6, SAVED_XER(1)
    ld 7, SAVED_TAR(1)
    ld 8, SAVED_VRSAVE(1)
    mtcr 3
    mtlr 4
    mtctr 5
    mtxer 6
    mtspr TAR, 7
    mtspr VRSAVE, 8
    each_gpr ld
    addi 1, 1, FRAME
    rfebb 1
.size ebb_entry, . - ebb_entry

.section .note.GNU-stack, "", %progbits
