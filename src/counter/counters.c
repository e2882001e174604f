#include "counter/counters.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "counter/refusal.h"
#include "sys/process.h"

/* A group's read starts with its size, time enabled and time running. */
enum { READ_HEADER = 3 };

struct opener {
    struct counters *counters;
    struct machine *machine;
    const pid_t *tasks;
};

static int open_member(const struct opener *opener, const struct group *group,
                       const struct member *member, struct site site, int leader)
{
    const union perf_attr attr =
        plan_attributes(opener->counters->plan, group, member, site, leader < 0);
    return sys_perf_open(&attr, site.task == NO_TASK ? -1 : opener->tasks[site.task], site.cpu,
                         leader);
}

static bool out_of_descriptors(const struct plan *plan, size_t slot, struct error *error)
{
    const uint64_t limit = sys_descriptor_limit();
    const uint64_t spare = 4; /* for launching */
    const uint64_t needed = limit + (plan->counter_slots - slot) + spare;
    return fail(error, ERROR_SYSTEM,
                "%zu counters need %" PRIu64 " open file descriptors in all, and the limit is "
                "%" PRIu64,
                plan->counter_slots, needed, limit) ||
           with_hint(error, "raise it with 'ulimit -n %" PRIu64 "', or count fewer events", needed);
}

static bool open_site(const struct opener *opener, const struct group *group, size_t site_index,
                      struct error *error)
{
    struct slot *slots = opener->counters->slots;
    const struct site site = group->sites.items[site_index];
    const struct slot *leader = NULL;
    for (size_t i = 0; i < group->members.count; i++) {
        const struct member *member = &group->members.items[i];
        const size_t index = plan_slot(group, site_index, i);
        struct slot *slot = &slots[index];
        slot->fd = open_member(opener, group, member, site, leader ? leader->fd : -1);

        /* If it opens by itself, the fault lies with the group. */
        bool conflict = false;
        if (leader && slot->fd < 0 && slot->fd != -EMFILE) {
            const int alone = open_member(opener, group, member, site, -1);
            conflict = alone >= 0;
            if (conflict && !member->term->modifiers.weak && !group->is_ours) {
                sys_perf_close(alone);
            } else {
                slot->fd = alone;
                leader = conflict ? NULL : leader;
            }
        }
        if (slot->fd == -EMFILE)
            return out_of_descriptors(opener->counters->plan, index, error);
        if (slot->fd >= 0) {
            leader = leader ? leader : slot;
            slot->leader = (size_t)(leader - slots);
            continue;
        }
        slot->cause = -slot->fd;
        const struct slot *above = site_index ? slot - group->members.count : NULL;
        if (conflict)
            slot->verdict = refusal_in_group();
        else if (above && above->cause == slot->cause && slot->cause != ENODEV)
            slot->verdict = above->verdict;
        else
            slot->verdict = refusal_explain(opener->machine, member, site, slot->cause);
    }
    return true;
}

bool counters_open(struct counters *counters, struct machine *machine, const struct plan *plan,
                   const pid_t *tasks, struct error *error)
{
    size_t largest = 0;
    EACH (group, plan->groups)
        largest = group->members.count > largest ? group->members.count : largest;
    struct slot *slots = NEW(machine->arena, struct slot, plan->counter_slots);
    uint64_t *buffer = NEW(machine->arena, uint64_t, READ_HEADER + largest);
    *counters = (struct counters){0};
    if (!slots || !buffer)
        return fail_memory(error);
    *counters = (struct counters){plan, slots, buffer};
    for (size_t i = 0; i < plan->counter_slots; i++)
        slots[i].fd = -1;

    const struct opener opener = {counters, machine, tasks};
    EACH (group, plan->groups) {
        for (size_t site = 0; site < group->sites.count; site++) {
            if (!open_site(&opener, group, site, error)) {
                counters_close(counters);
                return false;
            }
        }
    }
    return true;
}

void counters_close(struct counters *counters)
{
    for (size_t i = 0; counters->plan && i < counters->plan->counter_slots; i++) {
        if (counters->slots[i].fd >= 0)
            sys_perf_close(counters->slots[i].fd);
        counters->slots[i].fd = -1;
    }
}

static bool leads(const struct counters *counters, size_t slot)
{
    return counters->slots[slot].fd >= 0 && counters->slots[slot].leader == slot;
}

static void switch_cpu_counters(const struct counters *counters, int (*action)(int))
{
    EACH (group, counters->plan->groups) {
        if (!group->sites.count || group->sites.items[0].task != NO_TASK)
            continue;
        const size_t end = plan_slot(group, group->sites.count, 0);
        for (size_t slot = group->first_slot; slot < end; slot++) {
            const int result = leads(counters, slot) ? action(counters->slots[slot].fd) : 0;
            if (result < 0)
                counters->slots[slot].verdict =
                    (struct verdict){STATUS_NOT_COUNTED, "the kernel would not start or stop it"};
        }
    }
}

void counters_start(const struct counters *counters)
{
    switch_cpu_counters(counters, sys_perf_enable);
}

void counters_stop(const struct counters *counters)
{
    switch_cpu_counters(counters, sys_perf_disable);
}

/* Reads the leader at first, and deals its values out to the slots up to end that follow it. */
static void read_group(const struct counters *counters, size_t first, size_t end, size_t members,
                       struct reading *snapshot)
{
    const uint64_t *words = counters->buffer;
    const ssize_t length =
        sys_perf_read(counters->slots[first].fd, counters->buffer, READ_HEADER + members);
    /* Alone, a counter reads as value, enabled, running. */
    size_t next = members > 1 ? READ_HEADER : 0;
    for (size_t slot = first; slot < end; slot++) {
        if (counters->slots[slot].fd < 0 || counters->slots[slot].leader != first)
            continue;
        if (length >= READ_HEADER && next < (size_t)length)
            snapshot[slot] =
                (struct reading){words[next++], words[1], words[2], counters->slots[first].verdict};
        else
            snapshot[slot] = (struct reading){.verdict = refusal_to_read(length)};
    }
}

void counters_read(const struct counters *counters, struct reading *snapshot)
{
    EACH (group, counters->plan->groups) {
        for (size_t site = 0; site < group->sites.count; site++) {
            const size_t end = plan_slot(group, site + 1, 0);
            for (size_t slot = plan_slot(group, site, 0); slot < end; slot++) {
                if (leads(counters, slot))
                    read_group(counters, slot, end, group->members.count, snapshot);
                else if (counters->slots[slot].fd < 0)
                    snapshot[slot] = (struct reading){.verdict = counters->slots[slot].verdict};
            }
        }
    }
}
