#include "result/tally.h"

static const struct verdict never_ran = {
    STATUS_NOT_COUNTED,
    "never got a counter: its group may be too big, the NMI watchdog or another program may hold "
    "one, or the run was too short for its turn"};
static const struct verdict shared = {
    STATUS_SCALED, "an estimate: it took turns on a counter with other events, and was scaled up "
                   "to the whole time. Count fewer events at once for an exact figure"};

static struct reading difference(const struct reading *before, const struct reading *after,
                                 size_t slot)
{
    struct reading delta = after[slot];
    if (before) {
        delta.value -= before[slot].value;
        delta.enabled_ns -= before[slot].enabled_ns;
        delta.running_ns -= before[slot].running_ns;
        delta.verdict = verdict_weaker(delta.verdict, before[slot].verdict);
    }
    return delta;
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
    const amount scaled = value * reading->enabled_ns / reading->running_ns + 0.5L;
    return scaled < UINT64_MAX ? (amount)(uint64_t)scaled : scaled;
}

static struct row make_row(const struct recipe *recipe, const struct reading *before,
                           const struct reading *after)
{
    struct row row = recipe->row;
    EACH (slot, recipe->slots) {
        const struct reading reading = difference(before, after, *slot);
        row.verdict = verdict_weaker(row.verdict, judge(&reading));
        row.value += estimate(&reading);
        row.raw += reading.value;
        row.enabled_ns += reading.enabled_ns;
        row.running_ns += reading.running_ns;
    }
    if (recipe->scale > 0)
        row.value *= recipe->scale;
    return row;
}

void tally_rows(const struct tally *tally, const struct reading *before,
                const struct reading *after, struct row *rows)
{
    EACH (recipe, tally->recipes)
        *rows++ = make_row(recipe, before, after);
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
            divisor = rows[ratio->denominator].value;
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
