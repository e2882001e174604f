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
/* Explains why the permission is lacking and how to get it. */
const char *permission_advice(struct machine *machine, enum permission permission);
/* Explains an EACCES, EPERM or ENOSYS from perf_event_open for a request with that permission. */
const char *machine_explain_denial(struct machine *machine, enum permission permission, int cause);
/* Returns the errno with which a seccomp filter answers perf_event_open, or 0. */
int machine_filter_refusal(struct machine *machine);
