#include "machine/machine.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sys/arch/cpu_signature.h"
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

/* The kernel writes a record for each CPU as it is read, and the first is enough. */
static string_list cpuinfo_lines(const struct machine *machine)
{
    const char *text = sys_read_start(machine->arena, machine->root, "/proc/cpuinfo");
    return text_split(machine->arena, text ? text : "", "\n");
}

static long cpuinfo_number(const string_list *lines, const char *key)
{
    const char *text = cpuinfo_field(lines, key);
    return text ? strtol(text, NULL, 0) : 0;
}

/* The upper half of the PVR register, for each generation of POWER. */
static const struct {
    uint8_t generation;
    uint16_t version;
} power_versions[] = {{8, 0x4d}, {8, 0x4b}, {8, 0x4c}, {9, 0x4e}, {10, 0x80}, {11, 0x82}};

static struct cpu_id power_id(unsigned long version, long fallback)
{
    for (size_t i = 0; i < LENGTH(power_versions); i++)
        if (power_versions[i].version == version)
            return (struct cpu_id){.vendor = "power", .family = power_versions[i].generation};
    return (struct cpu_id){.vendor = "power", .family = fallback};
}

/* In a compatibility mode the name is an older CPU's, but the kernel drives the PMU by the PVR. */
static struct cpu_id power_id_of_cpuinfo(const string_list *lines, const char *name)
{
    static const char mark[] = "(pvr ";
    const char *revision = cpuinfo_field(lines, "revision");
    const char *pvr = revision ? strstr(revision, mark) : NULL;
    return power_id(pvr ? strtoul(pvr + strlen(mark), NULL, 16) : 0,
                    strtol(name + strlen("POWER"), NULL, 10));
}

struct cpu_id machine_cpu_id(const struct machine *machine)
{
    const struct cpu_signature own =
        *machine->root ? (struct cpu_signature){0} : sys_cpu_signature();
    if (own.vendor)
        return (struct cpu_id){own.vendor, own.family, own.model, own.stepping};
    const string_list lines = cpuinfo_lines(machine);
    const char *maker = cpuinfo_field(&lines, "vendor_id");
    if (maker &&
        (text_equal_nocase(maker, "GenuineIntel") || text_equal_nocase(maker, "AuthenticAMD")))
        return (struct cpu_id){text_equal_nocase(maker, "GenuineIntel") ? "intel" : "amd",
                               cpuinfo_number(&lines, "cpu family"),
                               cpuinfo_number(&lines, "model"), cpuinfo_number(&lines, "stepping")};
    if (cpuinfo_field(&lines, "CPU implementer"))
        return (struct cpu_id){
            "arm", cpuinfo_number(&lines, "CPU implementer"), cpuinfo_number(&lines, "CPU part"),
            cpuinfo_number(&lines, "CPU variant") * 16 + cpuinfo_number(&lines, "CPU revision")};
    const char *name = cpuinfo_field(&lines, "cpu");
    if (name && text_starts_with_nocase(name, "POWER"))
        return power_id_of_cpuinfo(&lines, name);
    return (struct cpu_id){.vendor = ""};
}

const char *cpu_id_text(struct arena *arena, const struct cpu_id *id)
{
    const unsigned long family = (unsigned long)id->family;
    const unsigned long model = (unsigned long)id->model;
    const unsigned long stepping = (unsigned long)id->stepping;
    if (strcmp(id->vendor, "arm") == 0) /* the MIDR register */
        return arena_printf(arena, "0x%016lx",
                            family << 24 | (stepping >> 4) << 20 | 0xfUL << 16 | model << 4 |
                                (stepping & 0xf));
    const bool is_power = strcmp(id->vendor, "power") == 0;
    for (size_t i = 0; is_power && i < LENGTH(power_versions); i++)
        if (power_versions[i].generation == family) /* the PVR register, without the revision */
            return arena_printf(arena, "0x%04x0000", power_versions[i].version);
    if (is_power || !*id->vendor)
        return "";
    return arena_printf(arena, "%s-%lu-%lX-%lX",
                        strcmp(id->vendor, "intel") == 0 ? "GenuineIntel" : "AuthenticAMD", family,
                        model, stepping);
}

static bool parse_x86_id(const char *text, struct cpu_id *id)
{
    SCOPED_ARENA scratch = {0};
    const string_list words = text_split(&scratch, text, "-");
    uint64_t family = 0;
    uint64_t model = 0;
    uint64_t stepping = 0;
    if (words.count < 3 || words.count > 4 || !parse_number(words.items[1], &family) ||
        !parse_hex(words.items[2], &model) ||
        (words.count == 4 && !parse_hex(words.items[3], &stepping)))
        return false;
    const bool is_intel = text_equal_nocase(words.items[0], "GenuineIntel");
    *id = (struct cpu_id){is_intel ? "intel" : "amd", (long)family, (long)model, (long)stepping};
    return is_intel || text_equal_nocase(words.items[0], "AuthenticAMD");
}

bool cpu_id_parse(const char *text, struct cpu_id *id)
{
    uint64_t value = 0;
    if (!text_starts_with_nocase(text, "0x") || !parse_hex(text, &value) || value > UINT32_MAX)
        return parse_x86_id(text, id);
    const long bits = (long)value;
    if (bits >> 24) /* a MIDR begins with its implementer, and a PVR with 0 */
        *id = (struct cpu_id){"arm", bits >> 24, bits >> 4 & 0xfff,
                              (bits >> 16 & 0xf0) | (bits & 0xf)};
    else
        *id = power_id(value >> 16, 0);
    return true;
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
