/* Which of the Arm architecture's common events a CPU implements. */
#pragma once

#include "machine/pmu.h"

/*
 * Returns true only if sysfs proves that the CPU lacks the event. The kernel opens such an event
 * anyway, and it reads 0.
 */
bool arm_lacks_event(struct machine *machine, struct pmu *pmu, uint64_t config);
