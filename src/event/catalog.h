/* Vendors' event tables, and which of them describe the CPU that we count on or plan for. */
#pragma once

#include "machine/machine.h"

struct cpu {
    const char *table;  /* libpfm4's name for its core events, or NULL if it is not known */
    const char *vendor; /* "intel", "amd", "power", "arm" or "" */
    const char *title;  /* for people to read */
};

/* Set machine and pmu, and leave the rest zero. Nothing is loaded before it is needed. */
struct catalog {
    struct machine *machine;
    const char *pmu; /* the CPU to plan for, as the user named it, or NULL for the machine's own */

    struct cpu cpu;
};

const struct cpu *catalog_cpu(struct catalog *catalog);
