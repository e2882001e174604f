/*
 * All that the plugin asks of QEMU. The plugin interface can only watch a guest, so changing one
 * takes some of QEMU's internal functions, which a build with loadable modules exports.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BIT(n) (UINT64_C(1) << (n))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The part of the plugin interface that is used. Debian ships no qemu-plugin.h. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
enum qemu_plugin_cb_flags { QEMU_PLUGIN_CB_NO_REGS = 0, QEMU_PLUGIN_CB_RW_REGS = 2 };
typedef void qemu_plugin_callback(unsigned cpu_index, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block, qemu_plugin_callback *,
                                          enum qemu_plugin_cb_flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *instruction,
                                            qemu_plugin_callback *, enum qemu_plugin_cb_flags,
                                            void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_plugin_insn *instruction);

/* The registers, by the numbers that QEMU gives them for gdb. */
enum guest_register { RAX, RBX, RCX, RDX, RIP = 16, CS = 18, CR4 = 30 };

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* One emulated CPU, as QEMU's own objects. */
struct vcpu {
    void *state;       /* CPUState */
    void *environment; /* CPUX86State */
};

/* Looks up the internal functions. Gives the name of one that this QEMU lacks, or NULL. */
const char *qemu_bind_internals(void);
/* Ends QEMU with a message. */
_Noreturn void qemu_give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
void guest_memory_read(uint64_t address, void *bytes, size_t size);
void guest_memory_write(uint64_t address, void *bytes, size_t size);

/* The functions below may be called only on the thread that runs that CPU. */
struct vcpu vcpu_find(unsigned index);
uint64_t vcpu_get(const struct vcpu *vcpu, enum guest_register name);
void vcpu_set(const struct vcpu *vcpu, enum guest_register name, uint64_t value);
/* Puts a value in edx:eax, as rdmsr and rdpmc do. */
void vcpu_set_result(const struct vcpu *vcpu, uint64_t value);
/* QEMU's own answer to cpuid, without the plugin's changes. */
struct cpuid vcpu_cpuid(const struct vcpu *vcpu, uint32_t leaf, uint32_t subleaf);
void vcpu_raise_nmi(const struct vcpu *vcpu);
/*
 * Goes on after the instruction that is about to run, without running it. return_address is that
 * of the callback, from which QEMU works out the guest's instruction pointer.
 */
_Noreturn void vcpu_skip_instruction(const struct vcpu *vcpu, size_t size, void *return_address);
