/* What this user may count, and the least change that would allow more. */
#pragma once

#include "machine/machine.h"

/* Each is the highest kernel.perf_event_paranoid that grants it to an ordinary user. */
enum permission {
    PERMIT_CPUS = 0,   /* whole CPUs and uncore units */
    PERMIT_KERNEL = 1, /* kernel mode of one's own tasks */
    PERMIT_USER = 2,   /* user mode of one's own tasks */
};

long machine_paranoid(struct machine *machine);
bool machine_is_privileged(struct machine *machine);
bool machine_permits(struct machine *machine, enum permission permission);
/* Why the permission is lacking and how to get it. */
const char *permission_advice(struct machine *machine, enum permission permission);
/* Why perf_event_open gave EACCES, EPERM or ENOSYS for a request that needs the permission. */
const char *machine_explain_denial(struct machine *machine, enum permission permission, int cause);
/* The errno with which a seccomp filter answers perf_event_open, or 0 if none does. */
int machine_filter_refusal(struct machine *machine);
