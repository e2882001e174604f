/* The addresses and ids are those that Linux's drivers in arch/x86/events look for. */
#include "models.h"

#define MSR_LAYOUT(count, select, counter, stride)                                        \
    {                                                                                     \
        .counters = (count), .first_select = 8 * (select), .select_stride = 8 * (stride), \
        .first_counter = 8 * (counter), .counter_stride = 8 * (stride)                    \
    }

static const struct uncore_model ivy_bridge = {.cache = {0x700, 0x10, 4, MSR_LAYOUT(2, 0, 6, 1)}};

static const struct uncore_model sandy_bridge_ep = {
    .cache = {0xd04, 0x20, 8, MSR_LAYOUT(4, 0xc, 0x12, 1)}};

static const struct uncore_model haswell_ep = {
    .cache = {0xe00, 0x10, 18, MSR_LAYOUT(4, 1, 8, 1)},
    .pci = {{PCI_UBOX, 16, 5, .id = 0x2f1e},
            {PCI_MEMORY_CHANNEL, 20, 0, .id = 0x2fb4, .channel = 2},
            {PCI_MEMORY_CHANNEL, 20, 1, .id = 0x2fb5, .channel = 3},
            {PCI_MEMORY_CHANNEL, 21, 0, .id = 0x2fb0, .channel = 0},
            {PCI_MEMORY_CHANNEL, 21, 1, .id = 0x2fb1, .channel = 1}}};

static const struct uncore_model skylake_sp = {
    .cache = {0xe00, 0x10, 4, MSR_LAYOUT(4, 1, 8, 1)},
    .pci = {{PCI_UBOX, 8, 0, .id = 0x2014},
            {PCI_CHA_LIST, 30, 3, .id = 0x2083},
            {PCI_MEMORY_CHANNEL, 10, 2, .id = 0x2042, .channel = 0},
            {PCI_MEMORY_CHANNEL, 10, 6, .id = 0x2046, .channel = 1},
            {PCI_MEMORY_CHANNEL, 11, 2, .id = 0x204a, .channel = 2},
            {PCI_MEMORY_CHANNEL, 12, 2, .id = 0x2042, .channel = 3}}};

static const struct uncore_model ice_lake_sp = {.cache = {0xe00, 0xe, 4, MSR_LAYOUT(4, 1, 8, 1)},
                                                .pci = {{PCI_UBOX, 0, 0, .id = 0x3450},
                                                        {PCI_MEMORY_CONTROLLER, 0, 1, .id = 0x3451},
                                                        {PCI_CHA_LIST, 30, 3, .id = 0x345b}}};

/* Each L3 cache has one box, and its CPUs all reach it at the same MSRs. */
static const struct uncore_model zen = {.cache = {0xc0010230, 12, 1, MSR_LAYOUT(6, 0, 1, 2)}};

/*
 * Up to Skylake a core has eight general counters, of which each thread gets four unless the
 * firmware turns SMT off. These models have four whatever the number of threads.
 */
static const struct model models[] = {
    {6, 45, 45, .version = 3, {4, 3}, &sandy_bridge_ep},
    {6, 58, 58, .version = 3, {4, 3}, &ivy_bridge},
    {6, 63, 63, .version = 3, {4, 3}, &haswell_ep},
    {6, 79, 79, .version = 3, {4, 3}}, /* Broadwell-EP */
    {6, 85, 85, .version = 4, {4, 3}, &skylake_sp},
    {6, 106, 106, .version = 5, {8, 4}, &ice_lake_sp},
    {6, 143, 143, .version = 5, {8, 4}},                              /* Sapphire Rapids */
    {6, 151, 151, .version = 5, {6, 3}, .big_core_counters = {8, 4}}, /* Alder Lake */
    {0x17, 0, 255, .version = 1, {6, 0}, &zen},                       /* Zen 1 and 2 */
    {0x19, 0, 15, .version = 1, {6, 0}, &zen},                        /* Zen 3 */
    {0x19, 16, 255, .version = 2, {6, 0}, &zen},                      /* Zen 4 */
    {0x1a, 0, 255, .version = 2, {6, 0}, &zen},                       /* Zen 5 */
};

const struct model *model_find(uint32_t signature)
{
    const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    const unsigned number = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
    for (const struct model *model = models; model < models + LENGTH(models); model++)
        if (model->family == family && model->first_model <= number && number <= model->last_model)
            return model;
    qemu_give_up("has no PMU for family %u, model %u; see tests/guest/plugin/models.c", family,
                 number);
}
