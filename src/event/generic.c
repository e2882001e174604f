#include "event/generic.h"

#include "event/event.h"

#include <linux/perf_event.h>

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define CACHE_CODE(cache, op, result)                                 \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | \
     PERF_COUNT_HW_CACHE_RESULT_##result << 16)
// clang-format off
#define CACHE_OP(name, cache, one, many, op, alias)                                           \
    {name "-" many, {name "-" one}, PERF_TYPE_HW_CACHE, CACHE_CODE(cache, op, ACCESS)},       \
    {name "-" one "-misses", {name "-" many "-misses", alias}, PERF_TYPE_HW_CACHE,            \
     CACHE_CODE(cache, op, MISS)}
/* In perf, misses that name no operation are those of loads. */
#define CACHE(name, cache, misses)                           \
    CACHE_OP(name, cache, "load", "loads", READ, misses),    \
    CACHE_OP(name, cache, "store", "stores", WRITE, NULL),   \
    CACHE_OP(name, cache, "prefetch", "prefetches", PREFETCH, NULL)
// clang-format on

const struct generic generic_events[] = {
    {"cycles", {"cpu-cycles", "PAPI_TOT_CYC"}, HARDWARE(CPU_CYCLES)},
    {"instructions", {"PAPI_TOT_INS"}, HARDWARE(INSTRUCTIONS)},
    {"cache-references", {0}, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", {0}, HARDWARE(CACHE_MISSES)},
    {"branches", {"branch-instructions"}, HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", {0}, HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", {0}, HARDWARE(BUS_CYCLES)},
    {"ref-cycles", {"PAPI_REF_CYC"}, HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", {"idle-cycles-frontend"}, HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", {"idle-cycles-backend"}, HARDWARE(STALLED_CYCLES_BACKEND)},

    {"task-clock", {0}, SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", {0}, SOFTWARE(CPU_CLOCK)},
    {"page-faults", {"faults"}, SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", {0}, SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", {0}, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", {"cs"}, SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", {"migrations"}, SOFTWARE(CPU_MIGRATIONS)},
    {"cgroup-switches", {0}, SOFTWARE(CGROUP_SWITCHES)},
    {"alignment-faults", {0}, SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", {0}, SOFTWARE(EMULATION_FAULTS)},
    {"dummy", {0}, SOFTWARE(DUMMY)},
    {"bpf-output", {0}, SOFTWARE(BPF_OUTPUT)},

    {"duration_time", {0}, GENERIC_TOOL, TOOL_ELAPSED},
    {"user_time", {0}, GENERIC_TOOL, TOOL_USER},
    {"system_time", {0}, GENERIC_TOOL, TOOL_SYSTEM},

    CACHE("L1-dcache", L1D, "L1-dcache-misses"),
    CACHE("L1-icache", L1I, "L1-icache-misses"),
    CACHE("LLC", LL, "LLC-misses"),
    CACHE("dTLB", DTLB, "dTLB-misses"),
    CACHE("iTLB", ITLB, "iTLB-misses"),
    CACHE("branch", BPU, NULL),
    CACHE("node", NODE, "node-misses"),
};

const size_t generic_event_count = LENGTH(generic_events);

const struct generic *generic_named(const char *name)
{
    for (size_t i = 0; i < generic_event_count; i++) {
        if (text_equal_nocase(name, generic_events[i].name))
            return &generic_events[i];
        for (const char *const *alias = generic_events[i].aliases; *alias; alias++)
            if (text_equal_nocase(name, *alias))
                return &generic_events[i];
    }
    return NULL;
}

const struct generic *generic_encoded(uint32_t type, uint64_t config)
{
    for (size_t i = 0; i < generic_event_count; i++)
        if (generic_events[i].type == type && generic_events[i].config == config)
            return &generic_events[i];
    return NULL;
}

void generic_suggest(struct suggestion *suggestion)
{
    for (size_t i = 0; i < generic_event_count; i++) {
        suggestion_offer(suggestion, generic_events[i].name);
        for (const char *const *alias = generic_events[i].aliases; *alias; alias++)
            suggestion_offer(suggestion, *alias);
    }
}

bool generic_is_name(const char *word)
{
    return generic_named(word) != NULL;
}
