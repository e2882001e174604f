#include "result/aggregate.h"

#include <float.h>
#include <sys/param.h>

static const struct count_status never_ran = {.code = STATUS_NOT_COUNTED,
                                              .reason =
                                                  "never got a counter: its group may be too big, "
                                                  "the NMI watchdog or another program may hold "
                                                  "one, or the run was too short for its turn. Add "
                                                  ":W to a group, or try '--multiplex passes'"};
static const struct count_status shared = {
    .code = STATUS_SCALED,
    .reason = "an estimate: it took turns on a counter with other events, and was scaled up "
              "to the whole time. '--multiplex passes' gives exact figures"};
static const struct count_status crowded_out = {
    .code = STATUS_NOT_COUNTED,
    .reason =
        "never got a counter: another program or a watchdog holds one that it needs. Stop that, or "
        "add :W to a group of your own to let it be split"};
static const struct count_status crowded = {
    .code = STATUS_SCALED,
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
static const struct count_status too_large = {
    .code = STATUS_NOT_COUNTED, .reason = "the formula's value is too large to be a number"};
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

/* The numbers of a row, or of a part of its formula. */
struct figure {
    value_t value, raw;
    uint64_t enabled_ns, running_ns;
    struct count_status status;
};

static struct figure figure_of(const struct reading *reading)
{
    return (struct figure){estimate(reading), reading->value, reading->enabled_ns,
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

static struct figure add_pooled(const struct slot_sum *sum, struct span span)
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
    struct figure figure = figure_of(&total);
    if (sum->is_unscaled)
        figure.value = figure.raw;
    if (sum->misses_cores && total.running_ns < total.enabled_ns) {
        figure.value = figure.raw;
        figure.status = status_weaker(total.status, total.running_ns ? other_cores : no_such_core);
    }
    return figure;
}

/* A mean leaves out the boxes whose clock stands still, and the levels that were never read. */
static struct figure add_each(const struct slot_sum *sum, struct span span)
{
    struct figure total = {0};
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
        const struct figure figure = figure_of(&reading);
        total.status = status_weaker(total.status, figure.status);
        total.value += sum->is_unscaled ? figure.raw : figure.value;
        total.raw += figure.raw;
        total.enabled_ns += figure.enabled_ns;
        total.running_ns += figure.running_ns;
    }
    if (sum->is_level && !readings)
        total.status = status_weaker(total.status, no_level);
    if (sum->is_averaged && readings)
        total.value /= readings;
    return total;
}

static struct figure add_up(const struct slot_sum *sum, struct span span)
{
    struct figure total = sum->pool ? add_pooled(sum, span) : add_each(sum, span);
    if (sum->should_fit && total.status.reason == never_ran.reason)
        total.status = crowded_out;
    if (sum->should_fit && total.status.reason == shared.reason)
        total.status = crowded;
    if (sum->is_unscaled && total.status.code == STATUS_SCALED)
        total.status = unscaled;
    if (sum->scale > 0)
        total.value *= sum->scale;
    return total;
}

static value_t apply(enum operation operation, value_t a, value_t b)
{
    switch (operation) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return b == 0 ? 0 : a / b;
    case OP_MIN:
        return MIN(a, b);
    default:
        return MAX(a, b);
    }
}

static bool ran_less(const struct figure *a, const struct figure *b)
{
    return !b->enabled_ns ||
           (value_t)a->running_ns * b->enabled_ns < (value_t)b->running_ns * a->enabled_ns;
}

/*
 * The value of the steps that end before *end, which moves to their start. None is OP_UNDEFINED:
 * such a recipe has no sums.
 */
static struct figure evaluate(const struct step **end, const struct slot_sum *sums,
                              struct span span)
{
    const struct step *step = --*end;
    if (step->operation == OP_NUMBER)
        return (struct figure){.value = step->number, .raw = step->number};
    if (step->operation == OP_EVENT) {
        struct figure figure = add_up(&sums[step->operand], span);
        figure.raw *= sums[step->operand].scale > 0 ? sums[step->operand].scale : 1;
        return figure;
    }
    const bool negates = step->operation == OP_NEGATE;
    const struct figure b = evaluate(end, sums, span);
    const struct figure a = negates ? (struct figure){0} : evaluate(end, sums, span);
    struct figure result = ran_less(&b, &a) ? b : a;
    result.value = apply(negates ? OP_SUBTRACT : step->operation, a.value, b.value);
    result.raw = apply(negates ? OP_SUBTRACT : step->operation, a.raw, b.raw);
    result.status = status_weaker(a.status, b.status);
    if (step->operation == OP_DIVIDE && b.value == 0)
        result.status = status_weaker(result.status, status_new(STATUS_NOT_COUNTED, step->on_zero));
    if (!(MAX(result.value, result.raw) <= DBL_MAX && MIN(result.value, result.raw) >= -DBL_MAX))
        result.status = status_weaker(result.status, too_large);
    return result;
}

enum shape { SHAPE_NUMBER, SHAPE_SUM, SHAPE_RATIO };

/* Likewise, their shape. */
static enum shape shape_of(const struct step **end)
{
    const enum operation operation = (--*end)->operation;
    if (operation == OP_NUMBER || operation == OP_EVENT || operation == OP_UNDEFINED)
        return operation == OP_NUMBER ? SHAPE_NUMBER : SHAPE_SUM;
    const enum shape b = shape_of(end);
    const enum shape a = operation == OP_NEGATE ? SHAPE_NUMBER : shape_of(end);
    const enum shape wider = MAX(a, b);
    switch (operation) {
    case OP_MULTIPLY:
        return MIN(a, b) == SHAPE_NUMBER ? wider : SHAPE_RATIO;
    case OP_DIVIDE:
        return b == SHAPE_NUMBER ? a : SHAPE_RATIO;
    case OP_MIN:
    case OP_MAX:
        return wider == SHAPE_NUMBER ? wider : SHAPE_RATIO;
    case OP_NEGATE:
        return b;
    default: /* a number that is added would be added again for each part */
        return a == b ? a : SHAPE_RATIO;
    }
}

bool aggregate_is_ratio(const formula *steps)
{
    const struct step *end = steps->count ? steps->items + steps->count : NULL;
    return end && shape_of(&end) == SHAPE_RATIO;
}

bool aggregate_subtracts(const formula *steps)
{
    EACH (step, *steps)
        if (step->operation == OP_SUBTRACT || step->operation == OP_NEGATE)
            return true;
    return false;
}

static struct row make_row(const struct row_spec *row_spec, struct span span)
{
    struct row row = row_spec->row;
    if (!row_spec->sums)
        return row;
    const struct step *end =
        row_spec->formula ? row_spec->formula->items + row_spec->formula->count : NULL;
    const struct figure figure =
        end ? evaluate(&end, row_spec->sums, span) : add_up(row_spec->sums, span);
    row.status = status_weaker(row.status, figure.status);
    row.value = figure.value;
    row.raw = figure.raw;
    row.enabled_ns = figure.enabled_ns;
    row.running_ns = figure.running_ns;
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

size_t aggregate_metrics(const struct aggregation *aggregation, const struct row *rows,
                         uint64_t elapsed_ns, struct shadow_metric *metrics)
{
    size_t count = 0;
    EACH (ratio, aggregation->ratios) {
        const struct row *row = &rows[ratio->numerator];
        struct count_status status = row->status;
        value_t divisor = ratio->denominator == RATIO_ELAPSED ? elapsed_ns : row->enabled_ns;
        if (ratio->denominator < RATIO_OWN_TIME) {
            status = status_weaker(status, rows[ratio->denominator].status);
            divisor = rows[ratio->denominator].value + (ratio->is_over_both ? row->value : 0);
        }
        if (status_has_value(status.code) && divisor > 0)
            metrics[count++] = (struct shadow_metric){.name = ratio->name,
                                                      .scope = row->scope,
                                                      .status = status,
                                                      .unit = ratio->unit,
                                                      .value = ratio->factor * row->value / divisor,
                                                      .row = ratio->numerator};
    }
    return count;
}

void aggregate_interleave(struct arena *arena, const struct aggregation *aggregation,
                          const struct row *rows, struct shadow_metric *ratios, size_t stride,
                          size_t place, struct report *report)
{
    for (size_t i = 0; i < aggregation->row_specs.count; i++)
        report->counts.items[i * stride + place] = rows[i];
    const size_t count = aggregate_metrics(aggregation, rows, 0, ratios);
    for (size_t i = 0; i < count; i++) {
        ratios[i].row = ratios[i].row * stride + place;
        APPEND(arena, report->metrics, ratios[i]);
    }
}
