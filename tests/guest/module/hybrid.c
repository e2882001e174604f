/*
 * A hybrid CPU's two core PMUs: cpu_core on the first half of the CPUs and cpu_atom on the rest.
 * An event that gets to run counts 7,000,000 on the one or 3,000,000 on the other, plus the low
 * byte of its code.
 */
#include <linux/module.h>

#include "planted.h"

struct core_type {
    struct pmu pmu;
    struct cpumask cpus;
    u64 value;
};

static struct core_type big = {.value = 7000000}, small = {.value = 3000000};

static struct core_type *type_of(struct pmu *pmu)
{
    return container_of(pmu, struct core_type, pmu);
}

static ssize_t cpus_show(struct device *device, struct device_attribute *attribute, char *text)
{
    return cpumap_print_to_pagebuf(true, text, &type_of(dev_get_drvdata(device))->cpus);
}
static DEVICE_ATTR_RO(cpus);

static const struct attribute_group *folders[] = {
    FOLDER(NULL, &dev_attr_cpus.attr),
    FOLDER("format", TEXT("event", "config:0-7"), TEXT("umask", "config:8-15")),
    FOLDER("events", TEXT("cpu-cycles", "event=0x3c"), TEXT("instructions", "event=0xc0")), NULL};

static int core_init(struct perf_event *event)
{
    const struct perf_event *leader = event->group_leader;

    if (event->attr.type != event->pmu->type && event->attr.type != PERF_TYPE_HARDWARE)
        return -ENOENT;
    if (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &type_of(event->pmu)->cpus))
        return -ENOENT;
    if (leader->pmu != event->pmu && leader->pmu->task_ctx_nr != perf_sw_context)
        return -EINVAL;
    return 0;
}

static int core_runs_here(struct perf_event *event)
{
    return cpumask_test_cpu(smp_processor_id(), &type_of(event->pmu)->cpus);
}

static void core_start(struct perf_event *event, int flags)
{
    plant(event, type_of(event->pmu)->value + (u8)event->attr.config);
}

static int core_add(struct perf_event *event, int flags)
{
    core_start(event, flags);
    return 0;
}

static void core_stop(struct perf_event *event, int flags)
{
}

static void core_read(struct perf_event *event)
{
}

static int add_type(struct core_type *type, const char *name, int number)
{
    type->pmu = (struct pmu){.module = THIS_MODULE,
                             .task_ctx_nr = perf_hw_context,
                             .capabilities =
                                 PERF_PMU_CAP_HETEROGENEOUS_CPUS | PERF_PMU_CAP_EXTENDED_HW_TYPE,
                             .attr_groups = folders,
                             .event_init = core_init,
                             .filter_match = core_runs_here,
                             .add = core_add,
                             .del = core_stop,
                             .start = core_start,
                             .stop = core_stop,
                             .read = core_read};
    return perf_pmu_register(&type->pmu, name, number);
}

int hybrid_register(void)
{
    int cpu;

    for_each_online_cpu (cpu)
        cpumask_set_cpu(cpu, 2 * cpu < num_online_cpus() ? &big.cpus : &small.cpus);
    return add_type(&big, "cpu_core", PERF_TYPE_RAW) ?: add_type(&small, "cpu_atom", -1);
}
