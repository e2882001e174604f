#include "result/slot_sum.h"

#include <sys/param.h>

#include "result/stale_slots.h"

static const struct count_status never_ran = {
    STATUS_NOT_COUNTED, CAUSE_NEVER_SCHEDULED,
    "never got a counter: its group may be too big, the NMI watchdog or another program may hold "
    "one, or the run was too short to schedule it. Add :W to a group, or try '--multiplex passes'"};
static const struct count_status multiplexed = {
    STATUS_SCALED, CAUSE_MULTIPLEXED,
    "an estimate: the event was multiplexed with other events, and was scaled up to the whole "
    "time. '--multiplex passes' gives exact figures"};
static const struct count_status crowded_out = {
    STATUS_NOT_COUNTED, CAUSE_NEVER_SCHEDULED,
    "never got a counter: the NMI watchdog or another program holds one that it needs. Stop that, "
    "or add :W to a group of your own to let it be split"};
static const struct count_status crowded = {
    STATUS_SCALED, CAUSE_MULTIPLEXED,
    "an estimate: another program took counters during the run, so the event was multiplexed "
    "with that program's events, and was scaled up to the whole time"};
static const struct count_status no_level = {
    STATUS_NOT_COUNTED, CAUSE_OTHER,
    "no reading: the sensor gave none, or the task was never on a CPU"};
static const struct count_status unscaled = {
    STATUS_PARTIAL, CAUSE_OTHER,
    "not the whole count: the event was multiplexed, and --no-scale leaves out the time when it "
    "had no counter. '--multiplex passes' gives exact figures"};
static const struct count_status other_cores = {
    STATUS_PARTIAL, CAUSE_OTHER,
    "a lower bound: the event counts on one kind of core, and the command also ran on another or "
    "shared the counter. Bind the command with taskset to count all of it"};
static const struct count_status no_such_core = {
    STATUS_NOT_COUNTED, CAUSE_OTHER,
    "the event counts on one kind of core, and the command never ran on that kind"};
static const struct count_status not_seen_here = {
    STATUS_NOT_COUNTED, CAUSE_OTHER,
    "the event counts on one kind of core, and the command never ran on that kind while the event "
    "had a counter"};
static const struct count_status part_of_core_type = {
    STATUS_PARTIAL, CAUSE_OTHER,
    "a lower bound: the event had no counter for part of the run, and the command may have been on "
    "this kind of core then. Bind the command with taskset, and use '--multiplex passes'"};
static const struct count_status ratio_on_core_type = {
    STATUS_SCALED, CAUSE_MULTIPLEXED,
    "an estimate: the events were multiplexed, or the command also ran on another kind of core. "
    "Bind the command with taskset, and use '--multiplex passes', for exact figures"};

struct reading aggregate_difference(const struct reading *before, const struct reading *after,
                                    size_t slot)
{
    struct reading delta = after[slot];
    if (before) {
        delta.value -= before[slot].value;
        delta.enabled_ns -= before[slot].enabled_ns;
        delta.running_ns -= before[slot].running_ns;
        delta.work -= before[slot].work;
        delta.work_seen -= before[slot].work_seen;
        delta.status = status_weaker(delta.status, before[slot].status);
    }
    return delta;
}

struct reading aggregate_sum(struct reading a, struct reading b)
{
    return (struct reading){a.value + b.value,
                            a.enabled_ns + b.enabled_ns,
                            a.running_ns + b.running_ns,
                            status_weaker(a.status, b.status),
                            a.work + b.work,
                            a.work_seen + b.work_seen};
}

/* Scales a multiplexed count by the share of cycles that it saw, if known, or else by time. */
static value_t estimate(const struct reading *reading)
{
    const value_t value = reading->value;
    if (reading->running_ns == 0 || reading->running_ns >= reading->enabled_ns)
        return value;
    const bool by_work = reading->work && reading->work_seen;
    const value_t scaled = (by_work ? value * reading->work / reading->work_seen
                                    : value * reading->enabled_ns / reading->running_ns) +
                           0.5L;
    return scaled < UINT64_MAX ? (value_t)(uint64_t)scaled : scaled;
}

/* A task's counter is enabled only while the task is on a CPU, so no time enabled is a true 0. */
static struct count_value value_of_reading(const struct reading *reading)
{
    struct count_status status = reading->status;
    if (reading->running_ns < reading->enabled_ns)
        status = status_weaker(status, reading->running_ns ? multiplexed : never_ran);
    return (struct count_value){estimate(reading), reading->value, reading->enabled_ns,
                                reading->running_ns, status};
}

static size_t pool_slot(const struct slot_sum *sum, size_t index)
{
    return index < sum->slots.count ? sum->slots.items[index]
                                    : sum->other_core_types.items[index - sum->slots.count];
}

/* One task's times on a hybrid CPU, where it has a counter on each kind of core. */
struct core_type_times {
    uint64_t running_ns, max_enabled_ns;
    bool is_whole;
};

/*
 * The kinds' counters are started, stopped and read in turn, so their times enabled differ a
 * little, and the largest would make an exact count look multiplexed. The count is exact if the
 * times running add up to the smallest time enabled or, if the task stayed on one kind of core, to
 * that kind's.
 */
static struct core_type_times times_on_core_types(const struct slot_sum *sum, struct span span,
                                                  size_t task, size_t tasks)
{
    struct core_type_times times = {0};
    uint64_t min_enabled_ns = UINT64_MAX;
    struct reading busiest = {0};
    for (size_t kind = 0; kind < sum->pool; kind++) {
        const struct reading reading =
            aggregate_difference(span.before, span.after, pool_slot(sum, kind * tasks + task));
        min_enabled_ns = MIN(min_enabled_ns, reading.enabled_ns);
        times.max_enabled_ns = MAX(times.max_enabled_ns, reading.enabled_ns);
        times.running_ns += reading.running_ns;
        if (reading.running_ns > busiest.running_ns)
            busiest = reading;
    }
    const bool has_stayed = times.running_ns && times.running_ns == busiest.running_ns;
    const uint64_t needed_ns = has_stayed ? busiest.enabled_ns : min_enabled_ns;
    times.is_whole = needed_ns && times.running_ns >= needed_ns &&
                     times.running_ns + MOST_CORE_TYPE_SKEW_NS >= times.max_enabled_ns;
    return times;
}

/*
 * Gives the task's time enabled, which for an exact count is its time running, so that nothing is
 * scaled. The skew of the earlier read looks like a wait in a period, but not in the time since the
 * start. If the counters have never waited, they did not in the period either.
 */
static uint64_t task_time_on_core_types(const struct slot_sum *sum, struct span span, size_t task,
                                        size_t tasks)
{
    const struct core_type_times times = times_on_core_types(sum, span, task, tasks);
    const struct span since_start = {.after = span.after};
    const bool is_whole =
        times.is_whole || times_on_core_types(sum, since_start, task, tasks).is_whole;
    return is_whole ? times.running_ns : times.max_enabled_ns;
}

/* Adds the slots of a pool, and then scales the sum once: see struct slot_sum. */
static struct count_value add_pooled(const struct slot_sum *sum, struct span span)
{
    /* The task may run on between the reads of its slots, so a small shortfall is no loss. */
    const uint64_t slack_ns =
        sum->pool > 1 || sum->misses_cores || sum->is_of_cgroup ? POOL_SLACK_NS : 0;
    struct reading total = {0};
    EACH (slot, sum->slots)
        total = aggregate_sum(total, aggregate_difference(span.before, span.after, *slot));
    EACH (slot, sum->other_core_types) {
        const struct reading other = aggregate_difference(span.before, span.after, *slot);
        total.enabled_ns += other.enabled_ns;
        total.running_ns += other.running_ns;
    }
    total.work = 0; /* scale by time, as cycles on different kinds of core are not comparable */
    /* Each slot of a pool is enabled for all of the task's time, which must count only once. */
    total.enabled_ns = sum->pools_core_types ? 0 : total.enabled_ns / sum->pool;
    const size_t tasks = (sum->slots.count + sum->other_core_types.count) / sum->pool;
    for (size_t task = 0; sum->pools_core_types && task < tasks; task++)
        total.enabled_ns += task_time_on_core_types(sum, span, task, tasks);
    if (sum->never_waits ||
        total.running_ns + (total.running_ns ? slack_ns : 0) >= total.enabled_ns)
        total.running_ns = total.enabled_ns;
    struct count_value count = value_of_reading(&total);
    if (sum->is_unscaled)
        count.value = count.raw;
    /* Time on a kind of core that lacks the event is not multiplexing, so it is not scaled for. */
    if (sum->misses_cores && total.running_ns < total.enabled_ns) {
        count.value = count.raw;
        count.status = status_weaker(total.status, total.running_ns ? other_cores : no_such_core);
    }
    return count;
}

/* Gives a task's count on one kind of core; see job/core_type_sums.h. */
static struct count_value add_on_core_type(const struct slot_sum *sum, struct span span)
{
    struct reading total = {0};
    uint64_t elsewhere_ns = 0;
    EACH (slot, sum->slots)
        total = aggregate_sum(total, aggregate_difference(span.before, span.after, *slot));
    EACH (slot, sum->other_core_types)
        elsewhere_ns += aggregate_difference(span.before, span.after, *slot).running_ns;
    const uint64_t task_ns = total.enabled_ns / sum->pool;
    /* This is too long if the other kinds' counters were multiplexed, but for all operands alike.
     */
    total.enabled_ns = task_ns - MIN(task_ns, elsewhere_ns);
    total.work = 0;
    const bool never_ran_here = task_ns && !total.running_ns;
    if (total.running_ns + POOL_SLACK_NS >= total.enabled_ns)
        total.enabled_ns = total.running_ns;
    struct count_value count = value_of_reading(&total);
    if (never_ran_here) {
        count.status = status_weaker(total.status, total.enabled_ns ? not_seen_here : no_such_core);
    } else if (total.running_ns < total.enabled_ns) {
        const bool is_scaled = sum->core_type_use == CORE_TYPE_IN_RATIO && !sum->is_unscaled;
        count.value = is_scaled ? count.value : count.raw;
        count.status =
            status_weaker(total.status, is_scaled ? ratio_on_core_type : part_of_core_type);
    }
    return count;
}

/* Scales each slot, and then adds them. A mean leaves out stopped clocks and unread levels. */
static struct count_value add_each(const struct slot_sum *sum, struct span span)
{
    struct count_value total = {0};
    size_t readings = 0;
    EACH (slot, sum->slots) {
        struct reading reading = aggregate_difference(span.before, span.after, *slot);
        if (sum->is_level) {
            /* The msr driver gives -1 for a sensor that has no valid reading. */
            const struct reading *last = &span.after[*slot];
            const bool has_level = last->running_ns && last->value != UINT64_MAX;
            reading.value = has_level ? last->value : 0;
            reading.running_ns = reading.running_ns ? reading.enabled_ns : 0;
            readings += has_level;
        } else {
            readings += reading.value > 0;
        }
        const struct count_value count = value_of_reading(&reading);
        total.status = status_weaker(total.status, count.status);
        total.value += sum->is_unscaled ? count.raw : count.value;
        total.raw += count.raw;
        total.enabled_ns += count.enabled_ns;
        total.running_ns += count.running_ns;
    }
    if (sum->is_level && !readings)
        total.status = status_weaker(total.status, no_level);
    if (sum->is_averaged && readings)
        total.value /= readings;
    return total;
}

static struct count_value add_slots(const struct slot_sum *sum, struct span span)
{
    if (sum->core_type_use != CORE_TYPE_UNUSED)
        return add_on_core_type(sum, span);
    struct count_value total = sum->pool ? add_pooled(sum, span) : add_each(sum, span);
    if (sum->should_fit && total.status.cause == CAUSE_NEVER_SCHEDULED)
        total.status = crowded_out;
    if (sum->should_fit && total.status.cause == CAUSE_MULTIPLEXED)
        total.status = crowded;
    if (sum->is_unscaled && total.status.code == STATUS_SCALED)
        total.status = unscaled;
    return total;
}

struct count_value slot_sum_add(const struct slot_sum *sum, struct span span)
{
    struct count_value count = add_slots(sum, span);
    if (sum->witnesses.count)
        count = without_stale_slots(sum, span, count);
    if (sum->scale > 0)
        count.value *= sum->scale;
    return count;
}

value_t aggregate_estimate(const struct reading *before, const struct reading *after, size_t slot)
{
    const struct reading reading = aggregate_difference(before, after, slot);
    return estimate(&reading);
}
