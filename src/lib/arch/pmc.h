/* Reading a hardware counter's register from user space. Its index is its number plus one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sys/arch/counters.h"

#if defined(__x86_64__)

/* Intel's top-down events have that bit in their index: their register holds shares, not counts. */
enum { PMC_IS_READABLE = true, PMC_CONFIG1_REQUEST = 0, PMC_NOT_A_COUNT = 1 << 29 };
enum { PMC_TIMER_CAN_WRAP = false };

static inline uint64_t pmc_read(uint32_t index)
{
    uint64_t low = 0;
    uint64_t high = 0;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1));
    return high << 32 | low;
}

/* The timer that a counter's page converts to nanoseconds. */
static inline uint64_t pmc_timer(void)
{
    return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)

/* Arm's driver grants access only to an event that asks for it. */
enum { PMC_IS_READABLE = true, PMC_CONFIG1_REQUEST = 2, PMC_NOT_A_COUNT = 0 };
enum { PMC_TIMER_CAN_WRAP = true };

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define LANDING "hint #36; "
#else
#define LANDING ""
#endif

/*
 * A register's number is part of the instruction, so this jumps into a table of them. 31 is the
 * cycle counter, and 32 the instruction counter of Armv9.4.
 */
static inline uint64_t pmc_read(uint32_t index)
{
    uint64_t value = 0;
    __asm__ volatile("adr %0, 1f - 16\n"
                     "add %0, %0, %w1, uxtw #4\n"
                     "br %0\n"
                     ".balign 16\n"
                     "1:\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,"
                     "26,27,28,29,30\n" LANDING "mrs %0, pmevcntr\\n\\()_el0; b 2f; .balign 16\n"
                     ".endr\n" LANDING "mrs %0, pmccntr_el0; b 2f; .balign 16\n" LANDING
                     "mrs %0, s3_3_c9_c4_0\n"
                     "2:\n"
                     : "=&r"(value)
                     : "r"(index));
    return value;
}

static inline uint64_t pmc_timer(void)
{
    uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#else

static inline uint64_t pmc_timer(void)
{
    __builtin_trap();
}

enum { PMC_IS_READABLE = false, PMC_CONFIG1_REQUEST = 0, PMC_NOT_A_COUNT = 0 };
enum { PMC_TIMER_CAN_WRAP = false };

static inline uint64_t pmc_read(uint32_t index)
{
    (void)index;
    __builtin_trap();
}

#endif

/* Whether the index is that of one of so many of Intel's counters. */
static inline bool pmc_is_among(uint32_t index, struct counter_counts counters)
{
    enum { INTEL_FIXED = 1 << 30 };
    return index - 1 < counters.general || index - 1 - INTEL_FIXED < counters.fixed;
}
