#include "event/event.h"

#include <linux/perf_event.h>
#include <string.h>

const char *const config_names[CONFIG_WORDS] = {"config", "config1", "config2", "config3"};

bool encoding_is_generic(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE;
}

bool encoding_is_core(const struct encoding *encoding)
{
    return encoding_is_generic(encoding) || encoding->type == PERF_TYPE_RAW ||
           (encoding->pmu && encoding->pmu->is_core);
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

bool term_is_uncore(const struct term *term)
{
    return term->parts.count && encoding_is_uncore(term->parts.items);
}

enum reach term_reach(struct machine *machine, const struct term *term, const struct pmu *pmu)
{
    return term->per_package ? REACH_SOCKET : pmu_reach(machine, pmu);
}

bool term_means(const struct term *term, const char *generic_name)
{
    return term->meaning && strcmp(term->meaning, generic_name) == 0;
}

bool term_is_cpu_time(const struct term *term)
{
    return term_means(term, "task-clock") || term_means(term, "cpu-clock");
}

term_list event_terms(const struct event *event)
{
    /* The list is only read, though its type can't say so. */
    const union {
        const struct term *given;
        struct term *listed;
    } only = {&event->term};
    return event->formula.count ? event->operands : (term_list){only.listed, 1, 1};
}

term_list event_counted_terms(const struct event *event)
{
    return status_has_value(event->term.verdict.status) ? event_terms(event) : (term_list){0};
}

static bool encodings_equal(const struct encoding *a, const struct encoding *b)
{
    return a->type == b->type && a->watch_access == b->watch_access &&
           memcmp(a->config, b->config, sizeof a->config) == 0;
}

bool terms_share_cpus(const struct term *a, const struct term *b)
{
    return a->cpus && b->cpus ? memcmp(a->cpus, b->cpus, sizeof *a->cpus) == 0 : a->cpus == b->cpus;
}

bool terms_equal(const struct term *a, const struct term *b)
{
    if (a->parts.count != b->parts.count || a->is_tool_clock != b->is_tool_clock ||
        a->clock != b->clock || a->simulated != b->simulated || a->scale != b->scale ||
        a->verdict.reason != b->verdict.reason || a->filter != b->filter ||
        !terms_share_cpus(a, b) || !cgroups_are_same(a->cgroup, b->cgroup) ||
        !modifiers_equal(&a->modifiers, &b->modifiers))
        return false;
    for (size_t i = 0; i < a->parts.count; i++)
        if (!encodings_equal(&a->parts.items[i], &b->parts.items[i]))
            return false;
    return true;
}
