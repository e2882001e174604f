/* The maker and model that an x86 CPU reports through CPUID. */
#pragma once

struct cpu_signature {
    const char *vendor; /* "intel" or "amd"; NULL for other makers and architectures */
    unsigned family, model, stepping;
};

#if defined(__x86_64__)

#include <cpuid.h>

/* In a VM the two instructions trap, and still take a third of the time of /proc/cpuinfo. */
static inline struct cpu_signature sys_cpu_signature(void)
{
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    struct cpu_signature signature = {0};
    __cpuid(0, eax, ebx, ecx, edx);
    if (ebx == signature_INTEL_ebx)
        signature.vendor = "intel";
    else if (ebx == signature_AMD_ebx)
        signature.vendor = "amd";
    __cpuid(1, eax, ebx, ecx, edx);
    signature.family = eax >> 8 & 0xf;
    if (signature.family == 0xf)
        signature.family += eax >> 20 & 0xff;
    signature.model = (eax >> 4 & 0xf) | (signature.family >= 6 ? eax >> 12 & 0xf0 : 0);
    signature.stepping = eax & 0xf;
    return signature;
}

#else

static inline struct cpu_signature sys_cpu_signature(void)
{
    return (struct cpu_signature){0};
}

#endif
