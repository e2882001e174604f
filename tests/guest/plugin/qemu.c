#include "qemu.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CPU_INTERRUPT_NMI = 0x200 };

/* GLib's GByteArray. */
struct byte_array {
    uint8_t *data;
    unsigned length;
};

static struct {
    struct byte_array *(*g_byte_array_new)(void);
    struct byte_array *(*g_byte_array_set_size)(struct byte_array *, unsigned length);
    void *(*qemu_get_cpu)(int index);
    int (*x86_cpu_gdb_read_register)(void *cpu, struct byte_array *value, int number);
    int (*x86_cpu_gdb_write_register)(void *cpu, void *value, int number);
    void (*cpu_x86_cpuid)(void *environment, uint32_t leaf, uint32_t subleaf, uint32_t *eax,
                          uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
    bool (*cpu_restore_state)(void *cpu, uintptr_t host_pc);
    void (*cpu_loop_exit)(void *cpu);
    void (*async_run_on_cpu)(void *cpu, void (*function)(void *cpu, void *data), void *data);
    void (*cpu_interrupt)(void *cpu, int mask);
    void (*cpu_physical_memory_rw)(uint64_t address, void *bytes, uint64_t size, bool is_write);
} qemu;

const char *qemu_bind_internals(void)
{
#define BIND(name)                                     \
    *(void **)&qemu.name = dlsym(RTLD_DEFAULT, #name); \
    if (!qemu.name)                                    \
    return #name
    BIND(g_byte_array_new);
    BIND(g_byte_array_set_size);
    BIND(qemu_get_cpu);
    BIND(x86_cpu_gdb_read_register);
    BIND(x86_cpu_gdb_write_register);
    BIND(cpu_x86_cpuid);
    BIND(cpu_restore_state);
    BIND(cpu_loop_exit);
    BIND(async_run_on_cpu);
    BIND(cpu_interrupt);
    BIND(cpu_physical_memory_rw);
    return NULL;
}

void qemu_give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("the x86 PMU plugin ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    /* QEMU's exit handlers would wait for the CPU thread that called this function. */
    _exit(EXIT_FAILURE);
}

void guest_memory_read(uint64_t address, void *bytes, size_t size)
{
    qemu.cpu_physical_memory_rw(address, bytes, size, false);
}

void guest_memory_write(uint64_t address, void *bytes, size_t size)
{
    qemu.cpu_physical_memory_rw(address, bytes, size, true);
}

/* CPUX86State lies within the CPU's object and begins with rax, so a marker in rax finds it. */
struct vcpu vcpu_find(unsigned index)
{
    const uint64_t marker = 0x6d61726b;
    struct vcpu vcpu = {.state = qemu.qemu_get_cpu((int)index)};
    const uint64_t rax = vcpu_get(&vcpu, RAX);
    vcpu_set(&vcpu, RAX, marker);
    uint64_t *word = vcpu.state;
    while (*word != marker)
        word++;
    vcpu_set(&vcpu, RAX, rax);
    vcpu.environment = word;
    return vcpu;
}

uint64_t vcpu_get(const struct vcpu *vcpu, enum guest_register name)
{
    static __thread struct byte_array *bytes;
    if (!bytes)
        bytes = qemu.g_byte_array_new();
    qemu.g_byte_array_set_size(bytes, 0);
    const int size = qemu.x86_cpu_gdb_read_register(vcpu->state, bytes, (int)name);
    uint64_t value = 0;
    memcpy(&value, bytes->data, (size_t)size);
    return value;
}

void vcpu_set(const struct vcpu *vcpu, enum guest_register name, uint64_t value)
{
    qemu.x86_cpu_gdb_write_register(vcpu->state, &value, (int)name);
}

void vcpu_set_result(const struct vcpu *vcpu, uint64_t value)
{
    vcpu_set(vcpu, RAX, (uint32_t)value);
    vcpu_set(vcpu, RDX, value >> 32);
}

struct cpuid vcpu_cpuid(const struct vcpu *vcpu, uint32_t leaf, uint32_t subleaf)
{
    struct cpuid answer = {0};
    qemu.cpu_x86_cpuid(vcpu->environment, leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx,
                       &answer.edx);
    return answer;
}

static void interrupt(void *cpu, void *unused)
{
    (void)unused;
    qemu.cpu_interrupt(cpu, CPU_INTERRUPT_NMI);
}

/* cpu_interrupt() needs QEMU's big lock, which queued work holds and a callback does not. */
void vcpu_raise_nmi(const struct vcpu *vcpu)
{
    qemu.async_run_on_cpu(vcpu->state, interrupt, NULL);
}

void vcpu_skip_instruction(const struct vcpu *vcpu, size_t size, void *return_address)
{
    qemu.cpu_restore_state(vcpu->state, (uintptr_t)return_address);
    vcpu_set(vcpu, RIP, vcpu_get(vcpu, RIP) + size);
    qemu.cpu_loop_exit(vcpu->state);
    abort();
}
