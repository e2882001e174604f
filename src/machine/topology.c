#include "machine/topology.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "sys/file.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu/cpu%d/"
#define THREADS "topology/thread_siblings_list"

struct topology {
    bool located[CPU_LIMIT];
    struct cpu_location locations[CPU_LIMIT];
    bool has_cores, core_ids_repeat;
    bool has_nodes;
    int nodes[CPU_LIMIT];
    struct cache *caches[CPU_LIMIT]; /* by level, once read */
};

static struct topology *topology_of(struct machine *machine)
{
    if (!machine->topology)
        machine->topology = NEW(machine->arena, struct topology, 1);
    return machine->topology;
}

static int read_id(const struct machine *machine, int cpu, const char *name, int fallback)
{
    char path[96];
    (void)snprintf(path, sizeof path, CPU_DIRECTORY "topology/%s", cpu, name);
    const long id = sys_read_long(machine->root, path, -1);
    return id < 0 || id > INT32_MAX ? fallback : (int)id;
}

struct cpu_location machine_locate(struct machine *machine, int cpu)
{
    struct topology *topology = topology_of(machine);
    if (!topology)
        return (struct cpu_location){0};
    if (!topology->located[cpu])
        topology->locations[cpu] = (struct cpu_location){
            read_id(machine, cpu, "physical_package_id", 0), read_id(machine, cpu, "die_id", 0),
            read_id(machine, cpu, "core_id", cpu)};
    topology->located[cpu] = true;
    return topology->locations[cpu];
}

/* Returns the lowest CPU in a list that is in the CPU's sysfs directory, or fallback. */
static int first_listed_cpu(const struct machine *machine, int cpu, const char *file, int fallback)
{
    SCOPED_ARENA scratch = {0};
    const struct machine view = {.arena = &scratch, .root = machine->root};
    const struct cpuset *cpus =
        machine_read_cpus(&view, arena_printf(&scratch, CPU_DIRECTORY "%s", cpu, file));
    const int first = cpus ? cpuset_next(cpus, 0) : -1;
    machine->arena->failed |= scratch.failed;
    return first < 0 ? fallback : first;
}

static int compare_locations(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct cpu_location));
}

/* Under a device tree, core_id starts again in each cluster. */
static bool core_ids_repeat(struct machine *machine)
{
    struct error ignored;
    const struct cpuset *online = machine_online(machine, &ignored);
    ARRAY(struct cpu_location) cores = {0};
    if (online)
        EACH_CPU (cpu, online)
            if (first_listed_cpu(machine, cpu, THREADS, -1) == cpu)
                APPEND(machine->arena, cores, machine_locate(machine, cpu));
    SORT(cores, compare_locations);
    for (size_t i = 1; i < cores.count; i++)
        if (compare_locations(&cores.items[i - 1], &cores.items[i]) == 0)
            return true;
    return false;
}

int machine_core(struct machine *machine, int cpu)
{
    struct topology *topology = topology_of(machine);
    if (!topology)
        return 0;
    if (!topology->has_cores)
        topology->core_ids_repeat = core_ids_repeat(machine);
    topology->has_cores = true;
    return topology->core_ids_repeat ? first_listed_cpu(machine, cpu, THREADS, cpu)
                                     : machine_locate(machine, cpu).core;
}

static void read_nodes(const struct machine *machine, struct topology *topology)
{
    static const char directory[] = "/sys/devices/system/node";
    string_list names;
    sys_list(machine->arena, machine->root, directory, &names);
    EACH (name, names) {
        uint64_t node = 0;
        if (!text_starts_with_nocase(*name, "node") || !parse_number(*name + strlen("node"), &node))
            continue;
        const struct cpuset *cpus = machine_read_cpus(
            machine, arena_printf(machine->arena, "%s/%s/cpulist", directory, *name));
        if (cpus)
            EACH_CPU (cpu, cpus)
                topology->nodes[cpu] = (int)node;
    }
}

int machine_node(struct machine *machine, int cpu)
{
    struct topology *topology = topology_of(machine);
    if (!topology)
        return 0;
    if (!topology->has_nodes)
        read_nodes(machine, topology);
    topology->has_nodes = true;
    return topology->nodes[cpu];
}

int machine_cluster(const struct machine *machine, int cpu)
{
    return read_id(machine, cpu, "cluster_id", -1);
}

static void read_caches(const struct machine *machine, int cpu, struct cache *caches)
{
    SCOPED_ARENA scratch = {0};
    for (int index = 0;; index++) {
        const char *directory = arena_printf(&scratch, CPU_DIRECTORY "cache/index%d", cpu, index);
        const long level =
            sys_read_long(machine->root, arena_printf(&scratch, "%s/level", directory), 0);
        if (level < 1)
            break;
        const char *type =
            sys_read(&scratch, machine->root, arena_printf(&scratch, "%s/type", directory));
        if (level > CACHE_LEVELS || (type && text_equal_nocase(type, "Instruction")))
            continue;
        const char *sharers = arena_printf(&scratch, "cache/index%d/shared_cpu_list", index);
        caches[level] = (struct cache){(int)level, first_listed_cpu(machine, cpu, sharers, cpu)};
        if (level > caches[LAST_CACHE].level)
            caches[LAST_CACHE] = caches[level];
    }
    machine->arena->failed |= scratch.failed;
}

struct cache machine_cache(struct machine *machine, int cpu, int level)
{
    struct topology *topology = topology_of(machine);
    if (!topology)
        return (struct cache){0};
    if (!topology->caches[cpu]) {
        topology->caches[cpu] = NEW(machine->arena, struct cache, CACHE_LEVELS + 1);
        if (!topology->caches[cpu])
            return (struct cache){0};
        read_caches(machine, cpu, topology->caches[cpu]);
    }
    return topology->caches[cpu][level];
}
