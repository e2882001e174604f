/* Work whose counts are known, for the C and the Fortran program that have others' marks. */
#pragma once

void write_cell(long times); /* the variable "cell" */
void touch(long pages);      /* each is a page fault */
void spin(long turns);       /* three instructions each */
