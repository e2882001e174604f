#include "replay/same_event.h"

#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "machine/pmu.h"

/* The kernel sets an x86 counter's user, kernel, interrupt and enable bits itself. */
enum { X86_CONTROL_BITS = 0x530000 };

/*
 * The raw codes that Linux's drivers give to generic events, where that is the same in every
 * release, and the codes by which Intel's fixed counters can be asked for.
 */
static const struct {
    char cpus[12]; /* a vendor, or a glob of CPUs' short names */
    uint32_t type, config, code;
} synonyms[] = {
    {"intel", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0x3c},
    {"intel", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0xc0},
    {"intel", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, 0x300},
    {"intel", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0xc4},
    {"intel", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 0xc5},
    {"intel", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 0x4f2e},
    {"intel", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 0x412e},
    {"intel", PERF_TYPE_RAW, 0x100, 0xc0},
    {"intel", PERF_TYPE_RAW, 0x200, 0x3c},
    {"intel", PERF_TYPE_RAW, 0x200200, 0x20003c},
    {"amd", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0x76},
    {"amd", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0xc0},
    {"amd", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0xc2},
    {"amd", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 0xc3},
    {"arm", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0x11},
    {"arm", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0x08},
    {"power[89]", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0x1e},
    {"power[89]", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0x2},
    {"power10", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0x600f4},
    {"power10", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0x500fa},
};

/* Returns a core event's encoding as a raw code, if it has one that is known. */
static struct encoding as_raw_code(const struct cpu *cpu, struct encoding encoding)
{
    if (encoding_is_generic(&encoding)) {
        encoding.config[0] &= UINT32_MAX; /* the upper half names a kind of core */
    } else {
        encoding.type = PERF_TYPE_RAW;
        if (strcmp(cpu->vendor, "intel") == 0 || strcmp(cpu->vendor, "amd") == 0)
            encoding.config[0] &= ~(uint64_t)X86_CONTROL_BITS;
    }
    for (size_t i = 0; i < LENGTH(synonyms); i++) {
        if (synonyms[i].type != encoding.type || synonyms[i].config != encoding.config[0])
            continue;
        if (strcmp(synonyms[i].cpus, cpu->vendor) == 0 ||
            (cpu->table && glob_matches(synonyms[i].cpus, cpu->table))) {
            encoding.type = PERF_TYPE_RAW;
            encoding.config[0] = synonyms[i].code;
            break;
        }
    }
    return encoding;
}

static bool has_code(const struct encoding *encoding, uint64_t code)
{
    for (size_t i = 0; i < encoding->alternative_count; i++)
        if (encoding->alternatives[i].config == code)
            return true;
    return encoding->config[0] == code;
}

static bool have_same_config(const struct encoding *a, const struct encoding *b)
{
    return (has_code(a, b->config[0]) || has_code(b, a->config[0])) &&
           memcmp(a->config + 1, b->config + 1, sizeof a->config - sizeof *a->config) == 0 &&
           a->watch_access == b->watch_access;
}

static bool are_of_one_family(const char *a, const char *b)
{
    const size_t length = text_stem_length(a);
    return text_stem_length(b) == length && strncmp(a, b, length) == 0;
}

bool encodings_count_same(struct catalog *catalog, const struct encoding *a,
                          const struct encoding *b)
{
    if (encoding_is_core(a) && encoding_is_core(b)) {
        const struct encoding first = as_raw_code(catalog_cpu(catalog), *a);
        const struct encoding second = as_raw_code(catalog_cpu(catalog), *b);
        return first.type == second.type && have_same_config(&first, &second);
    }
    if (!have_same_config(a, b))
        return false;
    return a->type == b->type ||
           (encoding_is_uncore(a) && are_of_one_family(a->pmu_name, b->pmu_name));
}
