/*
 * Uncore boxes. An event counts 1,000,000 x (socket + 1) + 100,000 x die + 1,000 x box + the low
 * byte of its code. With the `steady` term it counts the nanoseconds that it spent on a counter.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/sched/clock.h>

#include "planted.h"

enum { COUNTERS = 4, MOST_BOXES = 64, MOST_DIES = 16, FIXED_CLOCK = 0xff, LEVEL = 0xfe };

static int cache_boxes = 4;
module_param_named(boxes, cache_boxes, int, 0444);

struct box {
    struct pmu pmu;
    char name[24];
    int number;
    int busy[MOST_DIES];
};

static struct box boxes[MOST_BOXES + 3];
static int box_count;
static struct cpumask owners; /* one CPU of each die */

static ssize_t cpumask_show(struct device *device, struct device_attribute *attribute, char *text)
{
    return cpumap_print_to_pagebuf(true, text, &owners);
}
static DEVICE_ATTR_RO(cpumask);

#define BOX_FOLDERS(...)                                                                \
    {                                                                                   \
        FOLDER(NULL, &dev_attr_cpumask.attr),                                           \
            FOLDER("format", TEXT("event", "config:0-7"), TEXT("umask", "config:8-15"), \
                   TEXT("edge", "config:18"), TEXT("inv", "config:23"),                 \
                   TEXT("thresh", "config:24-31"), TEXT("steady", "config2:0")),        \
            FOLDER("events", __VA_ARGS__), NULL                                         \
    }

static const struct attribute_group *cache_folders[] =
    BOX_FOLDERS(TEXT("clockticks", "event=0x00"));

static const struct attribute_group *memory_folders[] = BOX_FOLDERS(
    TEXT("clockticks", "event=0xff"), TEXT("cas_count_read", "event=0x04,umask=0x03"),
    TEXT("cas_count_read.scale", "6.103515625e-5"), TEXT("cas_count_read.unit", "MiB"),
    TEXT("cas_count_write", "event=0x04,umask=0x0c"),
    TEXT("cas_count_write.scale", "6.103515625e-5"), TEXT("cas_count_write.unit", "MiB"));

static const struct attribute_group *power_folders[] = BOX_FOLDERS(
    TEXT("per_die", "event=0x01"), TEXT("per_package", "event=0x02"),
    TEXT("per_package.per-pkg", "1"), TEXT("level", "event=0xfe"), TEXT("level.snapshot", "1"));

static struct box *box_of(const struct perf_event *event)
{
    return container_of(event->pmu, struct box, pmu);
}

static u64 planted_value(const struct perf_event *event)
{
    return 1000000 * (topology_physical_package_id(event->cpu) + 1) +
           100000 * topology_die_id(event->cpu) + 1000 * box_of(event)->number +
           (u8)event->attr.config;
}

static bool needs_counter(const struct perf_event *event, const struct pmu *pmu)
{
    return event->pmu == pmu && event->attr.config != FIXED_CLOCK;
}

static bool group_fits(struct perf_event *event)
{
    struct perf_event *leader = event->group_leader, *sibling;
    int wanted = needs_counter(event, event->pmu);

    if (leader == event)
        return true;
    wanted += needs_counter(leader, event->pmu);
    for_each_sibling_event (sibling, leader)
        wanted += needs_counter(sibling, event->pmu);
    return wanted <= COUNTERS;
}

static int box_init(struct perf_event *event)
{
    unsigned int owner;

    if (event->attr.type != event->pmu->type)
        return -ENOENT;
    if (event->cpu < 0 || is_sampling_event(event) || !group_fits(event))
        return -EINVAL;
    /* Of the cache boxes, only the first has the fixed clock. */
    if (event->attr.config == FIXED_CLOCK && event->pmu->attr_groups == cache_folders &&
        box_of(event)->number > 0)
        return -EINVAL;
    owner = cpumask_any_and(&owners, topology_die_cpumask(event->cpu));
    if (owner >= nr_cpu_ids)
        return -ENODEV;
    event->cpu = owner;
    event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
    /* A level is there before the start, so whoever subtracts two readings gets 0. */
    if (event->attr.config == LEVEL)
        plant(event, planted_value(event));
    return 0;
}

static void box_read(struct perf_event *event)
{
    const u64 now = local_clock();

    if (event->attr.config2 && !event->hw.state)
        local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void box_start(struct perf_event *event, int flags)
{
    event->hw.state = 0;
    local64_set(&event->hw.prev_count, local_clock());
    if (!event->attr.config2)
        plant(event, planted_value(event));
}

static void box_stop(struct perf_event *event, int flags)
{
    box_read(event);
    event->hw.state = PERF_HES_STOPPED;
}

static int box_add(struct perf_event *event, int flags)
{
    int *busy = &box_of(event)->busy[topology_logical_die_id(event->cpu)];

    if (*busy + needs_counter(event, event->pmu) > COUNTERS)
        return -EAGAIN;
    *busy += needs_counter(event, event->pmu);
    box_start(event, flags);
    return 0;
}

static void box_del(struct perf_event *event, int flags)
{
    box_stop(event, flags);
    box_of(event)->busy[topology_logical_die_id(event->cpu)] -= needs_counter(event, event->pmu);
}

/* A family of one box has no number in its name. */
static int add_family(const char *family, int count, const struct attribute_group **folders)
{
    int number, error = 0;

    for (number = 0; number < count && !error; number++) {
        struct box *box = &boxes[box_count++];

        snprintf(box->name, sizeof box->name, count > 1 ? "%s_%d" : "%s", family, number);
        box->number = number;
        box->pmu = (struct pmu){.module = THIS_MODULE,
                                .task_ctx_nr = perf_invalid_context,
                                .capabilities = PERF_PMU_CAP_NO_EXCLUDE,
                                .attr_groups = folders,
                                .event_init = box_init,
                                .add = box_add,
                                .del = box_del,
                                .start = box_start,
                                .stop = box_stop,
                                .read = box_read};
        error = perf_pmu_register(&box->pmu, box->name, -1);
    }
    return error;
}

static int cpu_arrives(unsigned int cpu)
{
    if (topology_logical_die_id(cpu) >= MOST_DIES)
        return -E2BIG;
    if (!cpumask_intersects(&owners, topology_die_cpumask(cpu)))
        cpumask_set_cpu(cpu, &owners);
    return 0;
}

/* As with Intel's driver, counting goes on while the die has a CPU left. */
static int cpu_leaves(unsigned int cpu)
{
    const unsigned int heir = cpumask_any_but(topology_die_cpumask(cpu), cpu);
    int i;

    if (!cpumask_test_and_clear_cpu(cpu, &owners) || heir >= nr_cpu_ids)
        return 0;
    cpumask_set_cpu(heir, &owners);
    for (i = 0; i < box_count; i++)
        perf_pmu_migrate_context(&boxes[i].pmu, cpu, heir);
    return 0;
}

static int __init planted_init(void)
{
    enum { SKYLAKE_SP = 85, ICE_LAKE_SP = 106, SAPPHIRE_RAPIDS = 143, ALDER_LAKE = 151 };
    const int model = boot_cpu_data.x86_model;
    const bool has_cha = model == SKYLAKE_SP || model == ICE_LAKE_SP || model == SAPPHIRE_RAPIDS;
    int state;

    if (cache_boxes < 0 || cache_boxes > MOST_BOXES)
        return -EINVAL;
    state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "planted:online", cpu_arrives, cpu_leaves);
    if (state < 0)
        return state;
    /* Nothing is undone on a failure: the guest's init gives up, and the guest with it. */
    return add_family(has_cha ? "uncore_cha" : "uncore_cbox", cache_boxes, cache_folders) ||
                   add_family("uncore_imc", 2, memory_folders) ||
                   add_family("uncore_pcu", 1, power_folders) ||
                   (model == ALDER_LAKE && hybrid_register())
               ? -EIO
               : 0;
}
module_init(planted_init);

MODULE_DESCRIPTION("PMUs with planted counts, for ctrstat's tests");
MODULE_LICENSE("Dual MIT/GPL");
