#include "symbol/symbol_table.h"

#include <string.h>

/* Sorts by address, with the preferred name for an address last. */
static int by_start(const void *a, const void *b)
{
    const struct symbol *first = a;
    const struct symbol *second = b;
    if (first->start != second->start)
        return ORDER(first->start, second->start);
    if (first->binding != second->binding)
        return ORDER(first->binding, second->binding);
    const size_t first_underscores = strspn(first->name, "_");
    const size_t second_underscores = strspn(second->name, "_");
    if (first_underscores != second_underscores)
        return ORDER(second_underscores, first_underscores);
    const int by_length = ORDER(strlen(first->name), strlen(second->name));
    return by_length ? by_length : strcmp(second->name, first->name);
}

void symbol_table_sort(const symbol_table *table)
{
    SORT(*table, by_start);
}

/* Returns how many symbols start at or before the address. */
static size_t count_up_to(const symbol_table *table, uint64_t address)
{
    size_t low = 0;
    size_t high = table->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct symbol *symbol_at(const symbol_table *table, uint64_t address)
{
    /* A function in assembly may have short symbols inside it, which come later in the table. */
    enum { MOST_NESTED = 16 };
    const size_t end = count_up_to(table, address);
    for (size_t back = 1; back <= end && back <= MOST_NESTED; back++) {
        const struct symbol *symbol = &table->items[end - back];
        if (address - symbol->start < symbol->size)
            return symbol;
    }
    return NULL;
}
