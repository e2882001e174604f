/* cpuid: QEMU's own answer, with the PMU added to it. */
#include "cpu.h"

enum {
    LEAF_FEATURES = 0x1,
    LEAF_THERMAL = 0x6,
    LEAF_STRUCTURED_FEATURES = 0x7,
    LEAF_PMU = 0xa,
    LEAF_CORE_TYPE = 0x1a,
};

#define LEAF_HIGHEST_EXTENDED 0x80000000
#define LEAF_EXTENDED_FEATURES 0x80000001
#define LEAF_AMD_CACHES 0x8000001d
#define LEAF_AMD_PMU 0x80000022

static struct cpuid intel_pmu_leaf(const struct model *model)
{
    enum { ANY_THREAD_IS_GONE = 1 << 15 };
    const struct counter_counts counters = model->counters;
    const uint32_t architectural_events = counters.fixed == MOST_FIXED ? 8 : 7;
    struct cpuid answer = {.eax = model->version | counters.general << 8 | COUNTER_BITS << 16 |
                                  architectural_events << 24,
                           .edx = counters.fixed | COUNTER_BITS << 5};
    if (model->version >= 5) {
        answer.ecx = (uint32_t)BIT(counters.fixed) - 1;
        answer.edx |= ANY_THREAD_IS_GONE;
    }
    return answer;
}

static void add_intel_pmu(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf,
                          struct cpuid *answer)
{
    enum { HAS_PERF_CAPABILITIES = 1 << 15, HAS_THERMAL_SENSOR = 1, IS_HYBRID = 1 << 15 };
    enum { SMALL_CORE = 0x20000001, BIG_CORE = 0x40000001 };
    const bool is_hybrid = model_is_hybrid(cpu->model);
    if (leaf == LEAF_FEATURES)
        answer->ecx |= HAS_PERF_CAPABILITIES;
    else if (leaf == LEAF_THERMAL)
        answer->eax |= HAS_THERMAL_SENSOR;
    else if (leaf == LEAF_PMU)
        *answer = intel_pmu_leaf(cpu->model);
    else if (leaf == LEAF_STRUCTURED_FEATURES && subleaf == 0 && is_hybrid)
        answer->edx |= IS_HYBRID;
    else if (leaf == LEAF_CORE_TYPE && is_hybrid)
        answer->eax = cpu->is_big_core ? BIG_CORE : SMALL_CORE;
}

static void add_amd_pmu(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf,
                        struct cpuid *answer)
{
    enum { HAS_TOPOLOGY_LEAVES = 1 << 22, HAS_CORE_PMU = 1 << 23, HAS_L3_PMU = 1 << 28 };
    enum { L3_SUBLEAF = 3, SHARERS_SHIFT = 14, SHARERS = 0xfff << SHARERS_SHIFT, PERFMON_V2 = 1 };
    const bool has_perfmon_v2 = cpu->model->version == 2;
    if (leaf == LEAF_EXTENDED_FEATURES)
        answer->ecx |= HAS_TOPOLOGY_LEAVES | HAS_CORE_PMU | HAS_L3_PMU;
    else if (leaf == LEAF_AMD_CACHES && subleaf == L3_SUBLEAF)
        answer->eax = (answer->eax & ~(uint32_t)SHARERS) | (CPUS_PER_AMD_L3 - 1) << SHARERS_SHIFT;
    else if (leaf == LEAF_HIGHEST_EXTENDED && has_perfmon_v2 && answer->eax < LEAF_AMD_PMU)
        answer->eax = LEAF_AMD_PMU;
    else if (leaf == LEAF_AMD_PMU && has_perfmon_v2)
        *answer = (struct cpuid){.eax = PERFMON_V2, .ebx = cpu->counters.general};
}

bool run_cpuid(struct cpu *cpu)
{
    const uint32_t leaf = (uint32_t)vcpu_get(&cpu->vcpu, RAX);
    const uint32_t subleaf = (uint32_t)vcpu_get(&cpu->vcpu, RCX);
    struct cpuid answer = vcpu_cpuid(&cpu->vcpu, leaf, subleaf);
    if (model_is_amd(cpu->model))
        add_amd_pmu(cpu, leaf, subleaf, &answer);
    else
        add_intel_pmu(cpu, leaf, subleaf, &answer);
    vcpu_set(&cpu->vcpu, RAX, answer.eax);
    vcpu_set(&cpu->vcpu, RBX, answer.ebx);
    vcpu_set(&cpu->vcpu, RCX, answer.ecx);
    vcpu_set(&cpu->vcpu, RDX, answer.edx);
    return true;
}
