/* Identifies the calling thread in one instruction, and finds where a signal interrupted it. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

static inline const void *this_thread(void)
{
#if defined(__powerpc64__) /* GCC lacks the builtin here. */
    const void *pointer = 0;
    __asm__("mr %0, 13" : "=r"(pointer));
    return pointer;
#else
    return __builtin_thread_pointer();
#endif
}

/* context is a signal handler's third argument. NULL on a CPU that is not listed here. */
static inline const void *context_address(const ucontext_t *context)
{
#if defined(__x86_64__)
    const uintptr_t address = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    const uintptr_t address = context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    const uintptr_t address = context->uc_mcontext.gp_regs[32];
#else
    const uintptr_t address = 0;
    (void)context;
#endif
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}
