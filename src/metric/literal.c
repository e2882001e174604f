#include "metric/literal.h"

#include <string.h>

#include "machine/topology.h"
#include "sys/arch/counters.h"
#include "sys/file.h"

enum literal {
    LITERAL_SMT_ON,
    LITERAL_CORE_WIDE,
    LITERAL_TARGET_CPU,
    LITERAL_CPUS,
    LITERAL_CPUS_ONLINE,
    LITERAL_CORES,
    LITERAL_DIES,
    LITERAL_PACKAGES,
    LITERAL_HAS_PMEM,
    LITERAL_SLOTS,
    LITERAL_TSC_FREQUENCY,
};

static const char literal_names[][16] = {
    [LITERAL_SMT_ON] = "smt_on",
    [LITERAL_CORE_WIDE] = "core_wide",
    [LITERAL_TARGET_CPU] = "target_cpu",
    [LITERAL_CPUS] = "num_cpus",
    [LITERAL_CPUS_ONLINE] = "num_cpus_online",
    [LITERAL_CORES] = "num_cores",
    [LITERAL_DIES] = "num_dies",
    [LITERAL_PACKAGES] = "num_packages",
    [LITERAL_HAS_PMEM] = "has_pmem",
    [LITERAL_SLOTS] = "slots",
    [LITERAL_TSC_FREQUENCY] = "system_tsc_freq",
};

static struct count_value known(value_t value)
{
    return (struct count_value){.value = value};
}

/* A size or a frequency of 0 means that the machine did not tell. */
static struct count_value known_unless_zero(value_t value, const char *reason)
{
    return value > 0 ? known(value)
                     : (struct count_value){.status = status_new(STATUS_UNSUPPORTED, reason)};
}

/* Returns a number that two CPUs share if they are in the same package, die or core. */
static int64_t place_of(struct machine *machine, int cpu, enum literal kind)
{
    const struct cpu_location location = machine_locate(machine, cpu);
    const int64_t die = kind == LITERAL_PACKAGES ? 0 : location.die;
    const int64_t core = kind == LITERAL_CORES ? machine_core(machine, cpu) : 0;
    return (location.socket * INT64_C(0x10000) + die) * 0x1000000 + core;
}

static size_t count_places(struct machine *machine, const struct cpuset *cpus, enum literal kind)
{
    SCOPED_ARENA scratch = {0};
    ARRAY(int64_t) places = {0};
    EACH_CPU (cpu, cpus) {
        const int64_t place = place_of(machine, cpu, kind);
        if (!FIND(seen, places, *seen == place))
            APPEND(&scratch, places, place);
    }
    machine->arena->failed |= scratch.failed;
    return places.count;
}

/* Whether all that runs on each counted core is counted. */
static bool is_core_wide(const struct resolver *resolver, const struct cpuset *online)
{
    struct machine *machine = resolver->machine;
    if (!resolver->whole_cpus)
        return false;
    if (!machine_has_smt(machine))
        return true;
    EACH_CPU (other, online) {
        if (cpuset_has(resolver->whole_cpus, other))
            continue;
        const int64_t core = place_of(machine, other, LITERAL_CORES);
        EACH_CPU (cpu, resolver->whole_cpus)
            if (place_of(machine, cpu, LITERAL_CORES) == core)
                return false;
    }
    return true;
}

static int present_cpus(struct machine *machine, const struct cpuset *online)
{
    const struct cpuset *present = machine_read_cpus(machine, "/sys/devices/system/cpu/present");
    return (int)cpuset_count(present ? present : online);
}

static uint64_t slots_per_cycle(struct machine *machine)
{
    const struct pmu *core = FIND(pmu, machine_pmus(machine)->all, pmu->is_core);
    const char *text = core ? pmu_read(machine, core, "caps", "slots", "") : NULL;
    uint64_t slots = 0;
    return text && parse_number(text, &slots) ? slots : 0;
}

/* Before Skylake-SP, and in most guests, only the model's name has it: "... CPU @ 2.10GHz". */
static value_t tsc_frequency(const struct machine *machine)
{
    const uint64_t from_cpuid = *machine->root ? 0 : sys_tsc_hertz();
    if (from_cpuid)
        return from_cpuid;
    const char *at = strstr(machine_cpu_name(machine), "@ ");
    char *unit = NULL;
    const value_t gigahertz = at ? strtold(at + 1, &unit) : 0;
    return unit && text_starts_with_nocase(unit, "GHz") ? gigahertz * NS_PER_SECOND : 0;
}

static struct count_value value_of(const struct resolver *resolver, enum literal literal,
                                   const struct cpuset *online)
{
    struct machine *machine = resolver->machine;
    switch (literal) {
    case LITERAL_SMT_ON:
        return known(machine_has_smt(machine));
    case LITERAL_CORE_WIDE:
        return known(is_core_wide(resolver, online));
    case LITERAL_TARGET_CPU:
        return known(resolver->system_wide);
    case LITERAL_CPUS:
        return known(present_cpus(machine, online));
    case LITERAL_CPUS_ONLINE:
        return known(cpuset_count(online));
    case LITERAL_HAS_PMEM:
        return known(sys_exists(machine->root, "/sys/firmware/acpi/tables/NFIT"));
    case LITERAL_SLOTS:
        return known_unless_zero(slots_per_cycle(machine),
                                 "the core PMU has no caps/slots in sysfs, or it is 0");
    case LITERAL_TSC_FREQUENCY:
        return known_unless_zero(tsc_frequency(machine),
                                 "neither CPUID nor the CPU's name gives the TSC's frequency");
    case LITERAL_CORES:
    case LITERAL_DIES:
    case LITERAL_PACKAGES:
        break;
    }
    return known(count_places(machine, online, literal));
}

bool literal_is_name(const char *name)
{
    for (size_t i = 0; i < LENGTH(literal_names); i++)
        if (text_equal_nocase(name, literal_names[i]))
            return true;
    return false;
}

bool literal_read(const struct resolver *resolver, const struct word *name,
                  struct count_value *literal, struct error *error)
{
    const struct cpuset *online = machine_online(resolver->machine, error);
    if (!online)
        return false;
    struct suggestion suggestion = {.typed = name->text};
    for (enum literal each = 0; each < LENGTH(literal_names); each++) {
        if (text_equal_nocase(name->text, literal_names[each])) {
            *literal = value_of(resolver, each, online);
            return true;
        }
        suggestion_offer(&suggestion, literal_names[each]);
    }
    (void)fail_at(error, name->location, "unknown constant '#%s'", name->text);
    error_hint(error, "ctrstat-events(7) lists them");
    suggestion_hint(&suggestion, error);
    return false;
}
