#include "symbol/kallsyms.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static enum symbol_binding binding_of(char type)
{
    if (tolower(type) == 'w')
        return SYMBOL_WEAK;
    return isupper(type) ? SYMBOL_GLOBAL : SYMBOL_LOCAL;
}

/*
 * The file has no sizes, so a function ends where the next symbol of any kind starts. One that is
 * followed by a wide gap is the last of its module, or only marks the end of the kernel's text.
 */
static void set_sizes(symbol_table *table)
{
    enum { LARGEST_FUNCTION = 256 * 1024 };
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < table->count; i++) {
        struct symbol symbol = table->items[i];
        while (next < table->count && table->items[next].start <= symbol.start)
            next++;
        symbol.size = next < table->count ? table->items[next].start - symbol.start : 0;
        if (*symbol.name && symbol.size > 0 && symbol.size <= LARGEST_FUNCTION)
            table->items[kept++] = symbol;
    }
    table->count = kept;
}

/* A line is ADDRESS TYPE NAME, and for a module's symbol a tab and the module's name after that. */
static bool parse_line(struct arena *arena, const char *line, struct symbol *symbol)
{
    char *rest = NULL;
    const uint64_t address = strtoull(line, &rest, 16);
    if (strlen(rest) < sizeof " T x" - 1)
        return false;
    const char type = rest[1];
    const char *name = rest + strlen(" T ");
    const bool is_code = strchr("tTwW", type) != NULL;
    *symbol = (struct symbol){
        .start = address,
        .name = is_code ? arena_slice(arena, name, strcspn(name, "\t\n")) : "",
        .binding = binding_of(type),
    };
    return true;
}

symbol_table kallsyms_read(struct arena *arena, const char *path, uint64_t lowest, uint64_t highest)
{
    symbol_table table = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return table;
    uint64_t text_start = 0;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        struct symbol symbol;
        if (!parse_line(arena, line, &symbol))
            continue;
        const bool is_hidden = *symbol.name && symbol.start == 0;
        if (is_hidden)
            break;
        APPEND_IN_PLACE(arena, table, symbol);
        if (*symbol.name && !text_start)
            text_start = symbol.start;
        /* The kernel's own symbols come first and in order. Modules follow, and may lie below. */
        const bool is_of_module = strchr(line, '\t') != NULL;
        if (!is_of_module && text_start && lowest >= text_start && symbol.start > highest)
            break;
    }
    free(line);
    (void)fclose(file);
    symbol_table_sort(&table);
    set_sizes(&table);
    return table;
}
