// Gives code the symbols that --per-function names it by.

.macro function name
    .type \name, %function
\name:
.endm

.macro end_function name
    .size \name, . - \name
.endm
