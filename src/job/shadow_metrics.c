#include "job/shadow_metrics.h"

#include <fnmatch.h>

static const char elapsed[] = "elapsed time";
static const char own_time[] = "time on a CPU";

static const struct rule {
    const char *numerator, *denominator;
    const char *name, *unit;
    double factor;
    bool is_over_both;
} rules[] = {
    {"task-clock", elapsed, "cpus_utilized", "CPUs", 1, false},
    {"cpu-clock", elapsed, "cpus_utilized", "CPUs", 1, false},
    {"cycles", own_time, "frequency", "GHz", 1, false},
    {"instructions", "cycles", "ipc", "insn/cycle", 1, false},
    {"stalled-cycles-frontend", "cycles", "frontend_stall_rate", "% of cycles", 100, false},
    {"stalled-cycles-backend", "cycles", "backend_stall_rate", "% of cycles", 100, false},
    {"branch-misses", "branches", "branch_miss_rate", "% of branches", 100, false},
    {"cache-misses", "cache-references", "cache_miss_rate", "% of references", 100, false},
    {"L1-dcache-load-misses", "L1-dcache-loads", "l1d_load_miss_rate", "% of loads", 100, false},
    {"L1-icache-load-misses", "L1-icache-loads", "l1i_load_miss_rate", "% of loads", 100, false},
    {"LLC-load-misses", "LLC-loads", "llc_load_miss_rate", "% of loads", 100, false},
    {"dTLB-load-misses", "dTLB-loads", "dtlb_load_miss_rate", "% of loads", 100, false},
    {"iTLB-load-misses", "iTLB-loads", "itlb_load_miss_rate", "% of loads", 100, false},
};

/*
 * On these CPUs the kernel's TLB "loads" are not all lookups, but those that missed the first
 * level: for code only the ones that then hit the second, and for Zen's data all of them.
 */
static const struct {
    char cpus[72];
    struct rule rule;
} cpu_rules[] = {
    {"@(@(snb|ivb|hsw|bdw)?(_ep)|skl|skx|clx|icl|icx|amd64_fam1[79a]h*)",
     {"iTLB-load-misses", "iTLB-loads", "itlb_load_miss_rate", "% of L1 TLB misses", 100, true}},
    {"amd64_fam1[79a]h*",
     {"dTLB-load-misses", "dTLB-loads", "dtlb_load_miss_rate", "% of L1 TLB misses", 100, false}},
};

static bool is_cpu(struct catalog *catalog, const char *glob)
{
    if (catalog->machine->is_simulated || !machine_has_core_pmu(catalog->machine))
        return false;
    const char *cpu = catalog_cpu(catalog)->table;
    return cpu && fnmatch(glob, cpu, FNM_EXTMATCH) == 0;
}

static const struct rule *rule_for(struct catalog *catalog, const struct event *event)
{
    if (event->stands_in_for || event->is_metric)
        return NULL;
    for (size_t i = 0; i < LENGTH(cpu_rules); i++)
        if (evsel_means(&event->evsel, cpu_rules[i].rule.numerator) &&
            is_cpu(catalog, cpu_rules[i].cpus))
            return &cpu_rules[i].rule;
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (evsel_means(&event->evsel, rules[i].numerator))
            return &rules[i];
    return NULL;
}

/* An event that was counted under the same conditions, in the same group if there is one. */
static const struct event *partner(const event_list *events, const struct event *event,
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

/* A cgroup's time enabled can be more than its time on a CPU, so only a clock event will do. */
static const struct event *clock_partner(const event_list *events, const struct event *event)
{
    const struct event *clock = partner(events, event, "cpu-clock");
    return clock ? clock : partner(events, event, "task-clock");
}

void shadow_metrics_add(struct catalog *catalog, const event_list *events, const size_t *first_rows,
                        struct aggregation *aggregation)
{
    const struct row_spec *row_specs = aggregation->row_specs.items;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        const struct rule *rule = rule_for(catalog, event);
        if (!rule)
            continue;
        const bool by_clock = rule->denominator == own_time && first_rows[i] < first_rows[i + 1] &&
                              scope_has(&row_specs[first_rows[i]].row.scope, SCOPE_CGROUP);
        const bool by_time =
            !by_clock && (rule->denominator == elapsed || rule->denominator == own_time);
        const struct event *other = by_time    ? NULL
                                    : by_clock ? clock_partner(events, event)
                                               : partner(events, event, rule->denominator);
        /* Cycles of one mode over the time in all modes would be no frequency. */
        if ((!by_time && !other) ||
            (rule->denominator == own_time && event->evsel.modifiers.domain != DOMAIN_ALL))
            continue;

        for (size_t row = first_rows[i]; row < first_rows[i + 1]; row++) {
            size_t denominator = rule->denominator == elapsed ? RATIO_ELAPSED : RATIO_OWN_TIME;
            if (other) {
                const size_t *range = &first_rows[other - events->items];
                denominator = range[0] + (row - first_rows[i]);
                if (denominator >= range[1] ||
                    scope_compare(&row_specs[row].row.scope, &row_specs[denominator].row.scope) !=
                        0)
                    continue;
            }
            APPEND(catalog->machine->arena, aggregation->ratios,
                   (struct shadow_spec){rule->name, rule->unit, rule->factor, row, denominator,
                                        rule->is_over_both});
        }
    }
}
