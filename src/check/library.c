#include "check/library.h"

#include <string.h>

#include "base/text.h"
#include "machine/pmu.h"
#include "sys/file.h"

const char *library_reason(struct arena *arena)
{
    const char *message = ctr_error();
    const size_t length = strcspn(message, " "); /* An event's name has no spaces. */
    if (length > 0 && message[length - 1] == ':' && message[length] == ' ')
        message += length + 1;
    return arena_copy(arena, message);
}

/* Names the kernel setting that forbids user-space reads and how to change it, or returns NULL. */
static const char *forbidding_setting(struct machine *machine)
{
    if (sys_read_long(machine->root, "/proc/sys/kernel/perf_user_access", 1) == 0)
        return "kernel.perf_user_access is 0. To read counters with no system call, set "
               "'sudo sysctl kernel.perf_user_access=1'";
    /* The core PMUs of a hybrid CPU share this setting, so either one will do. */
    const struct pmu *core = machine_pmu(machine, "cpu");
    if (!core)
        core = machine_pmu(machine, "cpu_core");
    const char *path = core ? arena_printf(machine->arena, "%s/rdpmc", core->directory) : NULL;
    if (path && sys_read_long(machine->root, path, 1) == 0)
        return arena_printf(machine->arena,
                            "rdpmc is turned off. To read counters with no system call, run "
                            "'echo 1 | sudo tee %s'",
                            path);
    return NULL;
}

static const char *unfixable_reason(struct machine *machine)
{
    if (text_equal_nocase(machine_cpu_id(machine).vendor, "power"))
        return "on POWER an event set is read by a system call";
    if (machine_core_types(machine) > 1 && text_equal_nocase(machine_cpu_id(machine).vendor, "arm"))
        return "on an Arm CPU with several kinds of core, a system call reads the counter of each";
    return "the kernel has no user-space reads (arm64 needs Linux 5.17), or no counter is free";
}

struct user_reads user_reads_try(struct machine *machine)
{
    struct user_reads user_reads = {0};
    if (!machine_has_core_pmu(machine))
        return (struct user_reads){.skip_reason = "this machine has no hardware PMU"};
    if (ctr_create(&user_reads.set, NULL) < 0 || ctr_add(user_reads.set, "instructions:u") < 0 ||
        ctr_start(user_reads.set) < 0)
        return (struct user_reads){user_reads.set, library_reason(machine->arena), .has_fix = true};
    const enum ctr_path path = ctr_read_path(user_reads.set);
    ctr_stop(user_reads.set, NULL, 0);
    if (path == CTR_PATH_USER)
        return user_reads;
    const char *setting = forbidding_setting(machine);
    user_reads.skip_reason = setting ? setting : unfixable_reason(machine);
    user_reads.has_fix = setting != NULL;
    return user_reads;
}
