/*
 * The uncore's PCI functions, behind the configuration ports. Die N has bus N + 1, which the kernel
 * scans only with pci=lastbus among its arguments.
 */
#include <string.h>

#include "uncore.h"

enum { ADDRESS_PORT = 0xcf8, DATA_PORT = 0xcfc, INTEL_VENDOR = 0x8086, UNKNOWN_DEVICE = 0x2fff };

/* Offsets in a function's configuration space. */
enum {
    CONFIG_ID = 0x00,
    CONFIG_CLASS = 0x08,
    CONFIG_HEADER_TYPE = 0x0c,
    HASWELL_NODE_ID = 0x40,
    HASWELL_NODE_MAP = 0x54,
    CHA_LIST = 0x9c,
    FIRST_CHANNEL_REGISTER = 0xa0,
    SKYLAKE_NODE_ID = 0xc0,
    CONTROLLER_BASE = 0xd0,
    SKYLAKE_NODE_MAP = 0xd4,
    FIRST_CONTROLLER_OFFSET = 0xd8,
};

/* What was last written to the address port. The guest's kernel holds a lock around its use. */
static struct {
    unsigned die, device, function, offset;
} selected;

/* The kernel looks for a device's other functions only if its function 0 exists. */
static const struct pci_function *selected_function(const struct cpu *cpu)
{
    static const struct pci_function placeholder = {.id = UNKNOWN_DEVICE};
    const struct uncore_model *uncore = cpu->model->uncore;
    const struct pci_function *found = NULL;
    for (size_t i = 0; uncore && selected.die < MOST_CPUS && i < LENGTH(uncore->pci); i++) {
        const struct pci_function *function = &uncore->pci[i];
        if (function->role == PCI_NONE || function->device != selected.device)
            continue;
        if (function->function == selected.function)
            return function;
        if (selected.function == 0)
            found = &placeholder;
    }
    return found;
}

static uint32_t role_register(const struct cpu *cpu, enum pci_role role, unsigned offset)
{
    enum { EACH_NODE_TO_ITSELF = 076543210, BASE_SHIFT = 23, OFFSET_SHIFT = 12 };
    const unsigned controller = (offset - FIRST_CONTROLLER_OFFSET) / 4;
    if (role == PCI_UBOX && (offset == HASWELL_NODE_ID || offset == SKYLAKE_NODE_ID))
        return selected.die;
    if (role == PCI_UBOX && (offset == HASWELL_NODE_MAP || offset == SKYLAKE_NODE_MAP))
        return EACH_NODE_TO_ITSELF;
    if (role == PCI_CHA_LIST && offset == CHA_LIST)
        return (uint32_t)BIT(cpu->model->uncore->cache.count) - 1;
    if (role == PCI_MEMORY_CONTROLLER && offset == CONTROLLER_BASE)
        return (CONTROLLER_MEMORY + selected.die * CONTROLLER_MEMORY_PER_DIE) >> BASE_SHIFT;
    if (role == PCI_MEMORY_CONTROLLER && controller < MEMORY_CONTROLLERS)
        return controller * CONTROLLER_MEMORY_STRIDE >> OFFSET_SHIFT;
    return 0;
}

static uint32_t read_only_register(const struct cpu *cpu, const struct pci_function *function)
{
    enum { SYSTEM_PERIPHERAL = 0x08800000, MULTI_FUNCTION = 0x00800000 };
    switch (selected.offset) {
    case CONFIG_ID:
        return (uint32_t)function->id << 16 | INTEL_VENDOR;
    case CONFIG_CLASS:
        return SYSTEM_PERIPHERAL;
    case CONFIG_HEADER_TYPE:
        return MULTI_FUNCTION;
    default:
        return role_register(cpu, function->role, selected.offset);
    }
}

/*
 * The bytes behind the data port in dx, or NULL if the access is QEMU's. A read-only register is
 * copied to *scratch, so that a write to it changes nothing.
 */
static uint8_t *data_bytes(const struct cpu *cpu, uint32_t *scratch)
{
    const unsigned byte = (uint16_t)vcpu_get(&cpu->vcpu, RDX) - (unsigned)DATA_PORT;
    const struct pci_function *function = byte < sizeof *scratch ? selected_function(cpu) : NULL;
    if (!function)
        return NULL;
    if (function->role == PCI_MEMORY_CHANNEL && selected.offset >= FIRST_CHANNEL_REGISTER)
        return uncore_channel_space(selected.die, function->channel) + selected.offset + byte;
    *scratch = read_only_register(cpu, function);
    return (uint8_t *)scratch + byte;
}

bool run_in(struct cpu *cpu, size_t bytes)
{
    uint32_t scratch = 0;
    const uint8_t *data = data_bytes(cpu, &scratch);
    if (!data)
        return false;
    /* Only a 32-bit result clears the rest of rax. */
    uint64_t rax = bytes == sizeof(uint32_t) ? 0 : vcpu_get(&cpu->vcpu, RAX);
    memcpy(&rax, data, bytes);
    vcpu_set(&cpu->vcpu, RAX, rax);
    return true;
}

bool run_out(struct cpu *cpu, size_t bytes)
{
    const uint32_t eax = (uint32_t)vcpu_get(&cpu->vcpu, RAX);
    if ((uint16_t)vcpu_get(&cpu->vcpu, RDX) == ADDRESS_PORT && bytes == sizeof eax) {
        selected.die = (eax >> 16 & 0xff) - 1;
        selected.device = eax >> 11 & 0x1f;
        selected.function = eax >> 8 & 0x7;
        selected.offset = eax & 0xfc;
        return false; /* QEMU needs the address too, for its own devices. */
    }
    uint32_t scratch = 0;
    uint8_t *data = data_bytes(cpu, &scratch);
    if (data)
        memcpy(data, &eax, bytes);
    return data != NULL;
}
