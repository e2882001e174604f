#include "result/aggregate.h"

#include "result/threshold.h"

static const struct count_status never_seen = {
    STATUS_PARTIAL, CAUSE_OTHER,
    "a lower bound, and no estimate: the event was multiplexed, and did not occur while it had a "
    "counter. '--multiplex passes' gives exact figures"};
static const char negative[] =
    "negative, which no count can be: the formula subtracts more than it has. Its operands may "
    "count different things on this CPU, or be estimates";
static const char unbounded[] =
    "it may be too high as well as too low: the formula divides by or subtracts counts, and one of "
    "its counts is partial";

struct row_operands {
    const struct slot_sum *sums;
    struct span span;
};

static struct count_value read_row_operand(size_t operand, const void *context)
{
    const struct row_operands *operands = context;
    const struct slot_sum *sum = &operands->sums[operand];
    if (sum->is_tally)
        return (struct count_value){.value = sum->slots.count, .raw = sum->slots.count};
    struct count_value count = slot_sum_add(sum, operands->span);
    if (sum->scale > 0)
        count.raw *= sum->scale;
    return count;
}

/* Whether one of the row's events was multiplexed, and never occurred while it had a counter. */
static bool has_unseen_operand(const struct row_spec *row_spec, struct span span)
{
    for (size_t i = 0; i < (row_spec->formula ? row_spec->sum_count : 1); i++) {
        const struct count_value count = slot_sum_add(&row_spec->sums[i], span);
        if (count.status.cause == CAUSE_MULTIPLEXED && count.raw == 0)
            return true;
    }
    return false;
}

static struct row make_row(const struct row_spec *row_spec, struct span span)
{
    struct row row = row_spec->row;
    if (!row_spec->sums)
        return row;
    const struct row_operands operands = {row_spec->sums, span};
    const struct count_value count =
        row_spec->formula ? formula_evaluate(row_spec->formula, read_row_operand, &operands)
                          : slot_sum_add(row_spec->sums, span);
    row_take_count(&row, count);
    if (row.status.code == STATUS_SCALED && count.value == 0 && has_unseen_operand(row_spec, span))
        row.status = never_seen;
    if (row.status.code == STATUS_PARTIAL && row_spec->formula &&
        (formula_is_ratio(row_spec->formula, NULL) || formula_subtracts(row_spec->formula)))
        row.note = unbounded;
    if (row.value < 0 && !row.is_metric)
        row.note = negative;
    if (row_spec->threshold)
        row.threshold = threshold_judge(row_spec->threshold, read_row_operand, &operands);
    return row;
}

void aggregate_rows(const struct aggregation *aggregation, const struct reading *before,
                    const struct reading *after, struct row *rows)
{
    EACH (row_spec, aggregation->row_specs)
        *rows++ = make_row(row_spec, (struct span){before, after});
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
