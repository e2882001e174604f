#include "counter/probe.h"

#include <errno.h>

#include "counter/open.h"
#include "plan/match.h"
#include "plan/pmu_counters.h"
#include "sys/process.h"

/* Opens on this thread where possible, and enabled, as Arm's driver ignores a disabled leader. */
static int open_member(const struct group_member *member, int leader)
{
    union perf_attr attr = member_attributes(member);
    struct open_target target = {.task = 0, .cpu = ANY_CPU, .leader = leader};
    if (encoding_is_uncore(&member->encoding)) {
        target.task = EVERY_TASK;
        target.cpu = cpuset_next(member->encoding.pmu->owners, 0);
    }
    return counter_open(&attr, target);
}

/* A group may be valid and still never run, as when the NMI watchdog holds a counter. */
static bool runs(int leader)
{
    uint64_t before[3] = {0};
    uint64_t after[3] = {0};
    sys_perf_disable(leader);
    sys_perf_read(leader, before, LENGTH(before));
    sys_perf_enable(leader);
    sys_perf_read(leader, after, LENGTH(after));
    return after[2] > before[2] || after[1] == before[1];
}

struct group_probe {
    const struct group_member *members;
    size_t count;
    bool can_run_here; /* the calling thread is on a CPU that has the members' PMU */
    enum fit fit;
};

static void *run_probe(void *argument)
{
    struct group_probe *probe = argument;
    int fds[COUNTER_LIMIT];
    size_t opened = 0;
    probe->fit = FIT_RUNS;
    for (size_t i = 0; i < probe->count && i < LENGTH(fds) && probe->fit == FIT_RUNS; i++) {
        const int fd = open_member(&probe->members[i], opened ? fds[0] : -1);
        if (fd >= 0)
            fds[opened++] = fd;
        else if (opened && (fd == -ENOSPC || probe_open(&probe->members[i]) == 0))
            probe->fit = FIT_REFUSED;
    }
    if (probe->fit == FIT_RUNS && opened > 1 && probe->can_run_here && !runs(fds[0]))
        probe->fit = FIT_OPENS;
    while (opened)
        sys_perf_close(fds[--opened]);
    return NULL;
}

/*
 * On a hybrid CPU a group runs only on its own kind of core. Where no thread can be started there,
 * as when a cpuset has none of that kind, the kernel is only asked to open the group.
 */
enum fit probe_group(const struct group_member *members, size_t count)
{
    const struct encoding *first = &members[0].encoding;
    struct group_probe probe = {.members = members, .count = count, .can_run_here = true};
    if (first->on_one_core_type) {
        if (first->pmu->cpus && sys_call_on_cpus(first->pmu->cpus, run_probe, &probe))
            return probe.fit;
        probe.can_run_here = false;
    }
    run_probe(&probe);
    return probe.fit;
}

int probe_open(const struct group_member *member)
{
    const int fd = open_member(member, -1);
    if (fd >= 0)
        sys_perf_close(fd);
    return fd < 0 ? fd : 0;
}

/* For an event that it lacks, a driver gives ENOENT or EINVAL, by how its table marks the gap. */
static bool is_lacking(struct catalog *catalog, const struct evsel *evsel,
                       const struct encoding *part, bool is_dry_run)
{
    if (is_dry_run)
        return pmu_lacks_event(catalog, part);
    const int result =
        probe_open(&(struct group_member){.evsel = evsel, .encoding = *part, .asked = part});
    return result == -ENOENT || result == -EINVAL;
}

static void drop_lacking(struct catalog *catalog, struct evsel *evsel, bool is_dry_run)
{
    const struct encoding *first = evsel->parts.items;
    if (evsel->parts.count < 2 || !first->on_one_core_type || !encoding_is_generic(first) ||
        evsel_means(evsel, "cycles") || evsel_means(evsel, "instructions"))
        return;
    struct evsel kept = {0};
    EACH (part, evsel->parts)
        if (!is_lacking(catalog, evsel, part, is_dry_run))
            APPEND(catalog->machine->arena, kept.parts, *part);
    if (kept.parts.count)
        evsel->parts = kept.parts;
}

void core_types_drop_lacking(struct catalog *catalog, event_list *events, bool is_dry_run)
{
    EACH (event, *events) {
        drop_lacking(catalog, &event->evsel, is_dry_run);
        EACH (operand, event->operands)
            drop_lacking(catalog, operand, is_dry_run);
    }
}
