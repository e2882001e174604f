/* The overhead probes that are x86 instructions. */
#include "check/overhead/probe.h"

#if defined(__x86_64__)

#include <setjmp.h>
#include <signal.h>

#include "check/arch/cpuid.h"

enum { CPUID_LEAVES = 4, FIXED_COUNTER = 1 << 30 };

static inline __attribute__((always_inline)) void do_cpuid(uint32_t leaf)
{
    uint32_t subleaf = 0;
    __asm__ volatile("cpuid" : "+a"(leaf), "+c"(subleaf) : : "ebx", "edx");
}

static inline __attribute__((always_inline)) void do_rdtsc(uint32_t unused)
{
    (void)unused;
    __asm__ volatile("rdtsc" : : : "eax", "edx");
}

static inline __attribute__((always_inline)) void do_rdpmc(uint32_t counter)
{
    __asm__ volatile("rdpmc" : : "c"(counter) : "eax", "edx");
}

static void cpuid(const struct probe_buffers *buffers, uint32_t leaf)
{
    BETWEEN_READS(buffers, do_cpuid(leaf));
}

static void rdtsc(const struct probe_buffers *buffers, uint32_t unused)
{
    BETWEEN_READS(buffers, do_rdtsc(unused));
}

static void rdpmc(const struct probe_buffers *buffers, uint32_t counter)
{
    BETWEEN_READS(buffers, do_rdpmc(counter));
}

static void rdtsc_rdpmc(const struct probe_buffers *buffers, uint32_t counter)
{
    BETWEEN_READS(buffers, do_rdtsc(0); do_rdpmc(counter));
}

static void rdtsc_rdpmc_twice(const struct probe_buffers *buffers, uint32_t second)
{
    BETWEEN_READS(buffers, do_rdtsc(0); do_rdpmc(0); do_rdpmc(second));
}

static sigjmp_buf fault_return;

static void on_fault(int number)
{
    siglongjmp(fault_return, number);
}

/* The kernel, a hypervisor or an emulator may each forbid it, and only trying tells of them all. */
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

static void add(struct arena *arena, probe_list *probes, struct overhead_probe probe)
{
    if (!probe.skip_reason && faults(&probe))
        probe.skip_reason = "the instruction faults: the kernel or the hypervisor forbids it here";
    APPEND(arena, *probes, probe);
}

static void add_counters(struct arena *arena, probe_list *probes, const char *skip_reason)
{
    const struct cpuid_counters counters =
        skip_reason ? (struct cpuid_counters){0} : cpuid_counters();
    for (unsigned i = 0; i < counters.general; i++)
        add(arena, probes,
            (struct overhead_probe){arena_printf(arena, "rdpmc-%u", i),
                                    arena_printf(arena, "rdpmc, counter %u", i), rdpmc,
                                    .argument = i});
    for (unsigned i = 0; i < counters.fixed; i++)
        add(arena, probes,
            (struct overhead_probe){arena_printf(arena, "rdpmc-fixed-%u", i),
                                    arena_printf(arena, "rdpmc, fixed %u", i), rdpmc,
                                    .argument = FIXED_COUNTER | i});
    if (!counters.general) {
        skip_reason = skip_reason ? skip_reason : "cpuid shows no counters";
        add(arena, probes, (struct overhead_probe){.name = "rdpmc", .skip_reason = skip_reason});
    }
    add(arena, probes,
        (struct overhead_probe){"rdtsc-rdpmc", "rdtsc, rdpmc", rdtsc_rdpmc,
                                .skip_reason = skip_reason});
    add(arena, probes,
        (struct overhead_probe){"rdtsc-rdpmc-rdpmc", "rdtsc, rdpmc, rdpmc", rdtsc_rdpmc_twice,
                                .argument = 1, .skip_reason = skip_reason});
}

void probes_add_instructions(struct arena *arena, probe_list *probes, const char *no_user_reads)
{
    for (unsigned leaf = 0; leaf < CPUID_LEAVES; leaf++)
        add(arena, probes,
            (struct overhead_probe){arena_printf(arena, "cpuid-%u", leaf),
                                    arena_printf(arena, "cpuid, leaf %u", leaf), cpuid,
                                    .argument = leaf});
    add(arena, probes, (struct overhead_probe){"rdtsc", "rdtsc", .run = rdtsc});
    add_counters(arena, probes, no_user_reads);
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
