/* Which core, die, socket and NUMA node each CPU belongs to, by the kernel's own numbers. */
#pragma once

#include "machine/machine.h"

struct location {
    int socket, die, core;
};

/* A level that sysfs does not show is 0, but for the core, which is then the CPU itself. */
struct location machine_locate(struct machine *machine, int cpu);
int machine_node(struct machine *machine, int cpu);
