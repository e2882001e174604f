/* The symbols of one object, sorted for finding the one at an address. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/*
 * Of several names for one address, a later binding in this list is preferred, as in perf. A
 * retired name is kept only for old programs, as cfree is beside free.
 */
enum symbol_binding { SYMBOL_RETIRED, SYMBOL_WEAK, SYMBOL_LOCAL, SYMBOL_GLOBAL };

struct symbol {
    uint64_t start, size;
    const char *name; /* as the object has it, so perhaps mangled */
    enum symbol_binding binding;
    bool is_resolver; /* an IFUNC: its code only chooses the function that callers get */
};

typedef ARRAY(struct symbol) symbol_table;

/* Must be called after the last symbol is added, and before symbol_at(). */
void symbol_table_sort(const symbol_table *table);
/* Returns the symbol whose bytes include the address, or NULL. It never guesses at the nearest. */
const struct symbol *symbol_at(const symbol_table *table, uint64_t address);
