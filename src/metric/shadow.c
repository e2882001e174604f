#include "metric/shadow.h"

#include <string.h>

#include "event/generic.h"
#include "metric/builtin.h"

static const struct {
    char event[24], metric[24];
} shadows[] = {
    {"task-clock", "cpus_utilized"},
    {"cpu-clock", "cpus_utilized"},
    {"cycles", "frequency"},
    {"instructions", "ipc"},
    {"stalled-cycles-frontend", "frontend_stall_rate"},
    {"stalled-cycles-backend", "backend_stall_rate"},
    {"branch-misses", "branch_miss_rate"},
    {"cache-misses", "cache_miss_rate"},
    {"L1-dcache-load-misses", "l1d_load_miss_rate"},
    {"L1-icache-load-misses", "l1i_load_miss_rate"},
    {"LLC-load-misses", "llc_load_miss_rate"},
    {"dTLB-load-misses", "dtlb_load_miss_rate"},
    {"iTLB-load-misses", "itlb_load_miss_rate"},
};

static const char *metric_beside(const struct event *event)
{
    for (size_t i = 0; !event->stands_in_for && !event->is_metric && i < LENGTH(shadows); i++)
        if (evsel_means(&event->evsel, shadows[i].event))
            return shadows[i].metric;
    return NULL;
}

/* Finds a generic event counted under the same conditions, in the same group if possible. */
static const struct event *find_partner(const event_list *events, const struct event *event,
                                        const char *meaning)
{
    const struct event *found = NULL;
    EACH (other, *events) {
        if (other->is_metric || !cgroups_are_same(other->evsel.cgroup, event->evsel.cgroup) ||
            !evsel_means(&other->evsel, meaning) ||
            !evsels_share_cpus(&other->evsel, &event->evsel) ||
            !modifiers_count_alike(&other->evsel.modifiers, &event->evsel.modifiers))
            continue;
        if (other->group == event->group)
            return other;
        found = found ? found : other;
    }
    return found;
}

/* Chooses where the value of one name in the formula comes from. False if it is not counted. */
static bool bind_operand(const event_list *events, const struct event *event, bool is_of_cgroup,
                         struct step *step, struct shadow *shadow)
{
    const struct generic *generic = generic_named(step->name.text);
    if (!generic)
        return false;
    const bool is_cpu_time = strcmp(generic->name, "task-clock") == 0;
    if (evsel_means(&event->evsel, generic->name) ||
        (is_cpu_time && evsel_is_cpu_time(&event->evsel))) {
        step->operand = SHADOW_OWN_COUNT;
        return true;
    }
    if (strcmp(generic->name, "duration_time") == 0) {
        step->operand = SHADOW_ELAPSED_TIME;
        return true;
    }
    /* A count of one privilege level over the CPU time of all levels would be no rate. */
    if (is_cpu_time && event->evsel.modifiers.domain != DOMAIN_ALL)
        return false;
    /* An event's time enabled is its CPU time, except in a cgroup, where it can be longer. */
    if (is_cpu_time && !is_of_cgroup) {
        step->operand = SHADOW_TIME_ENABLED;
        return true;
    }
    const struct event *partner = is_cpu_time ? find_partner(events, event, "cpu-clock") : NULL;
    partner = partner ? partner : find_partner(events, event, generic->name);
    if (!partner || (shadow->partner && shadow->partner != partner))
        return false;
    step->operand = SHADOW_PARTNER;
    shadow->partner = partner;
    return true;
}

static bool bind_formula(struct arena *arena, const struct definition *definition,
                         const event_list *events, const struct event *event, bool is_of_cgroup,
                         struct shadow *shadow)
{
    struct error ignored; /* only memory can fail a built-in formula, and the arena notes that */
    shadow->partner = NULL;
    if (!definition_parse_formula(arena, definition, &shadow->formula, &ignored))
        return false;
    EACH (step, shadow->formula)
        if (step->operation == OP_EVENT && !bind_operand(events, event, is_of_cgroup, step, shadow))
            return false;
    return true;
}

bool shadow_find(struct catalog *catalog, const event_list *events, const struct event *event,
                 bool is_of_cgroup, struct shadow *shadow)
{
    struct machine *machine = catalog->machine;
    struct builtin builtin;
    const char *name = metric_beside(event);
    const bool needs_pmu = event->evsel.parts.count && encoding_is_core(event->evsel.parts.items);
    if (!name || (needs_pmu && !machine_has_core_pmu(machine)) ||
        !builtin_named(machine->arena, name, &builtin))
        return false;
    const definition_list definitions = builtin_generic_metric(machine->arena, name);
    EACH (definition, definitions) {
        /* Identifying the CPU is slow, so it is avoided where every CPU has this formula anyway. */
        const char *common = definitions.items[definitions.count - 1].formula.text;
        if (!bind_formula(machine->arena, definition, events, event, is_of_cgroup, shadow))
            continue;
        const bool is_common = !definition->unit && strcmp(definition->formula.text, common) == 0;
        if (is_common || definition_applies(catalog, definition)) {
            shadow->name = name;
            shadow->unit = definition->unit ? definition->unit : builtin.unit;
            return true;
        }
    }
    return false;
}
