#include "event/event.h"

#include <linux/perf_event.h>
#include <string.h>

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
    const struct pmu *core = FIND(pmu, machine_pmus(machine)->all, pmu->is_core);
    return core ? core->name : "cpu";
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

bool evsel_is_uncore(const struct evsel *evsel)
{
    return evsel->parts.count && encoding_is_uncore(evsel->parts.items);
}

enum reach evsel_reach(struct machine *machine, const struct evsel *evsel, const struct pmu *pmu)
{
    return evsel->per_package ? REACH_SOCKET : pmu_reach(machine, pmu);
}

void evsel_add_note(struct arena *arena, struct evsel *evsel, const char *note)
{
    evsel->note = evsel->note ? arena_printf(arena, "%s; %s", evsel->note, note) : note;
}

bool evsel_means(const struct evsel *evsel, const char *generic_name)
{
    return evsel->meaning && strcmp(evsel->meaning, generic_name) == 0;
}

bool evsel_is_cpu_time(const struct evsel *evsel)
{
    return evsel_means(evsel, "task-clock") || evsel_means(evsel, "cpu-clock");
}

evsel_list event_evsels(const struct event *event)
{
    /* Callers only read the list, but evsel_list has no const form. */
    const union {
        const struct evsel *given;
        struct evsel *listed;
    } only = {&event->evsel};
    return event->formula.count ? event->operands : (evsel_list){only.listed, 1, 1};
}

evsel_list event_counted_evsels(const struct event *event)
{
    return status_has_value(event->evsel.status.code) ? event_evsels(event) : (evsel_list){0};
}

static bool encodings_equal(const struct encoding *a, const struct encoding *b)
{
    return a->type == b->type && a->watch_access == b->watch_access &&
           memcmp(a->config, b->config, sizeof a->config) == 0;
}

bool evsels_share_cpus(const struct evsel *a, const struct evsel *b)
{
    return a->cpus && b->cpus ? memcmp(a->cpus, b->cpus, sizeof *a->cpus) == 0 : a->cpus == b->cpus;
}

bool evsels_equal(const struct evsel *a, const struct evsel *b)
{
    if (a->parts.count != b->parts.count || a->is_tool_clock != b->is_tool_clock ||
        a->clock != b->clock || a->collector_slots != b->collector_slots || a->scale != b->scale ||
        a->status.reason != b->status.reason || a->filter != b->filter ||
        !evsels_share_cpus(a, b) || !cgroups_are_same(a->cgroup, b->cgroup) ||
        !modifiers_equal(&a->modifiers, &b->modifiers))
        return false;
    for (size_t i = 0; i < a->parts.count; i++)
        if (!encodings_equal(&a->parts.items[i], &b->parts.items[i]))
            return false;
    return true;
}
