/* The CPUs that the plugin has a PMU for. To add one, add a row in models.c. */
#pragma once

#include "qemu.h"

enum { MOST_BOXES = 18, MOST_CHANNELS = 12, BOX_BYTES = 256 };

struct counter_counts {
    unsigned general, fixed;
};

/* Where a box's registers are, in bytes from its start. An MSR takes 8. */
struct box_layout {
    unsigned counters;
    unsigned first_select, select_stride;
    unsigned first_counter, counter_stride;
    unsigned clock_select, clock_counter; /* of the fixed counter; both 0 if there is none */
};

/* The boxes of the last-level cache, which are made of MSRs. */
struct cache_boxes {
    uint32_t first_msr;
    uint32_t msrs_per_box;
    unsigned count;
    struct box_layout layout;
};

enum pci_role {
    PCI_NONE,
    PCI_UBOX,              /* tells which die its bus belongs to */
    PCI_CHA_LIST,          /* has a bit for each CHA */
    PCI_MEMORY_CHANNEL,    /* has that channel's counters */
    PCI_MEMORY_CONTROLLER, /* gives the address of the channels' counters in memory */
};

struct pci_function {
    enum pci_role role;
    uint8_t device, function;
    uint16_t id;
    unsigned channel;
};

enum { MOST_PCI_FUNCTIONS = 6 };

struct uncore_model {
    struct cache_boxes cache;
    struct pci_function pci[MOST_PCI_FUNCTIONS]; /* on each die's bus */
};

struct model {
    unsigned family, first_model, last_model;
    unsigned version; /* of Intel's architectural PMU; for AMD, 2 means PerfMonV2 */
    struct counter_counts counters;
    const struct uncore_model *uncore; /* or NULL */
    /*
     * A hybrid CPU's even CPUs are big cores with these counters. Its odd CPUs are small cores with
     * the counters above, which are also what cpuid tells on both kinds.
     */
    struct counter_counts big_core_counters;
};

/* The model with that signature, which is eax of cpuid leaf 1. QEMU ends if there is none. */
const struct model *model_find(uint32_t signature);

static inline bool model_is_amd(const struct model *model)
{
    return model->family != 6;
}

static inline bool model_is_hybrid(const struct model *model)
{
    return model->big_core_counters.general > 0;
}
