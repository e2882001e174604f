#include "check/arch/cpuid.h"

#if defined(__x86_64__)

#include <cpuid.h>

struct cpuid_leaf {
    unsigned eax, ebx, ecx, edx;
};

/* Zeroes for a leaf that the CPU lacks. */
static struct cpuid_leaf leaf(unsigned number)
{
    struct cpuid_leaf answer = {0};
    __get_cpuid(number, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
    return answer;
}

struct cpuid_counters cpuid_counters(void)
{
    const struct cpuid_leaf intel = leaf(0xa);
    const unsigned version = intel.eax & 0xff;
    if (version)
        return (struct cpuid_counters){intel.eax >> 8 & 0xff, version > 1 ? intel.edx & 0x1f : 0};
    const struct cpuid_leaf amd = leaf(0x80000022);
    const bool has_perfmon_v2 = amd.eax & 1;
    const bool has_core_extension = leaf(0x80000001).ecx >> 23 & 1;
    return (struct cpuid_counters){.general = has_perfmon_v2                     ? amd.ebx & 0xf
                                              : has_core_extension               ? 6
                                              : leaf(0).ebx == signature_AMD_ebx ? 4
                                                                                 : 0};
}

const char *cpuid_hypervisor(struct arena *arena)
{
    if (!(leaf(1).ecx >> 31))
        return NULL;
    unsigned max = 0;
    unsigned signature[4] = {0};
    __cpuid(0x40000000, max, signature[0], signature[1], signature[2]);
    (void)max;
    return arena_copy(arena, (const char *)signature);
}

#else

struct cpuid_counters cpuid_counters(void)
{
    return (struct cpuid_counters){0};
}

const char *cpuid_hypervisor(struct arena *arena)
{
    (void)arena;
    return NULL;
}

#endif
