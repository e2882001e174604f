#include "event/generic.h"

#include "event/event.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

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
    {"max_rss", {0}, GENERIC_TOOL, TOOL_MAX_RSS},

    CACHE("L1-dcache", L1D, "L1-dcache-misses"),
    CACHE("L1-icache", L1I, "L1-icache-misses"),
    CACHE("LLC", LL, "LLC-misses"),
    CACHE("dTLB", DTLB, "dTLB-misses"),
    CACHE("iTLB", ITLB, "iTLB-misses"),
    CACHE("branch", BPU, NULL),
    CACHE("node", NODE, "node-misses"),
};

const size_t generic_event_count = LENGTH(generic_events);

/* Every word of every formula comes here, and most differ from a generic name in their first
 * letter. */
static bool is_same_name(const char *name, const char *known)
{
    return tolower((unsigned char)*name) == tolower((unsigned char)*known) &&
           text_equal_nocase(name, known);
}

const struct generic *generic_named(const char *name)
{
    for (size_t i = 0; i < generic_event_count; i++) {
        if (is_same_name(name, generic_events[i].name))
            return &generic_events[i];
        for (const char *const *alias = generic_events[i].aliases; *alias; alias++)
            if (is_same_name(name, *alias))
                return &generic_events[i];
    }
    return NULL;
}

/* The words for one value of a cache event's field, separated by spaces. */
typedef char cache_words[56];

static const cache_words cache_kinds[] = {
    [PERF_COUNT_HW_CACHE_L1D] = "L1-dcache l1-d l1d L1-data",
    [PERF_COUNT_HW_CACHE_L1I] = "L1-icache l1-i l1i L1-instruction",
    [PERF_COUNT_HW_CACHE_LL] = "LLC L2",
    [PERF_COUNT_HW_CACHE_DTLB] = "dTLB d-tlb Data-TLB",
    [PERF_COUNT_HW_CACHE_ITLB] = "iTLB i-tlb Instruction-TLB",
    [PERF_COUNT_HW_CACHE_BPU] = "branch branches bpu btb bpc",
    [PERF_COUNT_HW_CACHE_NODE] = "node",
};
static const cache_words cache_operations[] = {
    [PERF_COUNT_HW_CACHE_OP_READ] = "load loads read",
    [PERF_COUNT_HW_CACHE_OP_WRITE] = "store stores write",
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = "prefetch prefetches speculative-read speculative-load",
};
static const cache_words cache_results[] = {
    [PERF_COUNT_HW_CACHE_RESULT_ACCESS] = "refs reference ops access",
    [PERF_COUNT_HW_CACHE_RESULT_MISS] = "misses miss",
};

/*
 * Takes one of the words, and the hyphen after it, from the start of the text. Returns the word's
 * index, or -1.
 */
static int take_cache_word(const char **text, const cache_words *values, size_t count,
                           int (*compare)(const char *, const char *, size_t))
{
    for (size_t value = 0; value < count; value++) {
        for (const char *word = values[value]; *word;) {
            const size_t length = strcspn(word, " ");
            const char *end = compare(*text, word, length) == 0 ? *text + length : NULL;
            if (end && (!*end || (*end == '-' && end[1]))) {
                *text = *end ? end + 1 : end;
                return (int)value;
            }
            word = skip_space(word + length);
        }
    }
    return -1;
}

const struct generic *generic_cache_alias(const char *name)
{
    /* A cache's name alone must be in perf's case, since L1D and ITLB are vendors' events. */
    const int cache = take_cache_word(&name, cache_kinds, LENGTH(cache_kinds),
                                      strchr(name, '-') ? strncasecmp : strncmp);
    if (cache < 0)
        return NULL;
    /* The operation and the result come in either order, and default to loads and accesses. */
    int operation = take_cache_word(&name, cache_operations, LENGTH(cache_operations), strncasecmp);
    const int result = take_cache_word(&name, cache_results, LENGTH(cache_results), strncasecmp);
    if (operation < 0)
        operation = take_cache_word(&name, cache_operations, LENGTH(cache_operations), strncasecmp);
    if (*name)
        return NULL;
    return generic_encoded(PERF_TYPE_HW_CACHE,
                           (uint64_t)(cache | MAX(operation, 0) << 8 | MAX(result, 0) << 16));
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
