/* The plugin's state for one CPU, and the instructions that it runs in QEMU's place. */
#pragma once

#include "models.h"

enum { MOST_CPUS = 64, MOST_GENERAL = 8, MOST_FIXED = 4, COUNTERS = MOST_GENERAL + MOST_FIXED };
enum { COUNTER_BITS = 48, CPUS_PER_AMD_L3 = 2 };

enum ring { RING_USER, RING_KERNEL, RINGS };

/* The registers of the core's PMU. */
struct core_pmu {
    uint64_t select[MOST_GENERAL];
    uint64_t value[COUNTERS]; /* the general counters, and then the fixed ones */
    uint64_t fixed_control, global_control, global_status;
    uint64_t offcore_response[2], load_latency, front_end;
};

struct cpu {
    uint64_t instructions[RINGS]; /* run since the counters were last brought up to date */
    int64_t until_overflow;       /* instructions, at least, before a counter interrupts */

    /* These are filled in at the first instruction that the plugin runs for this CPU. */
    const struct model *model;
    struct vcpu vcpu;
    unsigned index;
    unsigned core, die; /* numbered through the whole machine */
    unsigned dies_per_socket;
    bool is_big_core;
    struct counter_counts counters;

    struct core_pmu pmu;
};

/* core.c: adds the instructions that have run to the counters, and interrupts on an overflow. */
void core_update(struct cpu *cpu);

/*
 * Each of these runs the instruction that the CPU is at, or returns false to leave it to QEMU.
 * They are in cpuid.c, msr.c and pci.c.
 */
bool run_cpuid(struct cpu *cpu);
bool run_rdmsr(struct cpu *cpu);
bool run_wrmsr(struct cpu *cpu);
bool run_rdpmc(struct cpu *cpu);
bool run_in(struct cpu *cpu, size_t bytes);
bool run_out(struct cpu *cpu, size_t bytes);
