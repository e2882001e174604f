#include "plan/bank.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "event/hardware.h"
#include "sys/file.h"

enum { USUAL_COUNTERS = 4, FIRST_FIXED = 28 };

bool bank_is_limited(const struct encoding *encoding)
{
    const char *name = encoding->pmu_name;
    if (encoding_is_uncore(encoding))
        return (starts_with(name, "uncore_") && !strstr(name, "free_running")) ||
               starts_with(name, "amd_") || starts_with(name, "arm_") || starts_with(name, "hisi_");
    return encoding->type == PERF_TYPE_BREAKPOINT || encoding_is_core(encoding);
}

bool bank_is_shared(const struct encoding *a, const struct encoding *b)
{
    if (encoding_is_uncore(a) || a->on_one_core_type)
        return a->pmu == b->pmu;
    if (a->type == PERF_TYPE_BREAKPOINT)
        return b->type == PERF_TYPE_BREAKPOINT;
    return encoding_is_core(a) && encoding_is_core(b) && !b->on_one_core_type;
}

static const struct table *table_of(struct catalog *catalog, const struct encoding *encoding)
{
    const bool by_name = encoding_is_uncore(encoding) || encoding->on_one_core_type;
    const char *family = pmu_family_name(catalog->machine->arena, encoding->pmu_name);
    const table_list tables = catalog_cpu_tables(catalog);
    EACH (table, tables)
        if (by_name ? same_word((*table)->family, family) : (*table)->is_core)
            return *table;
    return NULL;
}

/* Before Ice Lake, two threads split a core's eight counters. */
static bool is_halved(const struct catalog *catalog, const struct table *table)
{
    return table->is_core &&
           fnmatch("@(snb|ivb|hsw|bdw|skl|skx|clx)*", table->name, FNM_EXTMATCH) == 0 &&
           (catalog->pmu ||
            sys_read_long(catalog->machine->root, "/sys/devices/system/cpu/smt/active", 1) != 0);
}

static int general_counters(struct catalog *catalog, const struct encoding *encoding)
{
    const char *vendor = catalog_cpu(catalog)->vendor;
    if (encoding->type == PERF_TYPE_BREAKPOINT)
        return same_word(vendor, "power") ? 1 : USUAL_COUNTERS;
    const struct table *table = table_of(catalog, encoding);
    if (same_word(vendor, "power") || (table && is_halved(catalog, table)))
        return USUAL_COUNTERS;
    if (table && table->general_counters > 0 && table->general_counters < FIRST_FIXED)
        return table->general_counters;
    const bool has_six = same_word(vendor, "amd") || same_word(vendor, "arm");
    return has_six && encoding_is_core(encoding) ? 6 : USUAL_COUNTERS;
}

static uint32_t fixed_counter(const char *vendor, const struct encoding *encoding)
{
    const bool generic = encoding->type == PERF_TYPE_HARDWARE;
    const uint64_t code = generic ? (uint32_t)encoding->config[0] : encoding->config[0];
    if (encoding_is_uncore(encoding))
        return code == 0xff ? 1U << FIRST_FIXED : 0;
    if (encoding->type == PERF_TYPE_HW_CACHE || !encoding_is_core(encoding))
        return 0;
    if (same_word(vendor, "arm"))
        return code == (generic ? PERF_COUNT_HW_CPU_CYCLES : 0x11) ? 1U << FIRST_FIXED : 0;
    if (!same_word(vendor, "intel"))
        return 0;
    return code == (generic ? PERF_COUNT_HW_CPU_CYCLES : 0x3c)        ? 1U << FIRST_FIXED
           : code == (generic ? PERF_COUNT_HW_INSTRUCTIONS : 0xc0)    ? 2U << FIRST_FIXED
           : code == (generic ? PERF_COUNT_HW_REF_CPU_CYCLES : 0x300) ? 4U << FIRST_FIXED
                                                                      : 0;
}

uint32_t bank_allows(struct catalog *catalog, const struct encoding *encoding, bool exact)
{
    if (encoding->counters)
        return encoding->counters;
    const char *vendor = catalog_cpu(catalog)->vendor;
    if (encoding->type == PERF_TYPE_RAW && encoding->config[0] == INTEL_SLOTS &&
        same_word(vendor, "intel"))
        return 8U << FIRST_FIXED;
    const bool is_code = encoding->type == PERF_TYPE_RAW || encoding_is_uncore(encoding);
    const bool is_generic = encoding->type == PERF_TYPE_HARDWARE && same_word(vendor, "power");
    const struct table *table = is_code || is_generic ? table_of(catalog, encoding) : NULL;
    const uint32_t constrained =
        !table       ? 0
        : is_generic ? hardware_generic_counters(table, (uint32_t)encoding->config[0])
                     : hardware_counters(table, encoding->config[0]);
    if (constrained)
        return constrained;
    /* POWER's PMC5 and PMC6 take one code each, so there "any" always means the first four. */
    if (!exact && !same_word(vendor, "power"))
        return UINT32_MAX;
    return ((1U << general_counters(catalog, encoding)) - 1) | fixed_counter(vendor, encoding);
}

const char *bank_describe(struct catalog *catalog, const struct encoding *encoding,
                          uint32_t counters)
{
    struct arena *arena = catalog->machine->arena;
    if (encoding->type == PERF_TYPE_BREAKPOINT)
        return "a debug register";
    if (counters == UINT32_MAX)
        return "any counter";
    const bool is_power = same_word(catalog_cpu(catalog)->vendor, "power");
    const uint32_t general = counters & ((1U << FIRST_FIXED) - 1);
    if (!general)
        return "its fixed counter";
    if (!is_power && __builtin_popcount(general) > 2)
        return arena_printf(arena, "any of %d counters", __builtin_popcount(counters));
    string_list names = {0};
    for (int bit = 0; bit < FIRST_FIXED; bit++)
        if (general >> bit & 1)
            APPEND(arena, names,
                   arena_printf(arena, "%s%d", is_power ? "PMC" : "counter ", bit + is_power));
    return list_join(arena, names, " or ");
}
