/*
 * A watchpoint on a symbol is one on an address. It outlives an exec and children inherit it, so it
 * may count what another program does there, or miss a program that was loaded elsewhere.
 */
#pragma once

#include "job/counting.h"

/* Marks the counts that the programs loaded since the last call put in doubt, from now on. */
void symbol_check_mark(struct counting *counting);
