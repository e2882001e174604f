#include "result/aggregate.h"

#include <sys/param.h>

static const struct count_status never_ran = {.code = STATUS_NOT_COUNTED,
                                              .cause = CAUSE_NEVER_SCHEDULED,
                                              .reason =
                                                  "never got a counter: its group may be too big, "
                                                  "the NMI watchdog or another program may hold "
                                                  "one, or the run was too short for its turn. Add "
                                                  ":W to a group, or try '--multiplex passes'"};
static const struct count_status shared = {
    .code = STATUS_SCALED,
    .cause = CAUSE_MULTIPLEXED,
    .reason = "an estimate: it took turns on a counter with other events, and was scaled up "
              "to the whole time. '--multiplex passes' gives exact figures"};
static const struct count_status crowded_out = {
    .code = STATUS_NOT_COUNTED,
    .cause = CAUSE_NEVER_SCHEDULED,
    .reason =
        "never got a counter: another program or a watchdog holds one that it needs. Stop that, or "
        "add :W to a group of your own to let it be split"};
static const struct count_status crowded = {
    .code = STATUS_SCALED,
    .cause = CAUSE_MULTIPLEXED,
    .reason = "an estimate: another program took counters during the run, so it took turns "
              "with that program's events, and was scaled up to the whole time"};
static const struct count_status no_level = {
    .code = STATUS_NOT_COUNTED,
    .reason = "it has no reading: the sensor gave none, or the task was never on a CPU"};
static const struct count_status unscaled = {
    .code = STATUS_PARTIAL,
    .reason = "not the whole count: it took turns on a counter, and --no-scale leaves out the "
              "time between them. '--multiplex passes' gives exact figures"};
static const struct count_status other_cores = {
    .code = STATUS_PARTIAL,
    .reason = "a lower bound: it counts on one kind of core, and the command also ran on "
              "another or shared the counter. Bind it with taskset to count all of it"};
static const struct count_status no_such_core = {
    .code = STATUS_NOT_COUNTED,
    .reason = "it counts on one kind of core, and the command never ran on that kind"};
static const char negative[] =
    "negative, which no count can be: its formula subtracts more than it has. The terms may count "
    "different things on this CPU, or be estimates";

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

/* A task's counter is enabled only while the task is on a CPU, so no time at all is a true 0. */
static struct count_status judge(const struct reading *reading)
{
    if (reading->running_ns >= reading->enabled_ns)
        return reading->status;
    return status_weaker(reading->status, reading->running_ns ? shared : never_ran);
}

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

struct span {
    const struct reading *before, *after;
};

static struct count_value value_of_reading(const struct reading *reading)
{
    return (struct count_value){estimate(reading), reading->value, reading->enabled_ns,
                                reading->running_ns, judge(reading)};
}

static size_t pool_slot(const struct slot_sum *sum, size_t index)
{
    return index < sum->slots.count ? sum->slots.items[index]
                                    : sum->other_core_types.items[index - sum->slots.count];
}

/*
 * The time for which one task was counted on a hybrid CPU. The kinds of core are started, stopped
 * and read one after another, so their times enabled differ a little. The task missed nothing if it
 * was on a counter for the least of those times, or for all the time of the one kind that it ran
 * on.
 */
static uint64_t task_time_on_core_types(const struct slot_sum *sum, struct span span, size_t task,
                                        size_t tasks)
{
    const uint64_t most_skew_ns = 10 * (uint64_t)NS_PER_MS;
    uint64_t least_ns = UINT64_MAX;
    uint64_t most_ns = 0;
    uint64_t running_ns = 0;
    struct reading busiest = {0};
    for (size_t kind = 0; kind < sum->pool; kind++) {
        const struct reading reading =
            aggregate_difference(span.before, span.after, pool_slot(sum, kind * tasks + task));
        least_ns = MIN(least_ns, reading.enabled_ns);
        most_ns = MAX(most_ns, reading.enabled_ns);
        running_ns += reading.running_ns;
        if (reading.running_ns > busiest.running_ns)
            busiest = reading;
    }
    const bool has_stayed = running_ns && running_ns == busiest.running_ns;
    const uint64_t needed_ns = has_stayed ? busiest.enabled_ns : least_ns;
    const bool is_whole =
        needed_ns && running_ns >= needed_ns && running_ns + most_skew_ns >= most_ns;
    return is_whole ? running_ns : most_ns;
}

static uint64_t time_on_core_types(const struct slot_sum *sum, struct span span)
{
    const size_t tasks = (sum->slots.count + sum->other_core_types.count) / sum->pool;
    uint64_t enabled_ns = 0;
    for (size_t task = 0; task < tasks; task++)
        enabled_ns += task_time_on_core_types(sum, span, task, tasks);
    return enabled_ns;
}

static struct count_value add_pooled(const struct slot_sum *sum, struct span span)
{
    /* The slots are read one after another, while the task may run on. */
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
    total.work = 0; /* one kind of core's cycles say nothing of another's work */
    total.enabled_ns =
        sum->pools_core_types ? time_on_core_types(sum, span) : total.enabled_ns / sum->pool;
    if (sum->never_waits ||
        total.running_ns + (total.running_ns ? slack_ns : 0) >= total.enabled_ns)
        total.running_ns = total.enabled_ns;
    struct count_value count = value_of_reading(&total);
    if (sum->is_unscaled)
        count.value = count.raw;
    if (sum->misses_cores && total.running_ns < total.enabled_ns) {
        count.value = count.raw;
        count.status = status_weaker(total.status, total.running_ns ? other_cores : no_such_core);
    }
    return count;
}

/* A mean leaves out the boxes whose clock stands still, and the levels that were never read. */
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

static struct count_value add_up(const struct slot_sum *sum, struct span span)
{
    struct count_value total = sum->pool ? add_pooled(sum, span) : add_each(sum, span);
    if (sum->should_fit && total.status.cause == CAUSE_NEVER_SCHEDULED)
        total.status = crowded_out;
    if (sum->should_fit && total.status.cause == CAUSE_MULTIPLEXED)
        total.status = crowded;
    if (sum->is_unscaled && total.status.code == STATUS_SCALED)
        total.status = unscaled;
    if (sum->scale > 0)
        total.value *= sum->scale;
    return total;
}

struct row_operands {
    const struct slot_sum *sums;
    struct span span;
};

static struct count_value read_row_operand(size_t operand, const void *context)
{
    const struct row_operands *operands = context;
    const struct slot_sum *sum = &operands->sums[operand];
    struct count_value count = add_up(sum, operands->span);
    if (sum->scale > 0)
        count.raw *= sum->scale;
    return count;
}

static struct row make_row(const struct row_spec *row_spec, struct span span)
{
    struct row row = row_spec->row;
    if (!row_spec->sums)
        return row;
    const struct row_operands operands = {row_spec->sums, span};
    const struct count_value count =
        row_spec->formula ? formula_evaluate(row_spec->formula, read_row_operand, &operands)
                          : add_up(row_spec->sums, span);
    row.status = status_weaker(row.status, count.status);
    row.value = count.value;
    row.raw = count.raw;
    row.enabled_ns = count.enabled_ns;
    row.running_ns = count.running_ns;
    if (row.value < 0 && !row.is_metric)
        row.note = negative;
    return row;
}

void aggregate_rows(const struct aggregation *aggregation, const struct reading *before,
                    const struct reading *after, struct row *rows)
{
    EACH (row_spec, aggregation->row_specs)
        *rows++ = make_row(row_spec, (struct span){before, after});
}

value_t aggregate_estimate(const struct reading *before, const struct reading *after, size_t slot)
{
    const struct reading reading = aggregate_difference(before, after, slot);
    return estimate(&reading);
}

void aggregate_mark_off(const row_list *rows)
{
    static const struct count_status off = {
        .code = STATUS_NOT_COUNTED,
        .reason =
            "counting was off all this time: -D delays it, and --control turns it on and off"};
    EACH (row, *rows)
        if (row->status.code <= STATUS_NOT_COUNTED)
            row->status = off;
}

static struct count_value read_shadow_operand(size_t operand, const void *context)
{
    return ((const struct count_value *)context)[operand];
}

void aggregate_shadows(const struct aggregation *aggregation, uint64_t elapsed_ns, struct row *rows)
{
    for (size_t i = 0; i < aggregation->row_specs.count; i++) {
        const struct shadow_spec *spec = &aggregation->row_specs.items[i].shadow;
        if (!spec->formula.count)
            continue;
        struct row *row = &rows[i];
        const struct row *partner = &rows[spec->partner];
        const struct count_value operands[] = {
            [SHADOW_OWN_COUNT] = {.value = row->value, .status = row->status},
            [SHADOW_PARTNER] = {.value = partner->value, .status = partner->status},
            [SHADOW_ELAPSED_TIME] = {.value = elapsed_ns},
            [SHADOW_TIME_ENABLED] = {.value = row->enabled_ns},
        };
        const struct count_value ratio =
            formula_evaluate(&spec->formula, read_shadow_operand, operands);
        if (status_has_value(ratio.status.code))
            row->shadow = (struct shadow_metric){spec->name, spec->unit, ratio.status, ratio.value};
    }
}

row_list aggregate_new_rows(struct arena *arena, const struct aggregation *aggregation)
{
    const size_t count = aggregation->row_specs.count;
    struct row *rows = NEW(arena, struct row, count);
    return rows ? (row_list){rows, count, count} : (row_list){0};
}

void aggregate_period(const struct aggregation *aggregation, const struct reading *before,
                      const struct reading *after, uint64_t elapsed_ns, const row_list *rows)
{
    aggregate_rows(aggregation, before, after, rows->items);
    if (!elapsed_ns)
        aggregate_mark_off(rows);
    aggregate_shadows(aggregation, elapsed_ns, rows->items);
}
