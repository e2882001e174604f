#include "machine/access.h"

#include <errno.h>
#include <string.h>

#include "sys/file.h"
#include "sys/perf.h"
#include "sys/process.h"

long machine_paranoid(struct machine *machine)
{
    struct access *access = &machine->access;
    /* Without the file, assume the best and let the kernel answer. */
    if (!access->knows_paranoid)
        access->paranoid = sys_read_long(machine->root, "/proc/sys/kernel/perf_event_paranoid", -1);
    access->knows_paranoid = true;
    return access->paranoid;
}

bool machine_is_privileged(struct machine *machine)
{
    struct access *access = &machine->access;
    if (!access->knows_privilege)
        access->privileged = sys_may_monitor();
    access->knows_privilege = true;
    return access->privileged;
}

bool machine_permits(struct machine *machine, enum permission permission)
{
    if (permission >= PERMIT_KERNEL && machine->access.has_kernel_mode)
        return true;
    return machine_is_privileged(machine) || machine_paranoid(machine) <= (long)permission;
}

const char *permission_advice(struct machine *machine, enum permission permission)
{
    static const char *const purposes[] = {
        [PERMIT_CPUS] = "whole CPUs",
        [PERMIT_KERNEL] = "kernel mode",
        [PERMIT_USER] = "your own programs",
    };
    return arena_printf(machine->arena,
                        "kernel.perf_event_paranoid is %ld. To count %s, run as root or set "
                        "'sudo sysctl kernel.perf_event_paranoid=%d'",
                        machine_paranoid(machine), purposes[permission], (int)permission);
}

const char *machine_explain_denial(struct machine *machine, enum permission permission, int cause)
{
    if (cause == EACCES && !machine_permits(machine, permission))
        return permission_advice(machine, permission);
    if (sys_is_filtered())
        return arena_printf(machine->arena,
                            "a seccomp filter blocks perf_event_open (%s), as in most containers. "
                            "Allow that call in the profile; with Docker, use --cap-add PERFMON",
                            strerrorname_np(cause));
    if (cause == ENOSYS)
        return "this kernel has no perf_event_open; use one built with CONFIG_PERF_EVENTS";
    /* Values above 2 come from a distribution's patch, and CAP_PERFMON may not override them. */
    if (cause == EACCES && machine_paranoid(machine) > PERMIT_USER)
        return permission_advice(machine, permission);
    if (machine_is_privileged(machine))
        return "the kernel refused it although you are privileged; look for a denial by SELinux, "
               "AppArmor or lockdown in the system log";
    return "the kernel keeps this event for privileged users; run as root";
}

int machine_filter_refusal(struct machine *machine)
{
    const int cause = sys_is_filtered() ? -sys_perf_try_task(0) : 0;
    const bool is_filter = cause == EPERM || cause == ENOSYS ||
                           (cause == EACCES && machine_permits(machine, PERMIT_USER));
    return is_filter ? cause : 0;
}
