#include "machine/pmu.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sys/file.h"

static const char devices[] = "/sys/bus/event_source/devices";

const struct count_status no_core_pmu = {
    .code = STATUS_UNSUPPORTED,
    .cause = CAUSE_NO_CORE_PMU,
    .reason =
        "this machine has no hardware PMU, as is usual in VMs and CI runners. For hardware "
        "events use bare metal, or turn on the hypervisor's virtual counters (QEMU/KVM: -cpu "
        "host). ctrstat --simulate counts instructions, branches and cache misses without one"};

/* The core PMU is "cpu" on x86 and POWER and "cpum_cf" on s390. Others have a "cpus" file. */
static bool is_core(const struct machine *machine, const struct pmu *pmu)
{
    /* A server has hundreds of these PMUs, and a stat() in each would double the launch time. */
    static const char never[][11] = {"software", "tracepoint", "breakpoint", "kprobe", "uprobe",
                                     "msr",      "uncore_",    "amd_",       "intel_", "cstate_",
                                     "power",    "nest_",      "hv_",        "hisi_"};
    for (size_t i = 0; i < LENGTH(never); i++)
        if (text_starts_with_nocase(pmu->name, never[i]))
            return false;
    return strcmp(pmu->name, "cpu") == 0 || strcmp(pmu->name, "cpum_cf") == 0 ||
           sys_exists(machine->root, arena_printf(machine->arena, "%s/cpus", pmu->directory));
}

struct pmu_list *machine_pmus(struct machine *machine)
{
    struct pmu_list *list = &machine->pmus;
    if (list->listed)
        return list;
    list->listed = true;

    string_list names;
    list->has_core = !sys_list(machine->arena, machine->root, devices, &names);
    EACH (name, names) {
        struct pmu pmu = {.name = *name,
                          .directory = arena_printf(machine->arena, "%s/%s", devices, *name)};
        pmu.is_core = is_core(machine, &pmu);
        list->has_core |= pmu.is_core;
        APPEND(machine->arena, list->all, pmu);
    }
    return list;
}

void machine_synthesize(struct machine *machine)
{
    machine->pmus = (struct pmu_list){.listed = true};
    machine->access =
        (struct access){.knows_privilege = true, .knows_paranoid = true, .privileged = true};
}

struct pmu pmu_imagined(const char *name, bool is_core, pmu_file_list files)
{
    return (struct pmu){.name = name,
                        .directory = name,
                        .is_core = is_core,
                        .is_imagined = true,
                        .files = files,
                        .loaded = true};
}

void machine_synthesize_pmu(struct machine *machine, struct pmu pmu)
{
    struct pmu_list *list = &machine->pmus;
    const bool counts_tasks = pmu.is_core || strcmp(pmu.name, "msr") == 0;
    struct cpuset *owners = counts_tasks ? NULL : NEW(machine->arena, struct cpuset, 1);
    if (owners)
        cpuset_add(owners, 0);
    const bool is_raw = pmu.is_core && !list->has_core;
    list->has_core |= pmu.is_core;
    pmu.type = is_raw ? PERF_TYPE_RAW : PERF_TYPE_MAX + (uint32_t)list->all.count;
    pmu.owners = owners;
    APPEND(machine->arena, list->all, pmu);
}

bool machine_has_core_pmu(struct machine *machine)
{
    return machine_pmus(machine)->has_core;
}

size_t machine_core_types(struct machine *machine)
{
    size_t types = 0;
    EACH (pmu, machine_pmus(machine)->all)
        types += pmu->is_core;
    return types;
}

const struct pmu *pmu_load(struct machine *machine, struct pmu *pmu)
{
    struct arena *arena = machine->arena;
    if (pmu->loaded)
        return pmu;
    const long type =
        sys_read_long(machine->root, arena_printf(arena, "%s/type", pmu->directory), -1);
    if (type < 0 || type > UINT32_MAX)
        return NULL;
    pmu->type = (uint32_t)type;
    if (pmu->is_core)
        pmu->cpus = machine_read_cpus(machine, arena_printf(arena, "%s/cpus", pmu->directory));
    else
        pmu->owners = machine_read_cpus(machine, arena_printf(arena, "%s/cpumask", pmu->directory));
    if (pmu->owners && !text_starts_with_nocase(pmu->name, "uncore_") &&
        cpuset_count(pmu->owners) == 1)
        pmu->cpus =
            machine_read_cpus(machine, arena_printf(arena, "%s/associated_cpus", pmu->directory));
    pmu->loaded = true;
    return pmu;
}

const struct pmu *machine_pmu(struct machine *machine, const char *name)
{
    struct pmu *found = FIND(pmu, machine_pmus(machine)->all, text_equal_nocase(pmu->name, name));
    return found ? pmu_load(machine, found) : NULL;
}

const struct pmu *machine_core_type(struct machine *machine, const char *name, struct error *error)
{
    string_list known = {0};
    EACH (pmu, machine_pmus(machine)->all) {
        if (!pmu->is_core)
            continue;
        const char *last = strrchr(pmu->name, '_');
        if ((text_equal_nocase(pmu->name, name) || (last && text_equal_nocase(last + 1, name))) &&
            pmu_load(machine, pmu))
            return pmu;
        APPEND(machine->arena, known, pmu->name);
    }
    (void)fail(error, ERROR_INVALID, "this machine has no kind of core called '%s'", name);
    if (known.count > 1)
        error_hint(error, "it has %s", list_join(machine->arena, known, ", "));
    else
        error_hint(error, "its CPU is not hybrid, so leave --cputype out");
    return NULL;
}

const struct pmu *machine_pmu_of_type(struct machine *machine, uint32_t type)
{
    return FIND(pmu, machine_pmus(machine)->all, pmu_load(machine, pmu) && pmu->type == type);
}

static size_t family_length(const char *name)
{
    const char *last = strrchr(name, '_');
    const bool numbered = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
    return numbered ? (size_t)(last - name) : strlen(name);
}

const char *pmu_family_name(struct arena *arena, const char *name)
{
    const size_t length = family_length(name);
    return name[length] ? arena_slice(arena, name, length) : name;
}

bool pmu_is_of_family(const char *name, const char *family)
{
    return text_starts_with_nocase(name, family) && strlen(family) == family_length(name);
}

pmu_family machine_family(struct machine *machine, const char *name)
{
    static const char prefix[] = "uncore_";
    pmu_family family = {0};
    const struct pmu *exact = machine_pmu(machine, name);
    if (exact) {
        APPEND(machine->arena, family, exact);
        return family;
    }
    EACH (pmu, machine_pmus(machine)->all) {
        const char *stem = pmu_family_name(machine->arena, pmu->name);
        const bool named = text_equal_nocase(stem, name) ||
                           (text_starts_with_nocase(stem, prefix) &&
                            (text_equal_nocase(stem + strlen(prefix), name) ||
                             text_equal_nocase(pmu->name + strlen(prefix), name)));
        if (named && !pmu->is_core && pmu_load(machine, pmu))
            APPEND(machine->arena, family, pmu);
    }
    return family;
}

/* Tells whether a file in an events directory only describes another event. */
static bool is_sidecar(const char *name)
{
    return glob_matches("*.@(scale|unit|per-pkg|snapshot)", name);
}

string_list pmu_entries(const struct machine *machine, const struct pmu *pmu, const char *directory)
{
    string_list names = {0};
    if (!pmu->is_imagined)
        sys_list(machine->arena, machine->root,
                 arena_printf(machine->arena, "%s/%s", pmu->directory, directory), &names);
    EACH (file, pmu->files)
        if (strcmp(file->directory, directory) == 0)
            APPEND(machine->arena, names, file->name);
    if (pmu->is_imagined)
        SORT(names, list_natural_order);
    size_t kept = 0;
    EACH (name, names)
        if (!is_sidecar(*name))
            names.items[kept++] = *name;
    names.count = kept;
    return names;
}

static const struct pmu_file *imagined_file(const struct pmu *pmu, const char *directory,
                                            const char *name)
{
    return FIND(file, pmu->files,
                text_equal_nocase(file->name, name) && strcmp(file->directory, directory) == 0);
}

const char *pmu_find_entry(const struct machine *machine, const struct pmu *pmu,
                           const char *directory, const char *name)
{
    if (pmu->is_imagined) {
        const struct pmu_file *file = imagined_file(pmu, directory, name);
        return file && !is_sidecar(file->name) ? file->name : NULL;
    }
    const char *path = arena_printf(machine->arena, "%s/%s/%s", pmu->directory, directory, name);
    if (name[0] != '.' && !is_sidecar(name) && sys_exists(machine->root, path))
        return name;

    SCOPED_ARENA scratch = {0};
    const struct machine view = {.arena = &scratch, .root = machine->root};
    const string_list names = pmu_entries(&view, pmu, directory);
    machine->arena->failed |= scratch.failed;
    EACH (entry, names)
        if (text_equal_nocase(*entry, name))
            return arena_copy(machine->arena, *entry);
    return NULL;
}

const char *pmu_read(const struct machine *machine, const struct pmu *pmu, const char *directory,
                     const char *name, const char *suffix)
{
    if (pmu->is_imagined) {
        const struct pmu_file *file = imagined_file(
            pmu, directory, *suffix ? arena_printf(machine->arena, "%s%s", name, suffix) : name);
        return file ? file->text : NULL;
    }
    return sys_read(
        machine->arena, machine->root,
        arena_printf(machine->arena, "%s/%s/%s%s", pmu->directory, directory, name, suffix));
}

/* The CPU's PMCEID registers have a bit for each of 64 codes from 0, and of 64 from 0x4000. */
enum { CODE_MASK = 0xffff, EXTENDED = 0x4000, CODES_IN_WORD = 64 };

/*
 * The driver lists an implemented event in sysfs only if it has a name for it. Every supported
 * kernel (Linux 5.10 and later) has names for these codes.
 */
static bool would_be_listed(uint64_t code)
{
    static const struct {
        uint16_t first, last;
    } named[] = {{0x01, 0x1d},     {0x1f, 0x3f},     {0x4000, 0x4006},
                 {0x4009, 0x400b}, {0x4020, 0x4022}, {0x4024, 0x4026}};
    for (size_t i = 0; i < LENGTH(named); i++)
        if (code >= named[i].first && code <= named[i].last)
            return true;
    return false;
}

static void read_listed(const struct machine *machine, struct pmu *pmu)
{
    static const char key[] = "event=";
    const string_list names = pmu_entries(machine, pmu, "events");
    EACH (name, names) {
        const char *text = pmu_read(machine, pmu, "events", *name, "");
        if (!text || !text_starts_with_nocase(text, key))
            continue;
        const uint64_t code = strtoull(text + strlen(key), NULL, 0);
        if ((code & ~(uint64_t)EXTENDED) < CODES_IN_WORD)
            pmu->common_events[code >= EXTENDED] |= 1ULL << code % CODES_IN_WORD;
    }
}

bool arm_lacks_event(struct machine *machine, struct pmu *pmu, uint64_t config)
{
    const uint64_t code = config & CODE_MASK;
    if (!glob_matches("armv[89]_*", pmu->name) || !would_be_listed(code))
        return false;
    if (!pmu->common_events[0])
        read_listed(machine, pmu);
    return pmu->common_events[0] &&
           !(pmu->common_events[code >= EXTENDED] >> code % CODES_IN_WORD & 1);
}
