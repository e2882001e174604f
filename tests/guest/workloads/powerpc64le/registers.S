// Register work for ebb.c, which describes the layout of a struct registers.

.abiversion 2
.machine power8

.set CR, 256
.set LR, 264
.set XER, 272
.set TAR, 280
.set VRSAVE, 288
.set FPSCR, 296
.set VSCR, 304
.set VSRS, 320
.set ZONE, 1344

// All but the stack and thread pointers, and r27 to r31, which this file works with.
.macro gprs operation, base
    .irp n, 0,2,3,4,5,6,7,8,9,10,11,12,14,15,16,17,18,19,20,21,22,23,24,25,26
    \operation \n, \n * 8(\base)
    .endr
.endm

.macro vsrs operation, base
    .set vsr, 0
    .rept 64
    li 27, VSRS + vsr * 16
    \operation vsr, \base, 27
    .set vsr, vsr + 1
    .endr
.endm

.macro copy_zone to, to_base, from, from_base
    .set word, 0
    .rept 64
    ld 27, \from + word * 8(\from_base)
    std 27, \to + word * 8(\to_base)
    .set word, word + 1
    .endr
.endm

.macro special move, offset, base
    \move 27
    std 27, \offset(\base)
.endm

.macro set_special move, offset, base
    ld 27, \offset(\base)
    \move 27
.endm

.macro store base
    gprs std, \base
    vsrs stxvd2x, \base
    special mfcr, CR, \base
    special mflr, LR, \base
    special mfxer, XER, \base
    special mftar, TAR, \base
    special mfvrsave, VRSAVE, \base
    mffs 0
    stfd 0, FPSCR(\base)
    mfvscr 0
    li 27, VSCR
    stvx 0, \base, 27
    copy_zone ZONE, \base, -512, 1
.endm

.macro load base
    copy_zone -512, 1, ZONE, \base
    li 27, VSCR
    lvx 0, \base, 27
    mtvscr 0
    lfd 0, FPSCR(\base)
    mtfsf 0xff, 0, 1, 0
    set_special mtcr, CR, \base
    set_special mtlr, LR, \base
    set_special mtxer, XER, \base
    set_special mttar, TAR, \base
    set_special mtvrsave, VRSAVE, \base
    vsrs lxvd2x, \base
    gprs ld, \base
.endm

.macro function name
    .text
    .globl \name
    .type \name, @function
\name:
.endm

// Loads r3's registers, spins for r6 turns and stores them at r4. The caller's wait at r5. Returns
// the turns that were made, which is what shows that CTR was kept.
function hold_registers
    stdu 1, -80(1)
    .irp n, 27, 28, 29, 30, 31
    std \n, (\n - 23) * 8(1)
    .endr
    li 28, 0
    mr 29, 3
    mr 30, 4
    mr 31, 5
    mtctr 6
    store 31
    load 29
1:  addi 28, 28, 1
    bdnz 1b
    store 30
    load 31
    mr 3, 28
    .irp n, 27, 28, 29, 30, 31
    ld \n, (\n - 23) * 8(1)
    .endr
    addi 1, 1, 80
    blr

// Changes every register that a function may.
function spoil_registers
    .irp n, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    li \n, 1
    .endr
    mtctr 3
    mtxer 3
    mttar 3
    mtvrsave 3
    mtcrf 0xc7, 3
    mtfsfi 7, 1
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51
    xxlxor \n, \n, \n
    .endr
    .irp n, 14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    xxpermdi \n, \n, 0, 0
    .endr
    mtvscr 0
    blr

// Does what the CPU does for an event-based branch, with no overflow behind it.
function branch_without_cause
    mflr 3
    mtspr 805, 3
    mfspr 3, 804
    mtctr 3
    li 3, 1
    mtspr 806, 3
    bctr

// Sets MMCR0 to r3, and returns what it was.
function swap_mmcr0
    mfspr 4, 779
    mtspr 779, 3
    mr 3, 4
    blr

.section .note.GNU-stack, "", %progbits
