/* The number of counters that the CPU reports through CPUID. */
#pragma once

struct counter_counts {
    unsigned general, fixed;
};

#if defined(__x86_64__)

#include <cpuid.h>

/* Both are 0 unless the CPU is Intel's. A hybrid CPU reports the counters common to all cores. */
static inline struct counter_counts sys_intel_counters(void)
{
    enum { PMU_LEAF = 0xa };
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    __get_cpuid_count(PMU_LEAF, 0, &eax, &ebx, &ecx, &edx);
    return (struct counter_counts){.general = eax >> 8 & 0xff, .fixed = edx & 0x1f};
}

#else

static inline struct counter_counts sys_intel_counters(void)
{
    return (struct counter_counts){0};
}

#endif
