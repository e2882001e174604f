#include "list/describe.h"

#include <linux/perf_event.h>
#include <string.h>

static const struct {
    const char *name, *description;
} descriptions[] = {
    {"cycles", "Core clock cycles, at whatever speed the core runs"},
    {"instructions", "Instructions that completed"},
    {"cache-references", "Accesses to one cache level: the last on Intel, L2 on Zen, L1 on POWER9"},
    {"cache-misses", "Misses in the level that cache-references counts"},
    {"branches", "Branch instructions that completed"},
    {"branch-misses", "Branches that were predicted wrongly"},
    {"bus-cycles", "Ticks of the bus or base clock"},
    {"ref-cycles", "Cycles at the nominal speed, whatever the core's real one"},
    {"stalled-cycles-frontend", "Cycles in which fetch and decode delivered no work"},
    {"stalled-cycles-backend", "Cycles in which work waited for data or an execution unit"},
    {"task-clock", "Time that the task spent on a CPU"},
    {"cpu-clock", "Time by the CPU's own timer, with idle time when counting whole CPUs"},
    {"page-faults", "Page faults of every kind"},
    {"minor-faults", "Page faults served from memory"},
    {"major-faults", "Page faults that waited for storage"},
    {"context-switches", "Times that a task left its CPU"},
    {"cpu-migrations", "Times that a task moved to another CPU"},
    {"cgroup-switches", "Context switches from one cgroup to another"},
    {"alignment-faults", "Unaligned accesses that the kernel completed; x86 has none"},
    {"emulation-faults", "Instructions that the kernel emulated"},
    {"dummy", "A placeholder that never counts"},
    {"bpf-output", "A channel for BPF programs' records; it never counts"},
    {"duration_time", "Elapsed time, which ctrstat takes itself"},
    {"user_time", "The command's CPU time in user mode, as the kernel accounts it"},
    {"system_time", "The command's CPU time in kernel mode, as the kernel accounts it"},
};

/* config holds the cache, the operation and the result, in a byte each. */
static const char *describe_cache(struct arena *arena, uint64_t config)
{
    static const char *const caches[PERF_COUNT_HW_CACHE_MAX] = {
        [PERF_COUNT_HW_CACHE_L1D] = "the level 1 data cache",
        [PERF_COUNT_HW_CACHE_L1I] = "the level 1 instruction cache",
        [PERF_COUNT_HW_CACHE_LL] = "the last-level cache",
        [PERF_COUNT_HW_CACHE_DTLB] = "the data TLB",
        [PERF_COUNT_HW_CACHE_ITLB] = "the instruction TLB",
        [PERF_COUNT_HW_CACHE_BPU] = "the branch predictor",
        [PERF_COUNT_HW_CACHE_NODE] = "the local NUMA node's memory",
    };
    static const char *const operations[PERF_COUNT_HW_CACHE_OP_MAX] = {
        [PERF_COUNT_HW_CACHE_OP_READ] = "Reads",
        [PERF_COUNT_HW_CACHE_OP_WRITE] = "Writes",
        [PERF_COUNT_HW_CACHE_OP_PREFETCH] = "Prefetches",
    };
    const bool misses = config >> 16 == PERF_COUNT_HW_CACHE_RESULT_MISS;
    return arena_printf(arena, "%s that %s %s", operations[config >> 8 & 0xff],
                        misses ? "missed" : "went to", caches[config & 0xff]);
}

const char *describe_generic(struct arena *arena, const struct generic *event)
{
    if (event->type == PERF_TYPE_HW_CACHE)
        return describe_cache(arena, event->config);
    for (size_t i = 0; i < LENGTH(descriptions); i++)
        if (strcmp(descriptions[i].name, event->name) == 0)
            return descriptions[i].description;
    return "";
}
