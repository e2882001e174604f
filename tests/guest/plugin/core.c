/* The core's counters: what each gains as instructions run, and when it interrupts. */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "planted.h"

/* The bits of an event select register. */
enum {
    SELECT_USER = 1 << 16,
    SELECT_KERNEL = 1 << 17,
    SELECT_INTERRUPT = 1 << 20,
    SELECT_ANY_THREAD = 1 << 21,
    SELECT_ENABLE = 1 << 22,
};

/* Event, unit mask, edge, any thread, invert, counter mask, and AMD's high bits of the event. */
static const uint64_t select_code = 0xfffa4ffff;

/* Each fixed counter has four bits in the fixed control register. */
enum { FIXED_KERNEL = 1, FIXED_USER = 2, FIXED_INTERRUPT = 8, FIXED_CONTROL_BITS = 4 };

enum { FIRST_FIXED_STATUS_BIT = 32 };

struct mode {
    bool counts[RINGS];
    bool interrupts;
};

/* The counter's bit in the global control and status registers. */
static uint64_t global_bit(unsigned counter)
{
    return BIT(counter < MOST_GENERAL ? counter : FIRST_FIXED_STATUS_BIT + counter - MOST_GENERAL);
}

static struct mode mode_of(const struct core_pmu *pmu, unsigned counter)
{
    if (!(pmu->global_control & global_bit(counter)))
        return (struct mode){0};
    if (counter >= MOST_GENERAL) {
        const uint64_t bits = pmu->fixed_control >> FIXED_CONTROL_BITS * (counter - MOST_GENERAL);
        return (struct mode){{bits & FIXED_USER, bits & FIXED_KERNEL}, bits & FIXED_INTERRUPT};
    }
    const uint64_t select = pmu->select[counter] & SELECT_ENABLE ? pmu->select[counter] : 0;
    return (struct mode){{select & SELECT_USER, select & SELECT_KERNEL}, select & SELECT_INTERRUPT};
}

static uint64_t intel_rate(const struct cpu *cpu, uint64_t code)
{
    switch (code) {
    case 0xc0:
    case 0xc0 | SELECT_ANY_THREAD:
        return PLANTED_INSTRUCTIONS;
    case 0x3c:
    case 0x3c | SELECT_ANY_THREAD:
        return PLANTED_CYCLES;
    case 0x13c:
        return PLANTED_REFERENCE_CYCLES;
    case 0x1a4:
        return cpu->model->version >= 5 ? PLANTED_SLOTS : code;
    case 0x1b7:
    case 0x12a:
        return cpu->pmu.offcore_response[0] % PLANTED_EXTRA_MODULUS;
    case 0x1bb:
    case 0x2b7:
    case 0x12b:
        return cpu->pmu.offcore_response[1] % PLANTED_EXTRA_MODULUS;
    case 0x1cd:
        return cpu->pmu.load_latency % PLANTED_EXTRA_MODULUS;
    case 0x1c6:
        return cpu->pmu.front_end % PLANTED_EXTRA_MODULUS;
    default:
        return code;
    }
}

static uint64_t amd_rate(uint64_t code)
{
    switch (code) {
    case 0xc0:
        return PLANTED_INSTRUCTIONS;
    case 0x76:
        return PLANTED_CYCLES;
    default:
        return code;
    }
}

/* What the counter gains for each PLANTED_INSTRUCTIONS. */
static uint64_t rate_of(const struct cpu *cpu, unsigned counter)
{
    static const uint64_t fixed_rates[MOST_FIXED] = {PLANTED_INSTRUCTIONS, PLANTED_CYCLES,
                                                     PLANTED_REFERENCE_CYCLES, PLANTED_SLOTS};
    if (counter >= MOST_GENERAL)
        return fixed_rates[counter - MOST_GENERAL];
    const uint64_t code = cpu->pmu.select[counter] & select_code;
    return model_is_amd(cpu->model) ? amd_rate(code) : intel_rate(cpu, code);
}

/*
 * The fraction of an event that is left over when a gain is rounded down. The kernel moves an event
 * between counters and CPUs, so the fraction is kept by rate, and a lone task's total is exact.
 */
struct remainder {
    uint64_t rate;
    uint64_t ring;
    uint64_t copy; /* tells apart counters that have the same rate at the same time */
    uint64_t fraction;
};

static int compare_remainders(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct remainder, fraction));
}

static struct remainder *find_remainder(const struct remainder *key)
{
    static void *tree;
    struct remainder **found = tfind(key, &tree, compare_remainders);
    if (found)
        return *found;
    struct remainder *added = malloc(sizeof *added);
    if (!added || !tsearch(memcpy(added, key, sizeof *key), &tree, compare_remainders))
        qemu_give_up("is out of memory");
    return added;
}

static uint64_t gain_of(uint64_t instructions, const struct remainder *key)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (key->rate % PLANTED_INSTRUCTIONS == 0)
        return instructions * (key->rate / PLANTED_INSTRUCTIONS);
    pthread_mutex_lock(&lock);
    struct remainder *remainder = find_remainder(key);
    const unsigned __int128 gain =
        (unsigned __int128)instructions * key->rate + remainder->fraction;
    remainder->fraction = (uint64_t)(gain % PLANTED_INSTRUCTIONS);
    pthread_mutex_unlock(&lock);
    return (uint64_t)(gain / PLANTED_INSTRUCTIONS);
}

static void count_ring(struct cpu *cpu, enum ring ring)
{
    uint64_t rates[COUNTERS] = {0};
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        if (!mode_of(&cpu->pmu, counter).counts[ring])
            continue;
        rates[counter] = rate_of(cpu, counter);
        struct remainder key = {.rate = rates[counter], .ring = ring};
        for (unsigned earlier = 0; earlier < counter; earlier++)
            key.copy += rates[earlier] == key.rate;
        cpu->pmu.value[counter] += gain_of(cpu->instructions[ring], &key);
    }
    cpu->instructions[ring] = 0;
}

void core_update(struct cpu *cpu)
{
    for (enum ring ring = RING_USER; ring < RINGS; ring++)
        if (cpu->instructions[ring])
            count_ring(cpu, ring);

    bool must_interrupt = false;
    cpu->until_overflow = INT64_MAX;
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        uint64_t *value = &cpu->pmu.value[counter];
        const bool interrupts = mode_of(&cpu->pmu, counter).interrupts;
        if (*value >= BIT(COUNTER_BITS)) {
            *value %= BIT(COUNTER_BITS);
            cpu->pmu.global_status |= global_bit(counter);
            must_interrupt |= interrupts;
        }
        const uint64_t rate = interrupts ? rate_of(cpu, counter) : 0;
        if (!rate)
            continue;
        const int64_t left = (int64_t)((BIT(COUNTER_BITS) - *value) * PLANTED_INSTRUCTIONS / rate);
        if (left < cpu->until_overflow)
            cpu->until_overflow = left;
    }
    if (must_interrupt)
        vcpu_raise_nmi(&cpu->vcpu);
}
