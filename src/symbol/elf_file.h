/* Reading one ELF file through libelf, which is loaded on first need. */
#pragma once

#include "symbol/symbol_table.h"

/* A PT_LOAD header: the bytes from offset in the file are linked at address. */
struct segment {
    uint64_t offset, size, address;
    bool is_executable;
};

/* Symbols have the addresses that they were linked at. */
struct elf_file {
    const char *build_id;   /* in lower-case hexadecimal; or NULL */
    const char *debug_link; /* the file name in .gnu_debuglink, or NULL */
    uint16_t machine;       /* EM_* */
    uint64_t alignment;     /* the largest that a segment asks for */
    bool is_64_bit;
    bool is_position_independent;
    bool has_interpreter;
    bool is_go;      /* its names have dots of their own, as in main.cold */
    bool has_symtab; /* if not, it is stripped, and has only the symbols that it exports */
    ARRAY(struct segment) segments;
    struct segment rodata; /* the section of that name, or zero */
    symbol_table functions;
    symbol_table variables; /* only if they were asked for */
    string_list imports;    /* likewise: the symbols that it needs from other objects */
};

/* The stubs through which an object calls other objects have no symbols, and share this name. */
#define PLT_STUBS_NAME "(PLT stubs)"

enum elf_symbols {
    ELF_NO_SYMBOLS,
    ELF_FUNCTIONS,
    ELF_FUNCTIONS_AND_VARIABLES,
    ELF_FUNCTIONS_AND_IMPORTS
};

/* Returns NULL, or why the file could not be read as the end of a sentence about it. */
const char *elf_file_read(struct arena *arena, int fd, enum elf_symbols wanted,
                          struct elf_file *file);
