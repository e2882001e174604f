#include "counter/multiplex.h"

#include <string.h>
#include <sys/param.h>

#include "sys/process.h"

bool multiplexer_begin(struct multiplexer *multiplexer, struct arena *arena,
                       struct counters *counters, struct error *error)
{
    const size_t slots = counters->plan->counter_slots;
    multiplexer->counters = counters;
    if (!plan_is_time_sliced(counters->plan))
        return true;
    if (!multiplexer->raw && !(multiplexer->raw = NEW(arena, struct reading, 3 * slots)))
        return fail_memory(error);
    memset(multiplexer->raw, 0, 3 * slots * sizeof *multiplexer->raw);
    multiplexer->slices = 0;
    multiplexer->previous = multiplexer->raw + slots;
    multiplexer->totals = multiplexer->previous + slots;
    return true;
}

static size_t clock_slot(const struct plan *plan, const struct group *group, size_t slot)
{
    const size_t target = (slot - group->first_slot) / group->members.count;
    return plan_slot(&plan->groups.items[group->clock], target, 0);
}

static void accumulate_slot(const struct multiplexer *multiplexer, size_t slot, size_t clock)
{
    const size_t source = multiplexer->counters->slots[slot].carrier;
    const struct reading *now = &multiplexer->raw[source];
    struct reading *totals = &multiplexer->totals[slot];
    totals->status = status_weaker(totals->status, now->status);
    if (!status_has_value(now->status.code))
        return;
    const uint64_t ran = now->running_ns - multiplexer->previous[source].running_ns;
    const uint64_t passed =
        multiplexer->raw[clock].enabled_ns - multiplexer->previous[clock].enabled_ns;
    const uint64_t work = multiplexer->raw[clock].value - multiplexer->previous[clock].value;
    totals->value += now->value - multiplexer->previous[source].value;
    totals->running_ns += ran;
    totals->enabled_ns += passed;
    /* The reference's count in this slice, less the part that fell between slices. */
    totals->work_seen += ran < passed ? (uint64_t)((long double)work * ran / passed) : work;
}

/* Adds to a set's totals what it has counted between previous and raw. */
static void accumulate_set(const struct multiplexer *multiplexer, int set)
{
    const struct plan *plan = multiplexer->counters->plan;
    EACH (group, plan->groups)
        if (group->set == set)
            for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++)
                accumulate_slot(multiplexer, slot, clock_slot(plan, group, slot));
    memcpy(multiplexer->previous, multiplexer->raw,
           plan->counter_slots * sizeof *multiplexer->previous);
}

void multiplexer_next_slice(struct multiplexer *multiplexer)
{
    const int set = multiplexer->counters->set;
    counters_next_slice(multiplexer->counters, multiplexer->raw);
    accumulate_set(multiplexer, set);
    multiplexer->slices++;
}

/*
 * On Linux 7.3, a cgroup's clock can stand still from the start of a slice until its CPU switches
 * to another cgroup. So its times do not prove that a set has missed nothing in the current slice.
 */
static struct count_status cgroup_set_status(const struct multiplexer *multiplexer, int set,
                                             const struct reading *reading)
{
    static const struct count_status no_slice = {
        STATUS_NOT_COUNTED, CAUSE_NEVER_SCHEDULED,
        "the run was too short for the event to get a time slice. Use a shorter --slice"};
    static const struct count_status sliced = {
        STATUS_SCALED, CAUSE_MULTIPLEXED,
        "an estimate: the event was multiplexed, and the kernel did not time all of the cgroup's "
        "run. '--multiplex passes' gives exact figures"};
    if ((uint64_t)set > multiplexer->slices)
        return no_slice;
    const bool seems_whole = reading->enabled_ns && reading->running_ns >= reading->enabled_ns;
    return seems_whole && multiplexer->slices ? sliced : (struct count_status){0};
}

/*
 * The kinds of core are read in turn while the tasks run on. If the reader is held up between two,
 * their times disagree as if one had waited for a counter, so such a read is made again.
 */
static void read_hybrid(struct multiplexer *multiplexer, struct reading *snapshot)
{
    enum { MOST_READS = 8 };
    for (int reads = 0; reads < MOST_READS; reads++) {
        const uint64_t quickest_ns = multiplexer->quickest_read_ns;
        const uint64_t start_ns = sys_now_ns();
        counters_read(multiplexer->counters, snapshot);
        const uint64_t took_ns = sys_now_ns() - start_ns;
        multiplexer->quickest_read_ns = quickest_ns ? MIN(quickest_ns, took_ns) : took_ns;
        if (took_ns <= 2 * quickest_ns + NS_PER_MS)
            return;
    }
}

void multiplexer_read(struct multiplexer *multiplexer, struct reading *snapshot)
{
    const struct counters *counters = multiplexer->counters;
    const struct plan *plan = counters->plan;
    if (!multiplexer->raw) {
        if (counters->is_hybrid)
            read_hybrid(multiplexer, snapshot);
        else
            counters_read(counters, snapshot);
        return;
    }
    counters_read(counters, multiplexer->raw);
    accumulate_set(multiplexer, counters->set);
    memcpy(snapshot, multiplexer->raw, plan->counter_slots * sizeof *snapshot);
    EACH (group, plan->groups) {
        for (size_t slot = group->first_slot;
             group->set != EVERY_SET && slot < plan_group_end(group); slot++) {
            const struct reading *clock = &multiplexer->raw[clock_slot(plan, group, slot)];
            struct reading *reading = &snapshot[slot];
            *reading = multiplexer->totals[slot];
            reading->status = status_weaker(reading->status, counters->slots[slot].status);
            reading->status = status_weaker(reading->status, clock->status);
            /* A counter may outrun the clock at either end, which must not hide a missed slice. */
            reading->running_ns = MIN(reading->running_ns, reading->enabled_ns);
            reading->enabled_ns = clock->enabled_ns;
            reading->work = clock->running_ns >= clock->enabled_ns ? clock->value : 0;
            if (plan_target_of(group, slot).cgroup)
                reading->status = status_weaker(
                    reading->status, cgroup_set_status(multiplexer, group->set, reading));
        }
    }
}
