/* Which of the Arm architecture's common events a CPU implements. */
#pragma once

#include "machine/pmu.h"

/* True only where sysfs proves it. The kernel opens such a code all the same, and it reads 0. */
bool arm_lacks_event(struct machine *machine, struct pmu *pmu, uint64_t config);
