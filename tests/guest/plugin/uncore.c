#include "uncore.h"

#include <stdatomic.h>
#include <string.h>

#include "planted.h"

enum {
    MSR_THERM_STATUS = 0x19c,
    MSR_CORE_C6_RESIDENCY = 0x3fd,
    MSR_RAPL_POWER_UNIT = 0x606,
    MSR_PKG_ENERGY_STATUS = 0x611,
    MSR_DRAM_ENERGY_STATUS = 0x619,
};

enum { MOST_DIES = 4, SELECT_CODE = 0xffff, SELECT_ENABLE = 1 << 22, CLOCK_CODE = 0xff };

union box {
    uint8_t bytes[BOX_BYTES];
    uint64_t msrs[BOX_BYTES / sizeof(uint64_t)];
};

/* The guest's kernel leaves each box to one CPU, and a test pulses while the counters stand. */
static struct die {
    union box cache_boxes[MOST_BOXES];
    union box channels[MOST_CHANNELS];
} dies[MOST_DIES];

static atomic_uint pulses;

static struct die *die_at(unsigned die)
{
    if (die >= MOST_DIES)
        qemu_give_up("models at most %d dies", MOST_DIES);
    return &dies[die];
}

uint64_t *uncore_box_msr(const struct cpu *cpu, uint32_t msr)
{
    if (!cpu->model->uncore)
        return NULL;
    const struct cache_boxes *cache = &cpu->model->uncore->cache;
    const uint32_t offset = msr - cache->first_msr;
    if (offset >= cache->count * cache->msrs_per_box)
        return NULL;
    const unsigned box = model_is_amd(cpu->model) ? cpu->index / CPUS_PER_AMD_L3 % MOST_BOXES
                                                  : offset / cache->msrs_per_box;
    return &die_at(cpu->die)->cache_boxes[box].msrs[offset % cache->msrs_per_box];
}

uint8_t *uncore_channel_space(unsigned die, unsigned channel)
{
    return die_at(die)->channels[channel].bytes;
}

bool uncore_read_sensor(const struct cpu *cpu, uint32_t msr, uint64_t *value)
{
    enum { ENERGY_UNIT_BITS = 14, READING_IS_VALID = 31, READING_SHIFT = 16 };
    const uint64_t socket = cpu->die / cpu->dies_per_socket;
    switch (msr) {
    case MSR_RAPL_POWER_UNIT:
        *value = 0xa0003 | ENERGY_UNIT_BITS << 8;
        return true;
    case MSR_PKG_ENERGY_STATUS:
    case MSR_DRAM_ENERGY_STATUS:
        /* The driver ignores a domain that reads 0. */
        *value = (uint32_t)(1 + (pulses * (socket + 1) << ENERGY_UNIT_BITS));
        return true;
    case MSR_CORE_C6_RESIDENCY:
        *value = (uint64_t)pulses * PLANTED_PER_CORE * (cpu->core + 1);
        return true;
    case MSR_THERM_STATUS: {
        /* A margin that has fallen below 0 is shown as a sensor with no valid reading. */
        const int64_t margin = PLANTED_MARGIN + 2 * (int64_t)cpu->index - pulses;
        *value = margin < 0 ? 0 : BIT(READING_IS_VALID) | (uint64_t)margin << READING_SHIFT;
        return true;
    }
    default:
        return false;
    }
}

static uint32_t select_at(const union box *box, unsigned offset)
{
    uint32_t select = 0;
    memcpy(&select, box->bytes + offset, sizeof select);
    return select;
}

static void add_to_counter(union box *box, unsigned offset, uint64_t gain)
{
    uint64_t *counter = &box->msrs[offset / sizeof *counter];
    *counter = (*counter + gain) % BIT(COUNTER_BITS);
}

/* Each enabled counter gains base and its own code. */
static void pulse_box(union box *box, const struct box_layout *layout, uint64_t base)
{
    for (unsigned i = 0; i < layout->counters; i++) {
        const uint32_t select = select_at(box, layout->first_select + i * layout->select_stride);
        if (select & SELECT_ENABLE)
            add_to_counter(box, layout->first_counter + i * layout->counter_stride,
                           base + (select & SELECT_CODE));
    }
    if (layout->clock_select && select_at(box, layout->clock_select) & SELECT_ENABLE)
        add_to_counter(box, layout->clock_counter, base + CLOCK_CODE);
}

/* As on a real Ice Lake-SP, each controller has three boxes and the third never counts. */
static void pulse_channels_in_memory(unsigned die, uint64_t base)
{
    enum { FIRST_BOX = 0x22800, BOX_STRIDE = 0x4000, BOXES = 3, ACTIVE_BOXES = 2 };
    static const struct box_layout layout = {.counters = 4,
                                             .first_select = 0x40,
                                             .select_stride = 4,
                                             .first_counter = 0x8,
                                             .counter_stride = 8,
                                             .clock_select = 0x54,
                                             .clock_counter = 0x38};
    for (uint64_t controller = 0; controller < MEMORY_CONTROLLERS; controller++) {
        for (uint64_t i = 0; i < ACTIVE_BOXES; i++) {
            const uint64_t address = CONTROLLER_MEMORY + (uint64_t)die * CONTROLLER_MEMORY_PER_DIE +
                                     controller * CONTROLLER_MEMORY_STRIDE + FIRST_BOX +
                                     i * BOX_STRIDE;
            union box box;
            guest_memory_read(address, &box, sizeof box);
            pulse_box(&box, &layout, base + PLANTED_PER_BOX * (controller * BOXES + i));
            /* The selects follow the counters, and another CPU may be writing to them. */
            guest_memory_write(address, &box, layout.first_select);
        }
    }
}

static void pulse_die(const struct uncore_model *uncore, unsigned die, uint64_t base)
{
    static const struct box_layout pci_channel = {.counters = 4,
                                                  .first_select = 0xd8,
                                                  .select_stride = 4,
                                                  .first_counter = 0xa0,
                                                  .counter_stride = 8,
                                                  .clock_select = 0xf0,
                                                  .clock_counter = 0xd0};
    for (uint64_t box = 0; box < MOST_BOXES; box++)
        pulse_box(&dies[die].cache_boxes[box], &uncore->cache.layout, base + PLANTED_PER_BOX * box);
    for (size_t i = 0; i < LENGTH(uncore->pci); i++) {
        const uint64_t channel = uncore->pci[i].channel;
        if (uncore->pci[i].role == PCI_MEMORY_CHANNEL)
            pulse_box(&dies[die].channels[channel], &pci_channel, base + PLANTED_PER_BOX * channel);
        if (uncore->pci[i].role == PCI_MEMORY_CONTROLLER)
            pulse_channels_in_memory(die, base);
    }
}

void uncore_pulse(const struct cpu *cpu)
{
    pulses++;
    for (unsigned die = 0; cpu->model->uncore && die < MOST_DIES; die++) {
        const uint64_t socket = die / cpu->dies_per_socket;
        const uint64_t die_in_socket = die % cpu->dies_per_socket;
        pulse_die(cpu->model->uncore, die,
                  PLANTED_PER_SOCKET * (socket + 1) + PLANTED_PER_DIE * die_in_socket);
    }
}
