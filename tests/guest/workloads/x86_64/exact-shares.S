// Runs two loops of round length, which a sampler with a round period would always meet at the same
// place. One turn of the first is exactly 1,000,000 user-mode instructions, and of the second 10,000.
// Each loop runs 30,000,000: 9,000,000 in NAME_three and 21,000,000 in NAME_seven.

#include "spin.inc"

.macro turns name, turn
    mov $30000000 / \turn, %ebx
function \name\()_three
    spin (\turn * 3 / 10)
end_function \name\()_three
function \name\()_seven
    spin (\turn * 7 / 10 - 2)
    dec %ebx
    jnz \name\()_three
end_function \name\()_seven
.endm

.text
.globl _start
_start:
    turns long, 1000000
    turns short, 10000
    spin_and_exit 9
