#include "event/catalog.h"

#include "base/text.h"
#include "event/libpfm.h"

const struct cpu *catalog_cpu(struct catalog *catalog)
{
    struct cpu *cpu = &catalog->cpu;
    if (cpu->title)
        return cpu;
    *cpu = (struct cpu){.vendor = "", .title = machine_cpu_name(catalog->machine)};
    size_t count = 0;
    const struct libpfm_table *tables = libpfm_load() ? NULL : libpfm_tables(&count);
    for (size_t i = 0; i < count && !cpu->table; i++)
        if (tables[i].present && tables[i].is_core && !same_word(tables[i].name, "ix86arch"))
            cpu->table = tables[i].name;
    return cpu;
}
