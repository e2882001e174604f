/*
 * The counts that the emulated x86 PMU gives. They are made up, so that a test knows each one
 * beforehand. Workloads in assembly include this file too.
 */
#pragma once

/*
 * What a core counter gains for each PLANTED_INSTRUCTIONS that run in the rings that it counts.
 * An event that uses an extra register (offcore response, load latency, front end) gains that
 * register's value modulo PLANTED_EXTRA_MODULUS. Any other event gains its own code, as in rNNNN.
 */
#define PLANTED_INSTRUCTIONS 10000
#define PLANTED_CYCLES 20000
#define PLANTED_REFERENCE_CYCLES 30000
#define PLANTED_SLOTS 100000
#define PLANTED_EXTRA_MODULUS 999983

/*
 * Intel's top-down register, in 255ths of the slots. From the low byte up: retiring 102, bad
 * speculation 26, front end 51 and back end 76, and then a part of each for level 2.
 */
#define PLANTED_TOPDOWN 0x3c220f114c331a66

/*
 * Everything outside the cores moves only at a pulse, which is a cpuid instruction with PULSE_ONCE
 * in eax. After a cpuid with PULSE_AT_SYSCALLS, each system call is a pulse too.
 */
#define PULSE_ONCE 0x50554c53
#define PULSE_AT_SYSCALLS 0x50554c54

/*
 * At a pulse a box's counter gains PLANTED_PER_SOCKET x (socket + 1) + PLANTED_PER_DIE x die +
 * PLANTED_PER_BOX x box + its event and unit mask. Each RAPL domain gains socket + 1 joules, and
 * the C6 residency of the machine's Nth core gains PLANTED_PER_CORE x (N + 1).
 */
#define PLANTED_PER_SOCKET 1000000000
#define PLANTED_PER_DIE 100000000
#define PLANTED_PER_BOX 1000000
#define PLANTED_PER_CORE 1000

/* CPU N's thermal margin starts at PLANTED_MARGIN + 2 N, and falls a degree at each pulse. */
#define PLANTED_MARGIN 40
