#include "counter/multiplex.h"

#include <string.h>
#include <sys/param.h>

bool rotation_begin(struct rotation *rotation, struct arena *arena, struct counters *counters,
                    struct error *error)
{
    const size_t slots = counters->plan->counter_slots;
    rotation->counters = counters;
    if (!plan_rotates(counters->plan))
        return true;
    if (!rotation->raw && !(rotation->raw = NEW(arena, struct reading, 3 * slots)))
        return fail_memory(error);
    memset(rotation->raw, 0, 3 * slots * sizeof *rotation->raw);
    rotation->seen = rotation->raw + slots;
    rotation->banked = rotation->seen + slots;
    return true;
}

static size_t clock_slot(const struct plan *plan, const struct group *group, size_t slot)
{
    const size_t site = (slot - group->first_slot) / group->members.count;
    return plan_slot(&plan->groups.items[group->clock], site, 0);
}

static void bank_slot(const struct rotation *rotation, size_t slot, size_t clock)
{
    const size_t source = rotation->counters->slots[slot].carrier;
    const struct reading *now = &rotation->raw[source];
    struct reading *banked = &rotation->banked[slot];
    banked->verdict = verdict_weaker(banked->verdict, now->verdict);
    if (!status_has_value(now->verdict.status))
        return;
    const uint64_t ran = now->running_ns - rotation->seen[source].running_ns;
    const uint64_t passed = rotation->raw[clock].enabled_ns - rotation->seen[clock].enabled_ns;
    const uint64_t work = rotation->raw[clock].value - rotation->seen[clock].value;
    banked->value += now->value - rotation->seen[source].value;
    banked->running_ns += ran;
    banked->enabled_ns += passed;
    /* The turn's work, less the moments of changing over. */
    banked->work_seen += ran < passed ? (uint64_t)((long double)work * ran / passed) : work;
}

/* Adds to a set what it has counted between seen and raw. */
static void settle(const struct rotation *rotation, int set)
{
    const struct plan *plan = rotation->counters->plan;
    EACH (group, plan->groups)
        if (group->set == set)
            for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++)
                bank_slot(rotation, slot, clock_slot(plan, group, slot));
    memcpy(rotation->seen, rotation->raw, plan->counter_slots * sizeof *rotation->seen);
}

void rotation_turn(struct rotation *rotation)
{
    const int set = rotation->counters->set;
    counters_turn(rotation->counters, rotation->raw);
    settle(rotation, set);
}

void rotation_read(struct rotation *rotation, struct reading *snapshot)
{
    const struct counters *counters = rotation->counters;
    const struct plan *plan = counters->plan;
    if (!rotation->raw) {
        counters_read(counters, snapshot);
        return;
    }
    counters_read(counters, rotation->raw);
    settle(rotation, counters->set);
    memcpy(snapshot, rotation->raw, plan->counter_slots * sizeof *snapshot);
    EACH (group, plan->groups) {
        for (size_t slot = group->first_slot;
             group->set != EVERY_SET && slot < plan_group_end(group); slot++) {
            const struct reading *clock = &rotation->raw[clock_slot(plan, group, slot)];
            struct reading *reading = &snapshot[slot];
            *reading = rotation->banked[slot];
            reading->verdict = verdict_weaker(reading->verdict, counters->slots[slot].verdict);
            reading->verdict = verdict_weaker(reading->verdict, clock->verdict);
            /* It may outrun the clock at either end, which must not hide a missed turn. */
            reading->running_ns = MIN(reading->running_ns, reading->enabled_ns);
            reading->enabled_ns = clock->enabled_ns;
            reading->work = clock->running_ns >= clock->enabled_ns ? clock->value : 0;
        }
    }
}
