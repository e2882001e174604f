/*
 * Linked into a copy of ctrstat, for tests only. It makes a real run take its machine from the
 * directory SEEDED_SYSROOT, which the installed program allows only in a dry run.
 */
#include <stdlib.h>

#include "machine/machine.h"

__typeof__(machine_open) __real_machine_open;
__typeof__(machine_open) __wrap_machine_open;

bool __wrap_machine_open(struct machine *machine, struct arena *arena, const char *sysroot,
                         struct error *error)
{
    return __real_machine_open(machine, arena, sysroot ? sysroot : getenv("SEEDED_SYSROOT"), error);
}
