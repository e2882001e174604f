#include "event/event.h"

#include <linux/perf_event.h>
#include <string.h>

bool encoding_is_core(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE ||
           encoding->type == PERF_TYPE_RAW || (encoding->pmu && encoding->pmu->is_core);
}

bool encoding_is_uncore(const struct encoding *encoding)
{
    return encoding->pmu && encoding->pmu->owners;
}

struct encoding encoding_on_pmu(const struct pmu *pmu)
{
    return (struct encoding){.pmu_name = pmu->name, .pmu = pmu, .type = pmu->type};
}

static const char *core_pmu_name(struct machine *machine)
{
    const struct pmu_list *list = machine_pmus(machine);
    EACH (pmu, list->all)
        if (pmu->is_core)
            return pmu->name;
    return "cpu";
}

struct encoding encoding_of_type(struct machine *machine, uint32_t type, uint64_t config)
{
    struct encoding encoding = {.type = type, .config = {config}};
    if (type == PERF_TYPE_SOFTWARE)
        encoding.pmu_name = "software";
    else if (type == PERF_TYPE_TRACEPOINT)
        encoding.pmu_name = "tracepoint";
    else if (type == PERF_TYPE_BREAKPOINT)
        encoding.pmu_name = "breakpoint";
    else if (type < PERF_TYPE_MAX)
        encoding.pmu_name = core_pmu_name(machine);
    else if ((encoding.pmu = machine_pmu_of_type(machine, type)))
        encoding.pmu_name = encoding.pmu->name;
    else
        encoding.pmu_name = "unknown";
    return encoding;
}

bool term_means(const struct term *term, const char *generic_name)
{
    return term->meaning && strcmp(term->meaning, generic_name) == 0;
}

bool term_is_cpu_time(const struct term *term)
{
    return term_means(term, "task-clock") || term_means(term, "cpu-clock");
}
