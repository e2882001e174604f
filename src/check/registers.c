#include "check/registers.h"

#include "base/text.h"
#include "check/cause.h"
#include "machine/pmu.h"
#include "sys/file.h"

static const char *forbidding_setting(struct machine *machine)
{
    if (sys_read_long(machine->root, "/proc/sys/kernel/perf_user_access", 1) == 0)
        return "kernel.perf_user_access is 0. To read counters with no system call, set "
               "'sudo sysctl kernel.perf_user_access=1'";
    /* A hybrid CPU's PMUs each show the one setting. */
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

static const char *lasting_obstacle(struct machine *machine)
{
    if (text_equal_nocase(machine_cpu_id(machine).vendor, "power"))
        return "on POWER an event set is read by a system call";
    if (machine_core_types(machine) > 1 && text_equal_nocase(machine_cpu_id(machine).vendor, "arm"))
        return "on an Arm CPU with several kinds of core, a system call reads the counter of each";
    return "the kernel does not offer it (arm64 needs Linux 5.17), or no counter is free";
}

struct registers registers_try(struct machine *machine)
{
    struct registers registers = {0};
    if (!machine_has_core_pmu(machine))
        return (struct registers){.obstacle = "this machine has no hardware PMU"};
    if (ctr_create(&registers.key, NULL) < 0 || ctr_add(registers.key, "instructions:u") < 0 ||
        ctr_start(registers.key) < 0) {
        registers.obstacle = library_cause(machine->arena);
        registers.has_remedy = true;
        return registers;
    }
    const enum ctr_path path = ctr_read_path(registers.key);
    ctr_stop(registers.key, NULL, 0);
    if (path == CTR_PATH_USER)
        return registers;
    const char *setting = forbidding_setting(machine);
    registers.obstacle = setting ? setting : lasting_obstacle(machine);
    registers.has_remedy = setting != NULL;
    return registers;
}
