/* The readers of ELF files and of JIT maps. */
#include <string.h>
#include <unistd.h>

#include "symbol/jit_map.h"
#include "symbol/object.h"
#include "targets.h"

static void require_lookups(const symbol_table *table)
{
    EACH (symbol, *table) {
        require(symbol->name && *symbol->name, "a symbol has a name");
        require(symbol == table->items || symbol[-1].start <= symbol->start, "symbols are sorted");
        const uint64_t last = symbol->start + symbol->size - 1;
        const struct symbol *found = symbol_at(table, last);
        require(!found || last - found->start < found->size, "a name is never the nearest one's");
    }
}

bool run_elf_files(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    const struct mapped_file mapped = {.path = put_file("/object", text, size)};
    const struct object object = object_load(&arena, &mapped, ELF_FUNCTIONS_AND_VARIABLES);
    require(!object.problem || !object.elf.functions.count, "a damaged file gives no names");
    require_lookups(&object.elf.functions);
    require_lookups(&object.elf.variables);
    EACH (segment, object.elf.segments)
        object_function_at(&object, segment->offset);
    EACH (symbol, object.elf.functions)
        require(*object_function_name(&arena, &object, symbol), "a function has a name");
    return !object.problem;
}

bool run_jit_maps(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    const symbol_table table = jit_map_read(&arena, put_file("/map", text, size), geteuid(), 0);
    require_lookups(&table);
    EACH (symbol, table) {
        require(symbol_at(&table, symbol->start) == symbol, "an address has one name");
        require(!strchr(symbol->name, '\n'), "a name is one line");
    }
    return table.count > 0;
}
