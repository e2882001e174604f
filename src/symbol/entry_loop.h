/* Finds a loop that begins at a function's first instruction, each turn of which looks like a call.
 */
#pragma once

#include "symbol/elf_file.h"

/* fd is the open file. x86 code is not decoded, so there a constant may be taken for such a jump.
 */
bool function_jumps_to_start(int fd, const struct elf_file *elf, const struct symbol *function);
