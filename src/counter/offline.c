#include "counter/offline.h"

/*
 * The kernel stops a CPU's counters when it goes offline, and does not start them again. An uncore
 * driver hands its own to another CPU of the die, if there is one, and they miss the time between.
 */
void offline_mark(const struct counters *counters, struct machine *machine, uint64_t span_ns,
                  const struct reading *before, struct reading *snapshot, bool is_last)
{
    /* The counters' clock and ours run at slightly different rates. */
    const uint64_t slack = span_ns / 200 + NS_PER_MS / 2;
    const struct cpuset *online = NULL;
    EACH (group, counters->plan->groups) {
        if (!group->targets.count || group->targets.items[0].task != NO_TASK ||
            (!plan_is_time_sliced(counters->plan) && !counters_are_on(counters, group)))
            continue;
        online = online || !is_last ? online : machine_online_now(machine);
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++) {
            const struct counter_target target =
                group->targets.items[(slot - group->first_slot) / group->members.count];
            const int cpu = target.cpu;
            const uint64_t enabled =
                snapshot[slot].enabled_ns - (before ? before[slot].enabled_ns : 0);
            if (snapshot[slot].status.code >= STATUS_PARTIAL ||
                ((target.cgroup || enabled + slack >= span_ns) &&
                 (!online || cpuset_has(online, cpu))))
                continue;
            counters->slots[slot].status = snapshot[slot].status =
                status_new(STATUS_PARTIAL,
                           arena_printf(machine->arena,
                                        "a lower bound: CPU %d went offline during the run", cpu));
        }
    }
}
