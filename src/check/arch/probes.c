/* The overhead probes that are x86 instructions. */
#include "check/overhead/overhead.h"

#if defined(__x86_64__)

#include <setjmp.h>
#include <signal.h>

#include "check/arch/cpuid.h"

enum { CPUID_LEAVES = 4, FIXED_COUNTER = 1 << 30 };

/* These are macros so that no call comes between the two reads, at any level of optimization. */
#define RDTSC() __asm__ volatile("rdtsc" : : : "eax", "edx")
#define RDPMC(counter) __asm__ volatile("rdpmc" : : "c"(counter) : "eax", "edx")

static void cpuid(const struct probe_buffers *buffers, uint32_t leaf)
{
    BETWEEN_READS(buffers, uint32_t subleaf = 0; __asm__ volatile("cpuid"
                                                                  : "+a"(leaf), "+c"(subleaf)
                                                                  :
                                                                  : "ebx", "edx"));
}

static void rdtsc(const struct probe_buffers *buffers, uint32_t unused)
{
    (void)unused;
    BETWEEN_READS(buffers, RDTSC());
}

static void rdpmc(const struct probe_buffers *buffers, uint32_t counter)
{
    BETWEEN_READS(buffers, RDPMC(counter));
}

static void rdtsc_rdpmc(const struct probe_buffers *buffers, uint32_t counter)
{
    BETWEEN_READS(buffers, RDTSC(); RDPMC(counter));
}

static void rdtsc_rdpmc_twice(const struct probe_buffers *buffers, uint32_t second)
{
    BETWEEN_READS(buffers, RDTSC(); RDPMC(0); RDPMC(second));
}

static sigjmp_buf fault_return;

static void on_fault(int number)
{
    siglongjmp(fault_return, number);
}

/* The kernel, a hypervisor or an emulator may forbid an instruction. Only running it tells. */
static bool faults(const struct overhead_probe *probe)
{
    const struct sigaction catcher = {.sa_handler = on_fault};
    struct sigaction segv;
    struct sigaction ill;
    sigset_t both;
    sigset_t mask;
    sigemptyset(&both);
    sigaddset(&both, SIGSEGV);
    sigaddset(&both, SIGILL);
    sigaction(SIGSEGV, &catcher, &segv);
    sigaction(SIGILL, &catcher, &ill);
    sigprocmask(SIG_UNBLOCK, &both, &mask);
    volatile bool faulted = true;
    if (sigsetjmp(fault_return, true) == 0) {
        probe->run(&(struct probe_buffers){0}, probe->argument);
        faulted = false;
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    sigaction(SIGSEGV, &segv, NULL);
    sigaction(SIGILL, &ill, NULL);
    return faulted;
}

void probes_add_instructions(struct arena *arena, probe_list *probes, const char *no_user_reads)
{
    const size_t first = probes->count;
    const char *no_rdpmc = no_user_reads;
    const struct counter_counts counters = no_rdpmc ? (struct counter_counts){0} : cpuid_counters();
#define ADD(...) APPEND(arena, *probes, (struct overhead_probe){__VA_ARGS__})
    for (unsigned i = 0; i < CPUID_LEAVES; i++)
        ADD(arena_printf(arena, "cpuid-%u", i), arena_printf(arena, "cpuid, leaf %u", i), cpuid,
            .argument = i);
    ADD("rdtsc", "rdtsc", .run = rdtsc);
    for (unsigned i = 0; i < counters.general; i++)
        ADD(arena_printf(arena, "rdpmc-%u", i), arena_printf(arena, "rdpmc, counter %u", i), rdpmc,
            .argument = i);
    for (unsigned i = 0; i < counters.fixed; i++)
        ADD(arena_printf(arena, "rdpmc-fixed-%u", i), arena_printf(arena, "rdpmc, fixed %u", i),
            rdpmc, .argument = FIXED_COUNTER | i);
    if (!counters.general) {
        no_rdpmc = no_rdpmc ? no_rdpmc : "cpuid shows no counters";
        ADD(.name = "rdpmc", .skip_reason = no_rdpmc);
    }
    ADD("rdtsc-rdpmc", "rdtsc, rdpmc", rdtsc_rdpmc, .skip_reason = no_rdpmc);
    ADD("rdtsc-rdpmc-rdpmc", "rdtsc, rdpmc, rdpmc", rdtsc_rdpmc_twice, .argument = 1,
        .skip_reason = no_rdpmc);
#undef ADD
    for (size_t i = first; i < probes->count; i++) {
        struct overhead_probe *probe = &probes->items[i];
        if (!probe->skip_reason && faults(probe))
            probe->skip_reason =
                "the instruction faults: the kernel or the hypervisor forbids it here";
    }
}

#else

void probes_add_instructions(struct arena *arena, probe_list *probes, const char *no_user_reads)
{
    static const char *const names[] = {"cpuid", "rdtsc", "rdpmc", "rdtsc-rdpmc",
                                        "rdtsc-rdpmc-rdpmc"};
    (void)no_user_reads;
    for (size_t i = 0; i < LENGTH(names); i++)
        APPEND(arena, *probes,
               (struct overhead_probe){.name = names[i], .skip_reason = "only x86 has them"});
}

#endif
