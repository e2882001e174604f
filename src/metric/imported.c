#include "metric/imported.h"

#include <string.h>
#include <sys/param.h>

#include "sys/file.h"

/* The metrics of Arm's system PMUs say which chip's they are by a pattern for its identifier. */
static bool has_identified_pmu(struct machine *machine, const char *pattern)
{
    EACH (pmu, machine_pmus(machine)->all) {
        const char *identifier = pmu_read(machine, pmu, ".", "identifier", "");
        if (identifier && catalog_pattern_matches(pattern, identifier))
            return true;
    }
    return false;
}

static bool is_for_machine(const struct resolver *resolver, const struct catalog_metric *metric)
{
    return resolver_counts_on(resolver, metric->pmu) &&
           (!metric->identifier || has_identified_pmu(resolver->machine, metric->identifier));
}

static catalog_metric_list all_metrics(const struct resolver *resolver)
{
    return resolver->machine->is_simulated ? (catalog_metric_list){0}
                                           : catalog_metrics(resolver->catalog);
}

imported_list imported_metrics(const struct resolver *resolver)
{
    const catalog_metric_list metrics = all_metrics(resolver);
    imported_list list = {0};
    EACH (metric, metrics)
        if (is_for_machine(resolver, metric))
            APPEND(resolver->machine->arena, list, metric);
    return list;
}

static bool suits_core_type(const char *pmu, const char *core_type)
{
    return !pmu || !core_type || strcmp(pmu, core_type) == 0;
}

const struct catalog_metric *imported_named(const struct resolver *resolver, const char *name,
                                            const char *core_type)
{
    const catalog_metric_list metrics = all_metrics(resolver);
    return FIND(metric, metrics,
                text_equal_nocase(metric->name, name) && suits_core_type(metric->pmu, core_type) &&
                    is_for_machine(resolver, metric));
}

const struct catalog_metric *imported_named_by(const struct resolver *resolver,
                                               const struct spec *spec, const char *core_type)
{
    struct spec bare = *spec;
    if (bare.table.text && text_equal_nocase(bare.table.text, IMPORTED_TABLE))
        bare.table.text = NULL;
    return spec_could_be_defined(&bare) ? imported_named(resolver, bare.head.text, core_type)
                                        : NULL;
}

bool imported_is_in_group(const struct catalog_metric *metric, const char *glob)
{
    return FIND(group, metric->groups, fnmatch(glob, *group, FNM_CASEFOLD) == 0) != NULL;
}

int hypervisor_count(const struct machine *machine, const char *name)
{
    enum { MOST_INSTANCES = 256 };
    const char *path = arena_printf(machine->arena, "/sys/devices/hv_24x7/interface/%s", name);
    const long count = sys_read_long(machine->root, path, 1);
    return (int)MAX(1, MIN(count, MOST_INSTANCES));
}

int imported_instances(const struct resolver *resolver, const struct catalog_metric *metric)
{
    if (!strchr(metric->formula, '?'))
        return 0;
    return hypervisor_count(resolver->machine,
                            strstr(metric->formula, "core\\=?") ? "coresperchip" : "sockets");
}

double imported_retirement_latency(struct catalog *catalog, const char *event,
                                   const char *core_type)
{
    const catalog_event_list events = catalog_find(catalog, event);
    EACH (each, events)
        if (suits_core_type(each->pmu, core_type))
            return each->retirement_latency;
    return 0;
}
