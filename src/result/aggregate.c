#include "result/aggregate.h"

#include <float.h>
#include <sys/param.h>

static const struct verdict never_ran = {
    STATUS_NOT_COUNTED,
    "never got a counter: its group may be too big, the NMI watchdog or another program may hold "
    "one, or the run was too short for its turn. Add :W to a group, or try '--multiplex passes'"};
static const struct verdict shared = {
    STATUS_SCALED, "an estimate: it took turns on a counter with other events, and was scaled up "
                   "to the whole time. '--multiplex passes' gives exact figures"};
static const struct verdict crowded_out = {
    STATUS_NOT_COUNTED,
    "never got a counter: another program or a watchdog holds one that it needs. Stop that, or "
    "add :W to a group of your own to let it be split"};
static const struct verdict crowded = {
    STATUS_SCALED, "an estimate: another program took counters during the run, so it took turns "
                   "with that program's events, and was scaled up to the whole time"};
static const struct verdict no_level = {
    STATUS_NOT_COUNTED, "it has no reading: the sensor gave none, or the task was never on a CPU"};
static const struct verdict unscaled = {
    STATUS_PARTIAL,
    "not the whole count: it took turns on a counter, and --no-scale leaves out the "
    "time between them. '--multiplex passes' gives exact figures"};
static const struct verdict other_cores = {
    STATUS_PARTIAL, "a lower bound: it counts on one kind of core, and the command also ran on "
                    "another or shared the counter. Bind it with taskset to count all of it"};
static const struct verdict no_such_core = {
    STATUS_NOT_COUNTED, "it counts on one kind of core, and the command never ran on that kind"};
static const struct verdict too_large = {STATUS_NOT_COUNTED,
                                         "the formula's value is too large to be a number"};
static const char negative[] =
    "negative, which no count can be: its formula subtracts more than it has. The terms may count "
    "different things on this CPU, or be estimates";

struct reading tally_difference(const struct reading *before, const struct reading *after,
                                size_t slot)
{
    struct reading delta = after[slot];
    if (before) {
        delta.value -= before[slot].value;
        delta.enabled_ns -= before[slot].enabled_ns;
        delta.running_ns -= before[slot].running_ns;
        delta.work -= before[slot].work;
        delta.work_seen -= before[slot].work_seen;
        delta.verdict = verdict_weaker(delta.verdict, before[slot].verdict);
    }
    return delta;
}

struct reading tally_sum(struct reading a, struct reading b)
{
    return (struct reading){a.value + b.value,
                            a.enabled_ns + b.enabled_ns,
                            a.running_ns + b.running_ns,
                            verdict_weaker(a.verdict, b.verdict),
                            a.work + b.work,
                            a.work_seen + b.work_seen};
}

/* A task's counter is enabled only while the task is on a CPU, so no time at all is a true 0. */
static struct verdict judge(const struct reading *reading)
{
    if (reading->running_ns >= reading->enabled_ns)
        return reading->verdict;
    return verdict_weaker(reading->verdict, reading->running_ns ? shared : never_ran);
}

static amount estimate(const struct reading *reading)
{
    const amount value = reading->value;
    if (reading->running_ns == 0 || reading->running_ns >= reading->enabled_ns)
        return value;
    const bool by_work = reading->work && reading->work_seen;
    const amount scaled = (by_work ? value * reading->work / reading->work_seen
                                   : value * reading->enabled_ns / reading->running_ns) +
                          0.5L;
    return scaled < UINT64_MAX ? (amount)(uint64_t)scaled : scaled;
}

struct span {
    const struct reading *before, *after;
};

/* The numbers of a row, or of a part of its formula. */
struct figure {
    amount value, raw;
    uint64_t enabled_ns, running_ns;
    struct verdict verdict;
};

static struct figure figure_of(const struct reading *reading)
{
    return (struct figure){estimate(reading), reading->value, reading->enabled_ns,
                           reading->running_ns, judge(reading)};
}

static size_t pool_slot(const struct sum *sum, size_t index)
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
static uint64_t task_time_on_core_types(const struct sum *sum, struct span span, size_t task,
                                        size_t tasks)
{
    const uint64_t most_skew_ns = 10 * (uint64_t)NS_PER_MS;
    uint64_t least_ns = UINT64_MAX;
    uint64_t most_ns = 0;
    uint64_t running_ns = 0;
    struct reading busiest = {0};
    for (size_t kind = 0; kind < sum->pool; kind++) {
        const struct reading reading =
            tally_difference(span.before, span.after, pool_slot(sum, kind * tasks + task));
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

static uint64_t time_on_core_types(const struct sum *sum, struct span span)
{
    const size_t tasks = (sum->slots.count + sum->other_core_types.count) / sum->pool;
    uint64_t enabled_ns = 0;
    for (size_t task = 0; task < tasks; task++)
        enabled_ns += task_time_on_core_types(sum, span, task, tasks);
    return enabled_ns;
}

static struct figure add_pooled(const struct sum *sum, struct span span)
{
    /* The slots are read one after another, while the task may run on. */
    const uint64_t slack_ns =
        sum->pool > 1 || sum->misses_cores || sum->is_of_cgroup ? POOL_SLACK_NS : 0;
    struct reading total = {0};
    EACH (slot, sum->slots)
        total = tally_sum(total, tally_difference(span.before, span.after, *slot));
    EACH (slot, sum->other_core_types) {
        const struct reading other = tally_difference(span.before, span.after, *slot);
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
        figure.verdict =
            verdict_weaker(total.verdict, total.running_ns ? other_cores : no_such_core);
    }
    return figure;
}

/* A mean leaves out the boxes whose clock stands still, and the levels that were never read. */
static struct figure add_each(const struct sum *sum, struct span span)
{
    struct figure total = {0};
    size_t readings = 0;
    EACH (slot, sum->slots) {
        struct reading reading = tally_difference(span.before, span.after, *slot);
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
        total.verdict = verdict_weaker(total.verdict, figure.verdict);
        total.value += sum->is_unscaled ? figure.raw : figure.value;
        total.raw += figure.raw;
        total.enabled_ns += figure.enabled_ns;
        total.running_ns += figure.running_ns;
    }
    if (sum->is_level && !readings)
        total.verdict = verdict_weaker(total.verdict, no_level);
    if (sum->is_averaged && readings)
        total.value /= readings;
    return total;
}

static struct figure add_up(const struct sum *sum, struct span span)
{
    struct figure total = sum->pool ? add_pooled(sum, span) : add_each(sum, span);
    if (sum->should_fit && total.verdict.reason == never_ran.reason)
        total.verdict = crowded_out;
    if (sum->should_fit && total.verdict.reason == shared.reason)
        total.verdict = crowded;
    if (sum->is_unscaled && total.verdict.status == STATUS_SCALED)
        total.verdict = unscaled;
    if (sum->scale > 0)
        total.value *= sum->scale;
    return total;
}

static amount apply(enum operation operation, amount a, amount b)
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
           (amount)a->running_ns * b->enabled_ns < (amount)b->running_ns * a->enabled_ns;
}

/*
 * The value of the steps that end before *end, which moves to their start. None is OP_UNDEFINED:
 * such a recipe has no sums.
 */
static struct figure evaluate(const struct step **end, const struct sum *sums, struct span span)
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
    result.verdict = verdict_weaker(a.verdict, b.verdict);
    if (step->operation == OP_DIVIDE && b.value == 0)
        result.verdict =
            verdict_weaker(result.verdict, (struct verdict){STATUS_NOT_COUNTED, step->on_zero});
    if (!(MAX(result.value, result.raw) <= DBL_MAX && MIN(result.value, result.raw) >= -DBL_MAX))
        result.verdict = verdict_weaker(result.verdict, too_large);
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

bool tally_is_ratio(const formula *steps)
{
    const struct step *end = steps->count ? steps->items + steps->count : NULL;
    return end && shape_of(&end) == SHAPE_RATIO;
}

bool tally_subtracts(const formula *steps)
{
    EACH (step, *steps)
        if (step->operation == OP_SUBTRACT || step->operation == OP_NEGATE)
            return true;
    return false;
}

static struct row make_row(const struct recipe *recipe, struct span span)
{
    struct row row = recipe->row;
    if (!recipe->sums)
        return row;
    const struct step *end =
        recipe->formula ? recipe->formula->items + recipe->formula->count : NULL;
    const struct figure figure =
        end ? evaluate(&end, recipe->sums, span) : add_up(recipe->sums, span);
    row.verdict = verdict_weaker(row.verdict, figure.verdict);
    row.value = figure.value;
    row.raw = figure.raw;
    row.enabled_ns = figure.enabled_ns;
    row.running_ns = figure.running_ns;
    if (row.value < 0 && !row.is_metric)
        row.note = negative;
    return row;
}

void tally_rows(const struct tally *tally, const struct reading *before,
                const struct reading *after, struct row *rows)
{
    EACH (recipe, tally->recipes)
        *rows++ = make_row(recipe, (struct span){before, after});
}

amount tally_estimate(const struct reading *before, const struct reading *after, size_t slot)
{
    const struct reading reading = tally_difference(before, after, slot);
    return estimate(&reading);
}

void tally_mark_off(const row_list *rows)
{
    static const struct verdict off = {
        STATUS_NOT_COUNTED,
        "counting was off all this time: -D delays it, and --control turns it on and off"};
    EACH (row, *rows)
        if (row->verdict.status <= STATUS_NOT_COUNTED)
            row->verdict = off;
}

size_t tally_metrics(const struct tally *tally, const struct row *rows, uint64_t elapsed_ns,
                     struct metric *metrics)
{
    size_t count = 0;
    EACH (ratio, tally->ratios) {
        const struct row *row = &rows[ratio->numerator];
        struct verdict verdict = row->verdict;
        amount divisor = ratio->denominator == RATIO_ELAPSED ? elapsed_ns : row->enabled_ns;
        if (ratio->denominator < RATIO_OWN_TIME) {
            verdict = verdict_weaker(verdict, rows[ratio->denominator].verdict);
            divisor = rows[ratio->denominator].value + (ratio->is_over_both ? row->value : 0);
        }
        if (status_has_value(verdict.status) && divisor > 0)
            metrics[count++] = (struct metric){.name = ratio->name,
                                               .scope = row->scope,
                                               .verdict = verdict,
                                               .unit = ratio->unit,
                                               .value = ratio->factor * row->value / divisor,
                                               .row = ratio->numerator};
    }
    return count;
}

void tally_interleave(struct arena *arena, const struct tally *tally, const struct row *rows,
                      struct metric *ratios, size_t stride, size_t place, struct report *report)
{
    for (size_t i = 0; i < tally->recipes.count; i++)
        report->counts.items[i * stride + place] = rows[i];
    const size_t count = tally_metrics(tally, rows, 0, ratios);
    for (size_t i = 0; i < count; i++) {
        ratios[i].row = ratios[i].row * stride + place;
        APPEND(arena, report->metrics, ratios[i]);
    }
}
