/* The doctor's items on the CPU, the kernel, the hypervisor, the PMUs and the event tables. */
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
    const struct cpuset *online = machine_online_now(doctor->machine);
    const char *name = machine_cpu_name(doctor->machine);
    const char *title = catalog_cpu(doctor->catalog)->title;
    if (strcmp(name, title) != 0)
        name = arena_printf(doctor->arena, "%s: %s", title, name);
    if (online) {
        doctor_add(doctor, "cpu", "CPU", "%s; %d online", name, cpuset_count(online));
        doctor_set_value(doctor, cpuset_count(online));
    } else {
        doctor_add(doctor, "cpu", "CPU", "%s", name);
        doctor_flag(doctor, HEALTH_PROBLEM,
                    "the online CPUs and the PMUs can't be read from sysfs; run "
                    "'sudo mount -t sysfs sysfs /sys'");
    }
    struct utsname system = {0};
    uname(&system);
    doctor_add(doctor, "kernel", "Kernel", "%s %s, %s", system.sysname, system.release,
               system.machine);
}

static const char kvm_fix[] = "give QEMU '-cpu host' (libvirt: host-passthrough); in a cloud, "
                              "choose an instance type that has a PMU, or a metal one";

static const struct hypervisor {
    const char
        *signature; /* found in cpuid's signature or in the firmware's name for the machine */
    const char *name, *fix;
} hypervisors[] = {
    {"KVM", "KVM", kvm_fix},
    {"TCGTCG", "QEMU, emulating", "QEMU emulates no x86 PMU; run it with '-accel kvm -cpu host'"},
    {"VMware", "VMware", "turn on the VM's virtualized CPU performance counters"},
    {"Microsoft Hv", "Hyper-V", "on the host, run 'Set-VMProcessor NAME -Perfmon pmu'"},
    {"Xen", "Xen", "boot Xen with vpmu=1"},
    {"VBox", "VirtualBox", "VirtualBox offers no PMU; count on the host"},
    {"dummy-virt", "QEMU", kvm_fix},
    {"QEMU", "QEMU", kvm_fix},
};

static const struct hypervisor *find_hypervisor(const char *text)
{
    for (size_t i = 0; text && i < LENGTH(hypervisors); i++)
        if (strcasestr(text, hypervisors[i].signature))
            return &hypervisors[i];
    return NULL;
}

/* Only x86 has an instruction that names the hypervisor. Elsewhere the firmware may name it. */
static const char *firmware_signature(const struct machine *machine)
{
    static const char *const files[] = {
        "/sys/hypervisor/type", "/proc/device-tree/model", "/proc/device-tree/compatible",
        "/sys/class/dmi/id/product_name", "/sys/class/dmi/id/sys_vendor"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        const char *text = sys_read(machine->arena, machine->root, files[i]);
        if (find_hypervisor(text))
            return text;
    }
    return sys_exists(machine->root, "/proc/device-tree/ibm,partition-no") ? "PowerVM" : NULL;
}

static void examine_hypervisor(struct doctor *doctor)
{
    const char *signature = cpuid_hypervisor(doctor->arena);
    if (!signature)
        signature = firmware_signature(doctor->machine);
    const struct hypervisor *known = find_hypervisor(signature);
    const char *name = known ? known->name : signature;
    if (name && !*name)
        name = "an unnamed one";
    doctor_add(doctor, "hypervisor", "Hypervisor", "%s", name ? name : "none seen");
    if (known && !machine_has_core_pmu(doctor->machine))
        doctor_flag(
            doctor, HEALTH_NOTE,
            arena_printf(doctor->arena, "the hypervisor gives this guest no PMU: %s", known->fix));
}

/* Adds an item that lists the PMUs of one kind, as in "power, uncore_cha (28)". */
static void add_pmus(struct doctor *doctor, const char *name, const char *title, bool core,
                     bool uncore)
{
    struct arena *arena = doctor->arena;
    struct machine *machine = doctor->machine;
    string_list families = {0};
    string_list words = {0};
    int count = 0;
    EACH (pmu, machine_pmus(machine)->all) {
        if (!pmu_load(machine, pmu) || pmu->is_core != core || (pmu->owners != NULL) != uncore)
            continue;
        count++;
        const char *family = uncore ? pmu_family_name(arena, pmu->name) : pmu->name;
        if (!list_add_once(arena, &families, family))
            continue;
        const size_t boxes = machine_family(machine, family).count;
        APPEND(arena, words,
               boxes > 1 ? arena_printf(arena, "%s (%zu)", family, boxes) : pmu->name);
    }
    doctor_add(doctor, name, title, "%s", words.count ? list_join(arena, words, ", ") : "none");
    doctor_set_value(doctor, count);
}

static void examine_catalog(struct doctor *doctor)
{
    struct catalog *catalog = doctor->catalog;
    const size_t events = catalog_events(catalog).count;
    const size_t metrics = catalog_metrics(catalog).count;
    const struct catalog_reader *reader = catalog_reader(catalog);
    if (reader)
        doctor_add(doctor, "catalog", "perf's names", "%zu events of %s, from %s; %s", events,
                   reader->catalog.name,
                   reader->catalog.source ? reader->catalog.source : reader->path,
                   metrics ? arena_printf(doctor->arena, "%zu imported metrics", metrics)
                           : "'ctrlist --import' adds descriptions and metrics");
    else
        doctor_add(doctor, "catalog", "perf's names", "no catalog for this CPU");
    doctor_set_value(doctor, (int64_t)events);
    if (catalog->warnings.count)
        doctor_flag(doctor, HEALTH_NOTE,
                    arena_printf(doctor->arena, "%s. Import it again, or delete it",
                                 catalog->warnings.items[0]));
    else if (!reader)
        doctor_flag(doctor, HEALTH_NOTE,
                    "with a perf that knows this CPU, run 'perf list --json --details | ctrlist "
                    "--import -'");
}

static void examine_tables(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const char *gap = catalog_why_no_table(doctor->catalog);
    const table_list tables = catalog_cpu_tables(doctor->catalog);
    string_list words = {0};
    size_t events = 0;
    EACH (table, tables) {
        events += (*table)->event_count;
        APPEND(arena, words,
               arena_printf(arena, "%s (%zu%s)", table_stem(*table), (*table)->event_count,
                            (*table)->file ? ", from a catalog" : ""));
    }
    if (words.count)
        doctor_add(doctor, "libpfm4", "libpfm4", "%s%zu events: %s",
                   gap ? "not this CPU's own, but " : "", events, list_join(arena, words, ", "));
    else
        doctor_add(doctor, "libpfm4", "libpfm4",
                   libpfm_load() ? "not usable" : "no table for this CPU");
    doctor_set_value(doctor, (int64_t)events);
    /* A catalog gives the same events, and without one the generic, sysfs and raw ones still work.
     */
    if (gap && !catalog_reader(doctor->catalog))
        doctor_flag(doctor, HEALTH_NOTE, gap);
}

void examine_machine(struct doctor *doctor)
{
    examine_cpu(doctor);
    examine_hypervisor(doctor);
    add_pmus(doctor, "core-pmus", "Core PMUs", true, false);
    if (!machine_has_core_pmu(doctor->machine))
        doctor_flag(doctor, HEALTH_PROBLEM, no_core_pmu.reason);
    add_pmus(doctor, "uncore-pmus", "Uncore PMUs", false, true);
    add_pmus(doctor, "other-pmus", "Other PMUs", false, false);
    examine_catalog(doctor);
    examine_tables(doctor);
}
