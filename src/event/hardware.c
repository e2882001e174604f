#include "event/hardware.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool is(const struct table *table, const char *glob)
{
    return fnmatch(glob, table->name, FNM_EXTMATCH) == 0;
}

static const char *vendor_of(const struct table *table)
{
    if (is(table, "amd64_*"))
        return "amd";
    if (is(table, "@(power|ppc)*"))
        return "power";
    if (is(table, "@(arm|hisi)_*"))
        return "arm";
    return starts_with(table->description, "Intel") || is(table, "@(netburst*|*_unc*|rapl)")
               ? "intel"
               : "";
}

/* CPU_unc_UNITn is the kernel's uncore_UNIT_n, but for three units that it spells with an x. */
static void classify_intel_box(struct table *table, const char *unit)
{
    const size_t length = text_stem_length(unit);
    if (unit[length])
        table->box = (int)strtol(unit + length, NULL, 10);
    table->family = arena_printf(table->arena, "uncore_%.*s%s", (int)length, unit,
                                 is(table, "*_unc_[csu]bo*([0-9])") ? "x" : "");
}

void hardware_classify(struct table *table)
{
    static const struct {
        char glob[12], family[12];
    } families[] = {
        {"*_glc", "cpu_core"}, {"*_grt", "cpu_atom"},    {"*rapl", "power"},
        {"*_unc", "uncore"},   {"amd64_*_l3", "amd_l3"}, {"amd64_*_nb", "amd_nb"},
    };
    table->vendor = vendor_of(table);
    table->box = NO_BOX;
    table->family = table->is_core ? "cpu" : table->name;
    for (size_t i = 0; i < LENGTH(families); i++)
        if (is(table, families[i].glob))
            table->family = families[i].family;
    const char *unit = strstr(table->name, "_unc_");
    if (unit)
        classify_intel_box(table, unit + strlen("_unc_"));
}

void hardware_uncore_config(const struct table *table, uint64_t words[NATIVE_WORDS])
{
    /* Units with a core-like control register; Intel's has no levels. */
    enum { NEHALEM_BITS = 0x500000 };
    if (is(table, "amd64_*"))
        words[0] &= ~(uint64_t)X86_KERNELS_BITS;
    else if (is(table, "@(nhm|wsm|snb|ivb)_unc*"))
        words[0] &= ~(uint64_t)NEHALEM_BITS;

    /* A cache box's two 32-bit filter registers share config1. */
    if (is(table, "*_unc_@(cbo|cha)*")) {
        words[1] |= words[2] << 32;
        words[2] = 0;
    }
}

enum { PMC5_CODE = 0x500fa, PMC6_CODE = 0x600f4 }; /* all that these two can count */

/* Bits 16-19 name the PMC, and 0 stands for any of the four programmable ones. */
static unsigned power_pmc(uint64_t config)
{
    return (config >> 16) & 0xf;
}

static bool has_pmc_field(const struct table *table)
{
    static const char prefix[] = "power";
    return starts_with(table->name, prefix) && strtol(table->name + strlen(prefix), NULL, 10) >= 7;
}

uint64_t hardware_fixed_twin(const struct table *table, uint64_t config)
{
    static const uint32_t pairs[][2] = {{0x400fa, PMC5_CODE}, {0x200f4, PMC6_CODE}};
    for (size_t i = 0; i < LENGTH(pairs); i++)
        if ((config == pairs[i][0] || config == pairs[i][1]) && is(table, "power[89]"))
            return pairs[i][config == pairs[i][0]];
    return 0;
}

uint32_t hardware_selector(const struct table *table, uint64_t config)
{
    enum { ON_PMC4 = 0x40000, UNIT_AND_BLOCK = 0xf0ff };
    const unsigned unit = (config >> 12) & 0xf;
    return unit >= 6 && unit <= 9 && is(table, "power9") ? ON_PMC4 | (config & UNIT_AND_BLOCK) : 0;
}

bool hardware_refuses(const struct table *table, uint64_t config)
{
    return has_pmc_field(table) && power_pmc(config) > 4 && config != PMC5_CODE &&
           config != PMC6_CODE;
}

/* The constraints of the kernel's drivers that matter most; the kernel has the last word. */
static const struct {
    char tables[44];
    uint16_t mask, first, last;
    uint8_t counters;
} constraints[] = {
    {"snb?(_ep)", 0xff, 0x48, 0x48, 0x4},
    {"@(ivb|hsw|bdw)?(_ep)", 0xffff, 0x148, 0x148, 0x4},
    {"@(snb|ivb|hsw|bdw)?(_ep)", 0xff, 0xcd, 0xcd, 0x8},
    {"@(@(snb|ivb|hsw)?(_ep)|skl|skx|clx)", 0xffff, 0x1c0, 0x1c0, 0x2},
    {"snb?(_ep)", 0xffff, 0x2a3, 0x2a3, 0x4},
    {"snb?(_ep)", 0xffff, 0x6a3, 0x6a3, 0x4},
    {"@(ivb|hsw|bdw)?(_ep)", 0xffff, 0x8a3, 0x8a3, 0x4},
    {"@(ivb|hsw|bdw)?(_ep)", 0xffff, 0xca3, 0xca3, 0x4},
    {"@(*ep_unc_cbo|bdx_unc_cbo|skx_unc_cha)*", 0xff, 0x11, 0x11, 0x1},
    {"@(*ep_unc_cbo|bdx_unc_cbo|skx_unc_cha)*", 0xff, 0x36, 0x36, 0x1},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x01, 0x01, 0x1},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x02, 0x09, 0x3},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x1f, 0x1f, 0xe},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x21, 0x23, 0x3},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x3b, 0x3b, 0x1},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x12, 0x13, 0x3},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x1b, 0x1e, 0xc},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x31, 0x35, 0x3},
    {"@(snb|ivb)ep_unc_cbo*", 0xff, 0x37, 0x39, 0x3},
};

uint32_t hardware_counters(const struct table *table, uint64_t config)
{
    if (has_pmc_field(table))
        return power_pmc(config) ? 1U << (power_pmc(config) - 1) : 0xf;
    for (size_t i = 0; i < LENGTH(constraints); i++) {
        const uint64_t code = config & constraints[i].mask;
        if (code >= constraints[i].first && code <= constraints[i].last &&
            is(table, constraints[i].tables))
            return constraints[i].counters;
    }
    return 0;
}

uint32_t hardware_generic_counters(const struct table *table, uint32_t id)
{
    static const uint8_t power9_pmc[PERF_COUNT_HW_MAX] = {
        [PERF_COUNT_HW_CACHE_REFERENCES] = 1,        [PERF_COUNT_HW_CACHE_MISSES] = 2,
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 4,     [PERF_COUNT_HW_BRANCH_MISSES] = 4,
        [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = 1, [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = 1,
    };
    return id < LENGTH(power9_pmc) && is(table, "power9") ? 1U << power9_pmc[id] >> 1 : 0;
}
