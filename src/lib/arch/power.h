/* The registers of POWER's PMU and event-based branches that a program may use (Power ISA 2.07). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SPR_PMC1 = 771, /* to PMC6, in order */
    SPR_MMCR0 = 779,
    SPR_EBBHR = 804, /* the handler's address */
    SPR_BESCR = 806  /* written whole, as QEMU ignores the registers that set and clear its bits */
};

#define MMCR0_FROZEN UINT64_C(0x80000000)      /* FC */
#define MMCR0_ALERTS UINT64_C(0x04000000)      /* PMAE */
#define MMCR0_ALERTED UINT64_C(0x80)           /* PMAO */
#define BESCR_BRANCHES (UINT64_C(1) << 63)     /* GE */
#define BESCR_PMU_BRANCHES (UINT64_C(1) << 32) /* PME */
#define PMC_OVERFLOW UINT32_C(0x80000000)

/* What the entry calls, with every register saved. */
void ebb_handle(const void *address);

#if defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)

#include <sys/auxv.h>

void ebb_entry(void);

#define EBB_ENTRY ((uint64_t)ebb_entry)
#define SPR_READ(number)                                                             \
    ({                                                                               \
        uint64_t spr_value;                                                          \
        __asm__ volatile("mfspr %0, %1" : "=r"(spr_value) : "n"(number) : "memory"); \
        spr_value;                                                                   \
    })
#define SPR_WRITE(number, value) \
    __asm__ volatile("mtspr %0, %1" : : "n"(number), "r"((uint64_t)(value)) : "memory")

static inline bool cpu_has_ebb(void)
{
    return getauxval(AT_HWCAP2) & PPC_FEATURE2_HAS_EBB;
}

#else

#define EBB_ENTRY UINT64_C(0)
#define SPR_READ(number) (__builtin_trap(), UINT64_C(0))
#define SPR_WRITE(number, value) ((void)(value), __builtin_trap())

static inline bool cpu_has_ebb(void)
{
    return false;
}

#endif

/* A register's number is part of the instruction. pmc is from 1 to 6. */
#define EACH_PMC(step) step(1) step(2) step(3) step(4) step(5) step(6)

static inline uint32_t power_pmc_read(unsigned pmc)
{
#define READ_IF(n)  \
    if (pmc == (n)) \
        return (uint32_t)SPR_READ(SPR_PMC1 + (n)-1);
    EACH_PMC(READ_IF)
#undef READ_IF
    return 0;
}

static inline void power_pmc_write(unsigned pmc, uint32_t value)
{
#define WRITE_IF(n) \
    if (pmc == (n)) \
        SPR_WRITE(SPR_PMC1 + (n)-1, value);
    EACH_PMC(WRITE_IF)
#undef WRITE_IF
}
