#include "plan/pmu_counters.h"

#include <fnmatch.h>
#include <linux/perf_event.h>

#include "base/text.h"
#include "event/generic.h"
#include "sys/arch/counters.h"
#include "vendor/model_pmus.h"
#include "vendor/pmu_rules.h"

enum { USUAL_COUNTERS = 4 };

/* These PMUs read registers or memory that count all the time, so any number of events fit. */
static const char unlimited_pmus[] =
    "@(*free_running*|power|power_core|cstate_*|i915*|xe_*|*_imc|hv_*|nmem*|vpa_*)";

bool pmu_counters_are_limited(const struct encoding *encoding)
{
    if (!encoding_is_uncore(encoding))
        return encoding->type == PERF_TYPE_BREAKPOINT || encoding_is_core(encoding);
    return text_equal_nocase(encoding->pmu_name, "uncore_imc") ||
           fnmatch(unlimited_pmus, encoding->pmu_name, FNM_EXTMATCH) != 0;
}

bool pmu_counters_are_shared(const struct encoding *a, const struct encoding *b)
{
    if (encoding_is_uncore(a) || a->on_one_core_type)
        return a->pmu == b->pmu;
    if (a->type == PERF_TYPE_BREAKPOINT)
        return b->type == PERF_TYPE_BREAKPOINT;
    return encoding_is_core(a) && encoding_is_core(b) && !b->on_one_core_type;
}

static bool is_vendor(struct catalog *catalog, const char *vendor)
{
    return text_equal_nocase(catalog_cpu(catalog)->vendor, vendor);
}

static const struct event_table *table_of(struct catalog *catalog, const struct encoding *encoding)
{
    const bool by_name = encoding_is_uncore(encoding) || encoding->on_one_core_type;
    const table_list tables = catalog_cpu_tables(catalog);
    EACH (table, tables)
        if (by_name ? pmu_is_of_family(encoding->pmu_name, (*table)->family) : (*table)->is_core)
            return *table;
    return NULL;
}

/* Returns the general counters of the PMU's family on this model, or 0 if they are not known. */
static int listed_counters(struct catalog *catalog, const struct encoding *encoding)
{
    SCOPED_ARENA scratch = {0};
    const model_pmu_list pmus = model_pmus(&scratch, catalog_cpu(catalog)->table);
    const struct model_pmu *found =
        FIND(pmu, pmus, pmu_is_of_family(encoding->pmu_name, pmu->name));
    if (pmus.count)
        return found ? found->counters : 0;
    const struct event_table *table = table_of(catalog, encoding);
    return table && table->general_counters < FIRST_FIXED_COUNTER ? table->general_counters : 0;
}

/* The PMU's name in vendor/x86_constraints.h, or "" if it has none. */
static const char *x86_name(struct catalog *catalog, const struct encoding *encoding)
{
    const char *cpu = catalog_cpu(catalog)->table;
    if (encoding_is_uncore(encoding))
        return x86_uncore_name(cpu ? cpu : "", encoding->pmu_name);
    return cpu && encoding_is_core(encoding) ? x86_core_name(cpu, encoding->pmu_name) : "";
}

static struct raw_event raw_event_of(struct catalog *catalog, const struct encoding *encoding)
{
    if (!encoding_is_generic(encoding))
        return (struct raw_event){encoding->config[0], encoding->config[1]};
    if (!is_vendor(catalog, "intel"))
        return (struct raw_event){0};
    return x86_intel_generic(x86_name(catalog, encoding), encoding->type,
                             (uint32_t)encoding->config[0]);
}

/* SMT is on unless the machine says otherwise. */
static bool has_smt(struct catalog *catalog)
{
    return catalog->pmu || machine_has_smt(catalog->machine);
}

static int count_general_counters(struct catalog *catalog, const struct encoding *encoding)
{
    if (encoding->type == PERF_TYPE_BREAKPOINT)
        return is_vendor(catalog, "power") ? 1 : USUAL_COUNTERS;
    if (is_vendor(catalog, "power"))
        return USUAL_COUNTERS;
    const int known = x86_general_counters(x86_name(catalog, encoding), has_smt(catalog));

    /* Firmware or a hypervisor can change the number of counters, so CPUID is the best source. */
    static int from_cpuid = -1;
    const bool is_this_machine = !catalog->pmu && !*catalog->machine->root;
    if (is_this_machine && encoding_is_core(encoding) && !(known && encoding->on_one_core_type)) {
        if (from_cpuid < 0)
            from_cpuid = (int)sys_intel_counters().general;
        if (from_cpuid > 0 && from_cpuid < FIRST_FIXED_COUNTER)
            return from_cpuid;
    }
    if (known)
        return known;
    const int listed = listed_counters(catalog, encoding);
    if (listed > 0)
        return listed;
    const bool has_six = is_vendor(catalog, "amd") || is_vendor(catalog, "arm");
    return has_six && encoding_is_core(encoding) ? 6 : USUAL_COUNTERS;
}

uint32_t pmu_counters_general(struct catalog *catalog, const struct encoding *encoding)
{
    /* Planning a deep top-down tree asks this about one PMU ten thousand times in a row. */
    struct counted_pmu *last = &catalog->last_counted;
    if (!last->general_counters || last->name != encoding->pmu_name || last->type != encoding->type)
        *last = (struct counted_pmu){encoding->pmu_name, encoding->type,
                                     count_general_counters(catalog, encoding)};
    return (1U << last->general_counters) - 1;
}

static uint32_t fixed_counter(struct catalog *catalog, const struct encoding *encoding)
{
    enum { UNCORE_CLOCK = 0xff, ARM_CYCLES = 0x11 };
    const uint32_t first = 1U << FIRST_FIXED_COUNTER;
    if (encoding_is_uncore(encoding))
        return encoding->config[0] == UNCORE_CLOCK ? first : 0;
    if (!encoding_is_core(encoding))
        return 0;
    if (is_vendor(catalog, "intel"))
        return x86_fixed_counter(x86_name(catalog, encoding),
                                 raw_event_of(catalog, encoding).config);
    const bool is_arm_cycles =
        encoding->type == PERF_TYPE_HARDWARE
            ? (uint32_t)encoding->config[0] == PERF_COUNT_HW_CPU_CYCLES
            : !encoding_is_generic(encoding) && encoding->config[0] == ARM_CYCLES;
    return is_arm_cycles && is_vendor(catalog, "arm") ? first : 0;
}

static uint32_t power_counters(struct catalog *catalog, const struct encoding *encoding)
{
    const bool has_rules = encoding->type == PERF_TYPE_RAW || encoding->type == PERF_TYPE_HARDWARE;
    const char *cpu = has_rules ? catalog_cpu(catalog)->table : NULL;
    uint32_t counters = 0;
    if (cpu && encoding->type == PERF_TYPE_HARDWARE)
        counters = pmu_rules_generic_counters(cpu, (uint32_t)encoding->config[0]);
    else if (cpu)
        counters = pmu_rules_counters(cpu, encoding->config[0]);
    /* PMC5 and PMC6 take one code each, so "any" always means the first four. */
    return counters ? counters : pmu_counters_general(catalog, encoding);
}

uint32_t pmu_counters_allowed(struct catalog *catalog, const struct encoding *encoding, bool exact)
{
    if (encoding->counters)
        return encoding->counters;
    if (is_vendor(catalog, "power"))
        return power_counters(catalog, encoding);
    const uint64_t config = raw_event_of(catalog, encoding).config;
    const uint32_t only = x86_counters(x86_name(catalog, encoding), config);
    if (only)
        return only;
    if (!exact)
        return UINT32_MAX;
    const uint32_t fixed = fixed_counter(catalog, encoding);
    if (fixed && encoding_is_core(encoding) && is_vendor(catalog, "intel") &&
        x86_needs_fixed_counter(config))
        return fixed;
    return pmu_counters_general(catalog, encoding) | fixed;
}

/* On x86 the watchdog is a pinned event of cycles. POWER's takes no counter, and Arm's seldom. */
uint32_t pmu_counters_of_watchdog(struct catalog *catalog, const struct encoding *encoding)
{
    const bool has_machine_files = !catalog->pmu || *catalog->machine->root; /* not --pmu alone */
    if (!encoding_is_core(encoding) || !has_machine_files ||
        !machine_has_nmi_watchdog(catalog->machine) ||
        !(is_vendor(catalog, "intel") || is_vendor(catalog, "amd")))
        return 0;
    const struct encoding cycles = {.pmu_name = encoding->pmu_name,
                                    .pmu = encoding->pmu,
                                    .on_one_core_type = encoding->on_one_core_type,
                                    .type = PERF_TYPE_HARDWARE,
                                    .config = {PERF_COUNT_HW_CPU_CYCLES}};
    return pmu_counters_allowed(catalog, &cycles, true);
}

struct demands pmu_counters_demands(struct catalog *catalog, const struct encoding *encoding)
{
    const char *pmu = x86_name(catalog, encoding);
    const struct raw_event event = raw_event_of(catalog, encoding);
    struct demands demands = {.takes_pair = x86_takes_pair(pmu, event.config),
                              .halves_counters =
                                  x86_halves_counters(pmu, event.config) && has_smt(catalog)};
    if (is_vendor(catalog, "intel") && encoding->type != PERF_TYPE_BREAKPOINT)
        demands.register_count = x86_shared_registers(pmu, event, demands.registers);
    return demands;
}

bool pmu_lacks_event(struct catalog *catalog, const struct encoding *encoding)
{
    const struct generic *generic =
        encoding_is_generic(encoding)
            ? generic_encoded(encoding->type, (uint32_t)encoding->config[0])
            : NULL;
    return generic && (is_vendor(catalog, "intel") || is_vendor(catalog, "amd")) &&
           x86_lacks_generic(x86_name(catalog, encoding), generic->name);
}

const char *pmu_counters_describe(struct catalog *catalog, const struct encoding *encoding,
                                  uint32_t counters)
{
    struct arena *arena = catalog->machine->arena;
    if (encoding->type == PERF_TYPE_BREAKPOINT)
        return "a debug register";
    const bool is_power = is_vendor(catalog, "power");
    const uint32_t general = counters & GENERAL_COUNTERS;
    if (!general)
        return "its fixed counter";
    if (!is_power && general == pmu_counters_general(catalog, encoding))
        return arena_printf(arena, "any of %d counters", __builtin_popcount(counters));
    if (!is_power && __builtin_popcount(general) > 2)
        return arena_printf(arena, "one of counters %s",
                            cpuset_text(&(struct cpuset){.words = {general}}, arena));
    string_list names = {0};
    for (int bit = 0; bit < FIRST_FIXED_COUNTER; bit++)
        if (general >> bit & 1)
            APPEND(arena, names,
                   arena_printf(arena, "%s%d", is_power ? "PMC" : "counter ", bit + is_power));
    return list_join(arena, names, " or ");
}
