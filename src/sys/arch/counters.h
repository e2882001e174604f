/* What the CPU reports through CPUID about its counters and its TSC. */
#pragma once

#include <stdint.h>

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

/* Returns 0 unless the CPU states both its crystal's frequency and the TSC's ratio to it. */
static inline uint64_t sys_tsc_hertz(void)
{
    enum { TSC_LEAF = 0x15 };
    unsigned denominator = 0;
    unsigned numerator = 0;
    unsigned crystal_hertz = 0;
    unsigned edx = 0;
    __get_cpuid_count(TSC_LEAF, 0, &denominator, &numerator, &crystal_hertz, &edx);
    return denominator ? (uint64_t)crystal_hertz * numerator / denominator : 0;
}

#else

static inline uint64_t sys_tsc_hertz(void)
{
    return 0;
}

static inline struct counter_counts sys_intel_counters(void)
{
    return (struct counter_counts){0};
}

#endif
