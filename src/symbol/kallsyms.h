/* The kernel's functions, from /proc/kallsyms. */
#pragma once

#include "symbol/symbol_table.h"

/*
 * Reads enough to name every address in the range. The table is empty if the kernel hides
 * its addresses from this user. The kernel takes tens of milliseconds to write the whole file.
 */
symbol_table kallsyms_read(struct arena *arena, const char *path, uint64_t lowest,
                           uint64_t highest);
