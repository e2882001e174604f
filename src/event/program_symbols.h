/* Finds the functions and variables of the counted program by name, for mem:SYMBOL. */
#pragma once

#include "symbol/object.h"

/* The caller sets one of the first three fields. The rest is read when a symbol is first sought. */
struct counted_program {
    const char *command;     /* the first word of the command that will be launched */
    pid_t pid;               /* of a process that already runs */
    string_list environment; /* the variables of the command, whose PATH may find it */
    const char *obstacle;    /* why there is no one program, as the end of a sentence */

    bool is_loaded;
    const char *path;
    const char *name; /* the kernel names the process after this, at an exec */
    struct object object;
    uint64_t bias;        /* what the kernel adds to the addresses that the program was linked at */
    symbol_table watched; /* the symbols that were found, at the addresses they were linked at */
    file_stamp_list alike; /* the files that are known to have them there: first, the program's */
};

/* The copies of one function, or the variables of one name, at their addresses in the process. */
struct named_symbols {
    bool are_functions;
    bool has_entry_loop; /* see symbol/entry_loop.h */
    symbol_table symbols;
};

/* The program may be NULL. A C++ name may be mangled, or demangled with or without parameters. */
bool program_find_symbol(struct arena *arena, struct counted_program *program,
                         const struct word *name, struct named_symbols *found, struct error *error);

/* Whether the addresses that were found hold only if the launch is not randomised. */
static inline bool program_needs_fixed_addresses(const struct counted_program *program)
{
    return program->is_loaded && program->command && program->object.elf.is_position_independent;
}

/* Whether the file, such as a later build of the program, has the watched symbols in place. */
bool program_keeps_symbols(struct arena *arena, struct counted_program *program, const char *path);
/* Whether a process that was attached to has made an exec since its symbols were read. */
bool program_was_replaced(const struct counted_program *program);

/* Returns the address of the program's code less its offset in the file, as a mapping shows it. */
uint64_t program_code_base(const struct counted_program *program);
