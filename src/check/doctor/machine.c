/* What the machine is, and whether we know its events by name. */
#include <string.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "check/arch/cpuid.h"
#include "check/doctor/doctor.h"
#include "machine/pmu.h"
#include "sys/file.h"
#include "vendor/libpfm.h"

static void examine_cpu(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const struct cpuset *online = machine_online_now(doctor->machine);
    const char *name = machine_cpu_name(doctor->machine);
    const char *title = catalog_cpu(doctor->catalog)->title;
    if (strcmp(name, title) != 0)
        name = arena_printf(arena, "%s: %s", title, name);
    const int count = online ? cpuset_count(online) : 0;
    struct doctor_item *item = doctor_add(
        doctor, "cpu", "CPU", online ? arena_printf(arena, "%s; %d online", name, count) : name);
    if (online)
        item_set_value(item, count);
    else
        item_flag(item, HEALTH_PROBLEM,
                  "the list of online CPUs can't be read, so neither can the PMUs be; run "
                  "'sudo mount -t sysfs sysfs /sys'");

    struct utsname system = {0};
    uname(&system);
    doctor_add(doctor, "kernel", "Kernel",
               arena_printf(arena, "%s %s, %s", system.sysname, system.release, system.machine));
}

struct hypervisor {
    char signature[20]; /* in cpuid's signature, or in the firmware's description of the machine */
    char name[16];
    char fix[120];
};

static const char kvm_fix[] =
    "give QEMU '-cpu host' (libvirt: host-passthrough); in a cloud, choose "
    "an instance type that has a PMU, or a metal one";

static const struct hypervisor hypervisors[] = {
    {"KVM", "KVM", ""},
    {"TCGTCG", "QEMU, emulating", "QEMU emulates no x86 PMU; run it with '-accel kvm -cpu host'"},
    {"VMware", "VMware", "turn on the VM's virtualized CPU performance counters"},
    {"Microsoft Hv", "Hyper-V", "on the host, run 'Set-VMProcessor NAME -Perfmon pmu'"},
    {"Xen", "Xen", "boot Xen with vpmu=1"},
    {"VBox", "VirtualBox", "VirtualBox offers no PMU; count on the host"},
    {"dummy-virt", "QEMU", ""},
    {"QEMU", "QEMU", ""},
};

/* Only x86 has an instruction that tells. Elsewhere the firmware may. */
static const char *firmware_signature(const struct machine *machine)
{
    static const char *const files[] = {
        "/sys/hypervisor/type", "/proc/device-tree/model", "/proc/device-tree/compatible",
        "/sys/class/dmi/id/product_name", "/sys/class/dmi/id/sys_vendor"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        const char *text = sys_read(machine->arena, machine->root, files[i]);
        for (size_t j = 0; text && j < LENGTH(hypervisors); j++)
            if (strcasestr(text, hypervisors[j].signature))
                return text;
    }
    return sys_exists(machine->root, "/proc/device-tree/ibm,partition-no") ? "PowerVM" : NULL;
}

static void examine_hypervisor(struct doctor *doctor)
{
    const char *signature = cpuid_hypervisor(doctor->arena);
    signature = signature ? signature : firmware_signature(doctor->machine);
    const struct hypervisor *known = NULL;
    for (size_t i = 0; signature && !known && i < LENGTH(hypervisors); i++)
        known = strcasestr(signature, hypervisors[i].signature) ? &hypervisors[i] : NULL;
    const char *name = known        ? known->name
                       : !signature ? "none seen"
                       : *signature ? signature
                                    : "an unnamed one";
    struct doctor_item *item = doctor_add(doctor, "hypervisor", "Hypervisor", name);
    if (known && !machine_has_core_pmu(doctor->machine))
        item_flag(item, HEALTH_NOTE,
                  arena_printf(doctor->arena, "it gives this guest no PMU: %s",
                               *known->fix ? known->fix : kvm_fix));
}

/* The PMUs of one kind, as in "power, uncore_cha (28)". */
static const char *list_pmus(struct machine *machine, bool core, bool uncore, int *count)
{
    struct arena *arena = machine->arena;
    const struct pmu_list *pmus = machine_pmus(machine);
    string_list families = {0};
    string_list words = {0};
    *count = 0;
    EACH (pmu, pmus->all) {
        if (!pmu_load(machine, pmu) || pmu->is_core != core || (pmu->owners != NULL) != uncore)
            continue;
        ++*count;
        const char *family = uncore ? pmu_family_name(arena, pmu->name) : pmu->name;
        if (!list_add_once(arena, &families, family))
            continue;
        const size_t boxes = machine_family(machine, family).count;
        APPEND(arena, words,
               boxes > 1 ? arena_printf(arena, "%s (%zu)", family, boxes) : pmu->name);
    }
    return words.count ? list_join(arena, words, ", ") : "none";
}

static void examine_pmus(struct doctor *doctor)
{
    struct machine *machine = doctor->machine;
    int count = 0;
    const char *names = list_pmus(machine, true, false, &count);
    struct doctor_item *core =
        item_set_value(doctor_add(doctor, "core-pmus", "Core PMUs", names), count);
    if (!machine_has_core_pmu(machine))
        item_flag(core, HEALTH_PROBLEM, no_core_pmu.reason);
    names = list_pmus(machine, false, true, &count);
    item_set_value(doctor_add(doctor, "uncore-pmus", "Uncore PMUs", names), count);
    names = list_pmus(machine, false, false, &count);
    item_set_value(doctor_add(doctor, "other-pmus", "Other PMUs", names), count);
}

static void examine_tables(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const char *gap = catalog_gap(doctor->catalog);
    const table_list tables = catalog_cpu_tables(doctor->catalog);
    string_list words = {0};
    size_t events = 0;
    EACH (table, tables) {
        events += (*table)->event_count;
        APPEND(arena, words,
               arena_printf(arena, "%s (%zu%s)", table_stem(*table), (*table)->event_count,
                            (*table)->file ? ", from a catalog" : ""));
    }
    const char *summary =
        words.count ? arena_printf(arena, "%s%zu events: %s", gap ? "not this CPU's own, but " : "",
                                   events, list_join(arena, words, ", "))
        : libpfm_load() ? "not usable"
                        : "no table for this CPU";
    struct doctor_item *item =
        item_set_value(doctor_add(doctor, "libpfm4", "libpfm4", summary), (int64_t)events);
    if (gap) /* Generic, sysfs and raw events still count. */
        item_flag(item, HEALTH_NOTE, gap);
}

void examine_machine(struct doctor *doctor)
{
    examine_cpu(doctor);
    examine_hypervisor(doctor);
    examine_pmus(doctor);
    examine_tables(doctor);
}
