#include "machine/machine.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sys/file.h"

bool machine_open(struct machine *machine, struct arena *arena, const char *sysroot,
                  struct error *error)
{
    *machine = (struct machine){.arena = arena, .root = sysroot ? sysroot : ""};
    return !sysroot || sys_exists(sysroot, "/sys") ||
           fail(error, ERROR_INVALID, "--sysroot: there is no directory %s/sys", sysroot);
}

struct cpuset *machine_read_cpus(const struct machine *machine, const char *path)
{
    struct error ignored;
    const struct source_location list = {.text = sys_read(machine->arena, machine->root, path)};
    struct cpuset *set = list.text ? NEW(machine->arena, struct cpuset, 1) : NULL;
    return set && (!*list.text || cpuset_parse(set, list, NULL, &ignored)) ? set : NULL;
}

static const char online_path[] = "/sys/devices/system/cpu/online";

const struct cpuset *machine_online_now(const struct machine *machine)
{
    const struct cpuset *online = machine_read_cpus(machine, online_path);
    return online && cpuset_count(online) ? online : NULL;
}

const struct cpuset *machine_online(struct machine *machine, struct error *error)
{
    if (!machine->online)
        machine->online = machine_online_now(machine);
    if (!machine->online && arena_ok(machine->arena, error))
        (void)fail(error, ERROR_SYSTEM, "cannot read the list of online CPUs in %s%s",
                   machine->root, online_path);
    return machine->online;
}

static bool is_on(const struct machine *machine, enum setting_state *state, const char *path,
                  bool fallback)
{
    if (*state == SETTING_UNREAD)
        *state = sys_read_long(machine->root, path, fallback) > 0 ? SETTING_ON : SETTING_OFF;
    return *state == SETTING_ON;
}

bool machine_has_smt(struct machine *machine)
{
    return is_on(machine, &machine->smt, "/sys/devices/system/cpu/smt/active", true);
}

bool machine_has_nmi_watchdog(struct machine *machine)
{
    return is_on(machine, &machine->nmi_watchdog, "/proc/sys/kernel/nmi_watchdog", false);
}

/* Returns the value of the first "key : value" line with that key. */
static const char *cpuinfo_field(const string_list *lines, const char *key)
{
    EACH (line, *lines) {
        if (!text_starts_with_nocase(*line, key))
            continue;
        const char *rest = skip_space(*line + strlen(key));
        if (*rest == ':')
            return skip_space(rest + 1);
    }
    return NULL;
}

static string_list cpuinfo_lines(const struct machine *machine)
{
    const char *text = sys_read(machine->arena, machine->root, "/proc/cpuinfo");
    return text_split(machine->arena, text ? text : "", "\n");
}

static long cpuinfo_number(const string_list *lines, const char *key)
{
    const char *text = cpuinfo_field(lines, key);
    return text ? strtol(text, NULL, 0) : 0;
}

struct cpu_id machine_cpu_id(const struct machine *machine)
{
    const string_list lines = cpuinfo_lines(machine);
    const char *maker = cpuinfo_field(&lines, "vendor_id");
    if (maker &&
        (text_equal_nocase(maker, "GenuineIntel") || text_equal_nocase(maker, "AuthenticAMD")))
        return (struct cpu_id){text_equal_nocase(maker, "GenuineIntel") ? "intel" : "amd",
                               cpuinfo_number(&lines, "cpu family"),
                               cpuinfo_number(&lines, "model"), cpuinfo_number(&lines, "stepping")};
    if (cpuinfo_field(&lines, "CPU implementer"))
        return (struct cpu_id){"arm", cpuinfo_number(&lines, "CPU implementer"),
                               cpuinfo_number(&lines, "CPU part"), 0};
    const char *name = cpuinfo_field(&lines, "cpu");
    if (name && text_starts_with_nocase(name, "POWER"))
        return (struct cpu_id){"power", strtol(name + strlen("POWER"), NULL, 10), 0, 0};
    return (struct cpu_id){.vendor = ""};
}

const char *machine_cpu_name(const struct machine *machine)
{
    struct arena *arena = machine->arena;
    const string_list lines = cpuinfo_lines(machine);

    const char *name = cpuinfo_field(&lines, "model name");
    const char *family = cpuinfo_field(&lines, "cpu family");
    const char *model = cpuinfo_field(&lines, "model");
    if (name && family && model) /* hypervisors hide the model behind a vague name */
        return arena_printf(arena, "%s (family %s, model %s)", name, family, model);

    const char *implementer = cpuinfo_field(&lines, "CPU implementer");
    const char *part = cpuinfo_field(&lines, "CPU part");
    if (implementer && part)
        return arena_printf(arena, "Arm implementer %s, part %s", implementer, part);

    if (!name)
        name = cpuinfo_field(&lines, "cpu");
    return name ? name : "unknown";
}
