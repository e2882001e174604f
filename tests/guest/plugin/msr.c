/* rdmsr, wrmsr and rdpmc: where Intel and AMD keep the PMU's registers. */
#include "planted.h"
#include "uncore.h"

enum {
    INTEL_COUNTER = 0xc1, /* a write here takes 32 bits, and extends their sign */
    INTEL_SELECT = 0x186,
    INTEL_OFFCORE_RESPONSE = 0x1a6,
    INTEL_FIXED_COUNTER = 0x309,
    INTEL_PERF_METRICS = 0x329,
    INTEL_PERF_CAPABILITIES = 0x345,
    INTEL_FIXED_CONTROL = 0x38d,
    INTEL_GLOBAL_STATUS = 0x38e,
    INTEL_GLOBAL_CONTROL = 0x38f,
    INTEL_GLOBAL_STATUS_RESET = 0x390,
    INTEL_LOAD_LATENCY = 0x3f6,
    INTEL_FRONT_END = 0x3f7,
    INTEL_FULL_WIDTH_COUNTER = 0x4c1,
};

/* The selects and counters alternate. */
#define AMD_SELECT 0xc0010200
#define AMD_GLOBAL_STATUS 0xc0000300
#define AMD_GLOBAL_CONTROL 0xc0000301
#define AMD_GLOBAL_STATUS_CLEAR 0xc0000302

enum { SLOTS_COUNTER = 3 };

static bool has_topdown(const struct cpu *cpu)
{
    return cpu->counters.fixed > SLOTS_COUNTER;
}

static uint64_t *intel_register(struct cpu *cpu, uint32_t msr)
{
    struct core_pmu *pmu = &cpu->pmu;
    if (msr - INTEL_COUNTER < cpu->counters.general)
        return &pmu->value[msr - INTEL_COUNTER];
    if (msr - INTEL_FULL_WIDTH_COUNTER < cpu->counters.general)
        return &pmu->value[msr - INTEL_FULL_WIDTH_COUNTER];
    if (msr - INTEL_FIXED_COUNTER < cpu->counters.fixed)
        return &pmu->value[MOST_GENERAL + msr - INTEL_FIXED_COUNTER];
    if (msr - INTEL_SELECT < cpu->counters.general)
        return &pmu->select[msr - INTEL_SELECT];
    if (msr - INTEL_OFFCORE_RESPONSE < LENGTH(pmu->offcore_response))
        return &pmu->offcore_response[msr - INTEL_OFFCORE_RESPONSE];
    switch (msr) {
    case INTEL_LOAD_LATENCY:
        return &pmu->load_latency;
    case INTEL_FRONT_END:
        return &pmu->front_end;
    case INTEL_FIXED_CONTROL:
        return &pmu->fixed_control;
    case INTEL_GLOBAL_STATUS:
        return &pmu->global_status;
    case INTEL_GLOBAL_CONTROL:
        return &pmu->global_control;
    default:
        return NULL;
    }
}

static uint64_t *amd_register(struct cpu *cpu, uint32_t msr)
{
    struct core_pmu *pmu = &cpu->pmu;
    const uint32_t counter = (msr - AMD_SELECT) / 2;
    if (counter < cpu->counters.general)
        return msr % 2 ? &pmu->value[counter] : &pmu->select[counter];
    switch (msr) {
    case AMD_GLOBAL_STATUS:
        return &pmu->global_status;
    case AMD_GLOBAL_CONTROL:
        return &pmu->global_control;
    default:
        return NULL;
    }
}

static uint64_t *writable_register(struct cpu *cpu, uint32_t msr)
{
    uint64_t *core = model_is_amd(cpu->model) ? amd_register(cpu, msr) : intel_register(cpu, msr);
    return core ? core : uncore_box_msr(cpu, msr);
}

static bool read_intel_constant(const struct cpu *cpu, uint32_t msr, uint64_t *value)
{
    enum { FULL_WIDTH_WRITES = 1 << 13, PERF_METRICS = 1 << 15 };
    switch (msr) {
    case INTEL_PERF_METRICS:
        *value = PLANTED_TOPDOWN;
        return true;
    case INTEL_PERF_CAPABILITIES:
        *value = FULL_WIDTH_WRITES | (has_topdown(cpu) ? PERF_METRICS : 0);
        return true;
    default:
        return uncore_read_sensor(cpu, msr, value);
    }
}

bool run_rdmsr(struct cpu *cpu)
{
    const uint32_t msr = (uint32_t)vcpu_get(&cpu->vcpu, RCX);
    const uint64_t *place = writable_register(cpu, msr);
    uint64_t value = 0;
    if (place) {
        core_update(cpu);
        value = *place;
    } else if (model_is_amd(cpu->model) || !read_intel_constant(cpu, msr, &value)) {
        return false;
    }
    vcpu_set_result(&cpu->vcpu, value);
    return true;
}

bool run_wrmsr(struct cpu *cpu)
{
    const uint32_t msr = (uint32_t)vcpu_get(&cpu->vcpu, RCX);
    const uint32_t low = (uint32_t)vcpu_get(&cpu->vcpu, RAX);
    uint64_t value = vcpu_get(&cpu->vcpu, RDX) << 32 | low;
    if (msr == (model_is_amd(cpu->model) ? AMD_GLOBAL_STATUS_CLEAR : INTEL_GLOBAL_STATUS_RESET)) {
        cpu->pmu.global_status &= ~value;
        return true;
    }
    uint64_t *place = writable_register(cpu, msr);
    if (!place)
        return false;
    if (msr - INTEL_COUNTER < MOST_GENERAL)
        value = (uint64_t)(int64_t)(int32_t)low;
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        if (place == &cpu->pmu.value[counter])
            value %= BIT(COUNTER_BITS);

    /* The first update counts under the old value, and the second finds the next overflow. */
    core_update(cpu);
    *place = value;
    core_update(cpu);
    return true;
}

/* The register that rdpmc reads for an index, or NULL if the CPU has none. */
static const uint64_t *counter_at(const struct cpu *cpu, uint32_t index)
{
    enum { INTEL_METRICS = 1 << 29, INTEL_FIXED = 1 << 30, AMD_FIRST_L3 = 10 };
    static const uint64_t topdown = PLANTED_TOPDOWN;
    if (index < cpu->counters.general)
        return &cpu->pmu.value[index];
    if (index - INTEL_FIXED < cpu->counters.fixed)
        return &cpu->pmu.value[MOST_GENERAL + index - INTEL_FIXED];
    if (index == INTEL_METRICS && has_topdown(cpu))
        return &topdown;
    if (model_is_amd(cpu->model) && cpu->model->uncore && index >= AMD_FIRST_L3)
        return uncore_box_msr(cpu,
                              cpu->model->uncore->cache.first_msr + 2 * (index - AMD_FIRST_L3) + 1);
    return NULL;
}

/* What a real CPU would refuse is left to QEMU, whose rdpmc always faults. */
bool run_rdpmc(struct cpu *cpu)
{
    enum { PRIVILEGE_LEVEL = 3, CR4_USER_RDPMC = 1 << 8 };
    const bool is_allowed =
        !(vcpu_get(&cpu->vcpu, CS) & PRIVILEGE_LEVEL) || vcpu_get(&cpu->vcpu, CR4) & CR4_USER_RDPMC;
    const uint64_t *counter = counter_at(cpu, (uint32_t)vcpu_get(&cpu->vcpu, RCX));
    if (!is_allowed || !counter)
        return false;
    core_update(cpu);
    vcpu_set_result(&cpu->vcpu, *counter);
    return true;
}
