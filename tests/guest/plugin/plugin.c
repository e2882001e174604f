/*
 * A QEMU plugin that gives an x86 guest a PMU which Linux's own Intel and AMD drivers accept. It is
 * for tests only: planted.h has the counts that it makes up.
 *
 * This file counts each CPU's instructions, and picks out those that the plugin runs itself.
 */
#include <stdatomic.h>
#include <string.h>

#include "planted.h"
#include "uncore.h"

#define EXPORTED __attribute__((visibility("default")))

/* QEMU 9 refuses version 1 of the interface, and QEMU 8 and older refuse version 2. */
#if defined(QEMU_MAJOR_VERSION) && QEMU_MAJOR_VERSION >= 9
EXPORTED int qemu_plugin_version = 2;
#else
EXPORTED int qemu_plugin_version = 1;
#endif

EXPORTED int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

enum { MOST_BLOCK_INSTRUCTIONS = 512 };

enum operation { CPUID, RDPMC, RDMSR, WRMSR, SYSCALL, IN, OUT };

static const struct opcode {
    enum operation operation;
    size_t size;
    uint8_t bytes[2];
    bool needs_kernel;
    size_t port_bytes;
} opcodes[] = {
    {CPUID, 2, {0x0f, 0xa2}, .needs_kernel = false},
    {RDPMC, 2, {0x0f, 0x33}, .needs_kernel = false},
    {SYSCALL, 2, {0x0f, 0x05}, .needs_kernel = false},
    {RDMSR, 2, {0x0f, 0x32}, .needs_kernel = true},
    {WRMSR, 2, {0x0f, 0x30}, .needs_kernel = true},
    {IN, 1, {0xec}, .needs_kernel = true, .port_bytes = 1},
    {IN, 2, {0x66, 0xed}, .needs_kernel = true, .port_bytes = 2},
    {IN, 1, {0xed}, .needs_kernel = true, .port_bytes = 4},
    {OUT, 1, {0xee}, .needs_kernel = true, .port_bytes = 1},
    {OUT, 2, {0x66, 0xef}, .needs_kernel = true, .port_bytes = 2},
    {OUT, 1, {0xef}, .needs_kernel = true, .port_bytes = 4},
};

/* A straight run of instructions: a translation block, or the end of one. */
struct stretch {
    enum ring ring;
    unsigned instructions;
};

struct intercepted {
    const struct opcode *opcode;
    struct stretch rest; /* of its block, from the instruction itself on */
};

static struct cpu cpus[MOST_CPUS];
static atomic_bool pulses_at_syscalls;

/* The CPU's place comes from its APIC id, of which each level of the topology has some bits. */
static void locate(struct cpu *cpu)
{
    enum { LEAF_TOPOLOGY = 0xb, LEAF_TOPOLOGY_WITH_DIES = 0x1f, THREADS = 0, CORES = 1 };
    const struct cpuid threads = vcpu_cpuid(&cpu->vcpu, LEAF_TOPOLOGY, THREADS);
    const unsigned socket_shift = vcpu_cpuid(&cpu->vcpu, LEAF_TOPOLOGY, CORES).eax;
    unsigned die_shift = socket_shift;
    if (vcpu_cpuid(&cpu->vcpu, 0, 0).eax >= LEAF_TOPOLOGY_WITH_DIES) {
        const struct cpuid cores = vcpu_cpuid(&cpu->vcpu, LEAF_TOPOLOGY_WITH_DIES, CORES);
        if (cores.ebx)
            die_shift = cores.eax;
    }
    const uint32_t apic_id = threads.edx;
    cpu->core = apic_id >> threads.eax;
    cpu->die = apic_id >> die_shift;
    cpu->dies_per_socket = 1U << (socket_shift - die_shift);
}

static void cpu_init(struct cpu *cpu, unsigned index)
{
    cpu->index = index;
    cpu->vcpu = vcpu_find(index);
    locate(cpu);
    const struct model *model = model_find(vcpu_cpuid(&cpu->vcpu, 1, 0).eax);
    cpu->model = model;
    cpu->is_big_core = model_is_hybrid(model) && index % 2 == 0;
    cpu->counters = cpu->is_big_core ? model->big_core_counters : model->counters;
    /* Before PerfMonV2, AMD has no global control register that would turn the counters on. */
    if (model_is_amd(model))
        cpu->pmu.global_control = BIT(model->counters.general) - 1;
}

static void pulse_if_asked(const struct cpu *cpu)
{
    const uint32_t leaf = (uint32_t)vcpu_get(&cpu->vcpu, RAX);
    if (leaf == PULSE_ONCE)
        uncore_pulse(cpu);
    else if (leaf == PULSE_AT_SYSCALLS)
        pulses_at_syscalls = true;
}

/* Returns false to leave the instruction to QEMU. */
static bool run_instruction(struct cpu *cpu, const struct opcode *opcode)
{
    switch (opcode->operation) {
    case CPUID:
        pulse_if_asked(cpu);
        return run_cpuid(cpu);
    case RDPMC:
        return run_rdpmc(cpu);
    case RDMSR:
        return run_rdmsr(cpu);
    case WRMSR:
        return run_wrmsr(cpu);
    case SYSCALL:
        if (pulses_at_syscalls)
            uncore_pulse(cpu);
        return false;
    case IN:
        return run_in(cpu, opcode->port_bytes);
    case OUT:
        return run_out(cpu, opcode->port_bytes);
    }
    return false;
}

static void before_instruction(unsigned index, void *data)
{
    const struct intercepted *instruction = data;
    const struct stretch rest = instruction->rest;
    struct cpu *cpu = &cpus[index];
    if (!cpu->model)
        cpu_init(cpu, index);

    /* The whole block was counted at its start, and a counter must not show what has yet to run. */
    cpu->instructions[rest.ring] -= rest.instructions;
    if (!run_instruction(cpu, instruction->opcode)) {
        cpu->instructions[rest.ring] += rest.instructions;
        return;
    }
    cpu->instructions[rest.ring]++;
    vcpu_skip_instruction(&cpu->vcpu, instruction->opcode->size, __builtin_return_address(0));
}

static void before_block(unsigned index, void *data)
{
    const struct stretch *block = data;
    if (index >= MOST_CPUS)
        qemu_give_up("models at most %d CPUs", MOST_CPUS);
    struct cpu *cpu = &cpus[index];
    if (cpu->until_overflow < 0)
        core_update(cpu);
    cpu->instructions[block->ring] += block->instructions;
    cpu->until_overflow -= block->instructions;
}

static const struct opcode *opcode_of(const struct qemu_plugin_insn *instruction, enum ring ring)
{
    const size_t size = qemu_plugin_insn_size(instruction);
    const uint8_t *bytes = qemu_plugin_insn_haddr(instruction);
    for (const struct opcode *opcode = opcodes; bytes && opcode < opcodes + LENGTH(opcodes);
         opcode++)
        if (opcode->size == size && memcmp(opcode->bytes, bytes, size) == 0 &&
            (ring == RING_KERNEL || !opcode->needs_kernel))
            return opcode;
    return NULL;
}

/* Callbacks get their data from these tables, as nothing tells when a block is thrown away. */
static struct stretch blocks[RINGS][MOST_BLOCK_INSTRUCTIONS + 1];
static struct intercepted intercepts[LENGTH(opcodes)][RINGS][MOST_BLOCK_INSTRUCTIONS + 1];

static void fill_tables(void)
{
    for (enum ring ring = RING_USER; ring < RINGS; ring++) {
        for (unsigned length = 0; length <= MOST_BLOCK_INSTRUCTIONS; length++) {
            blocks[ring][length] = (struct stretch){ring, length};
            for (size_t i = 0; i < LENGTH(opcodes); i++)
                intercepts[i][ring][length] = (struct intercepted){&opcodes[i], {ring, length}};
        }
    }
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *block)
{
    (void)id;
    /* Linux lives in the upper half of the address space. */
    const enum ring ring = qemu_plugin_tb_vaddr(block) & BIT(63) ? RING_KERNEL : RING_USER;

    /* The firmware and the kernel's decompressor need no PMU, and run much faster without one. */
    static atomic_bool has_kernel_started;
    if (ring == RING_KERNEL)
        has_kernel_started = true;
    if (!has_kernel_started)
        return;

    const size_t length = qemu_plugin_tb_n_insns(block);
    qemu_plugin_register_vcpu_tb_exec_cb(block, before_block, QEMU_PLUGIN_CB_NO_REGS,
                                         &blocks[ring][length]);
    for (size_t i = 0; i < length; i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        const struct opcode *opcode = opcode_of(instruction, ring);
        if (opcode)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, before_instruction,
                                                   QEMU_PLUGIN_CB_RW_REGS,
                                                   &intercepts[opcode - opcodes][ring][length - i]);
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    (void)argc;
    (void)argv;
    const char *missing = qemu_bind_internals();
    if (missing)
        qemu_give_up("calls %s(), which this QEMU does not export. It needs a qemu-system-x86_64 "
                     "that was built with loadable modules, such as Debian's",
                     missing);
    fill_tables();
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
