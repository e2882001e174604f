/* The registers that move at a pulse: boxes, RAPL, C-state residency and temperature. */
#pragma once

#include "cpu.h"

/*
 * Ice Lake-SP's memory channels have their registers in memory. The plugin points the driver at
 * RAM from this address on, which machines/x86.sh keeps from the guest's kernel.
 */
enum {
    CONTROLLER_MEMORY = 0x20000000,
    CONTROLLER_MEMORY_PER_DIE = 8 << 20,
    CONTROLLER_MEMORY_STRIDE = 256 << 10,
    MEMORY_CONTROLLERS = 4,
};

void uncore_pulse(const struct cpu *cpu);
/* The register of a cache box that the CPU reaches at that MSR, or NULL. */
uint64_t *uncore_box_msr(const struct cpu *cpu, uint32_t msr);
/* The PCI configuration space of a memory channel, which has BOX_BYTES. */
uint8_t *uncore_channel_space(unsigned die, unsigned channel);
/* Gives the value of a read-only MSR of power or temperature, or returns false. */
bool uncore_read_sensor(const struct cpu *cpu, uint32_t msr, uint64_t *value);
