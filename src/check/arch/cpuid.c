#include "check/arch/cpuid.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { HYPERVISOR_LEAF = 0x40000000, AMD_EBX = 0x68747541 /* "Auth" of AuthenticAMD */ };

struct cpuid_leaf {
    unsigned eax, ebx, ecx, edx;
};

/* Returns zeroes for a leaf that the CPU lacks, and on other architectures. */
static struct cpuid_leaf leaf(unsigned number __attribute__((unused)))
{
    struct cpuid_leaf answer = {0};
#if defined(__x86_64__)
    if (number == HYPERVISOR_LEAF) /* __get_cpuid() refuses this leaf as out of range. */
        __cpuid(number, answer.eax, answer.ebx, answer.ecx, answer.edx);
    else
        __get_cpuid(number, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
#endif
    return answer;
}

struct counter_counts cpuid_counters(void)
{
    const struct cpuid_leaf intel = leaf(0xa);
    const unsigned version = intel.eax & 0xff;
    if (version)
        return (struct counter_counts){intel.eax >> 8 & 0xff, version > 1 ? intel.edx & 0x1f : 0};
    const struct cpuid_leaf amd = leaf(0x80000022);
    if (amd.eax & 1) /* PerfMonV2 */
        return (struct counter_counts){.general = amd.ebx & 0xf};
    if (leaf(0x80000001).ecx >> 23 & 1) /* PerfCtrExtCore */
        return (struct counter_counts){.general = 6};
    return (struct counter_counts){.general = leaf(0).ebx == AMD_EBX ? 4 : 0};
}

const char *cpuid_hypervisor(struct arena *arena)
{
    if (!(leaf(1).ecx >> 31))
        return NULL;
    const struct cpuid_leaf answer = leaf(HYPERVISOR_LEAF);
    const unsigned signature[] = {answer.ebx, answer.ecx, answer.edx, 0};
    return arena_copy(arena, (const char *)signature);
}
