#include "run/functions/function_rows.h"

#include <inttypes.h>
#include <sys/param.h>

#include "result/split.h"
#include "run/functions/column_outcome.h"

static const struct count_status unsampled = {
    .code = STATUS_NOT_COUNTED, .reason = "it takes no samples, so it is known only for the whole"};
static const char rest_note[] =
    "what no sample stands for: each task leaves up to a period on each CPU, so short tasks may be "
    "here in full. A shorter period, as in task-clock/period=100000/, leaves less";
static const char rest_with_kernel_note[] =
    "time in the kernel, which this user may not sample (kernel.perf_event_paranoid), and up to a "
    "period for each task and CPU";
static const char whole_note[] = "not split by function, as it can't be sampled";
static const char no_samples[] =
    "--per-function has no rows, as none of the events could be sampled. task-clock needs no PMU, "
    "and --simulate counts instructions without one";

struct splitter {
    const struct profile *profile;
    const struct plan *plan;
    const struct reading *total;
    struct split split;
    struct column_outcome *outcomes;
    index_list *columns_of_row;
    struct reading
        *snapshot; /* of one function: the total's times, and its count in a first slot */
};

static struct reading *reading_of(const struct splitter *self, size_t column)
{
    const struct profile_column *own = &self->profile->columns.items[column];
    return &self->snapshot[plan_slot(own->group, 0, own->member)];
}

/* Gives the column the times and the status that each function's count of it will have. */
static void prepare_column(const struct splitter *self, size_t index)
{
    const struct profile_column *column = &self->profile->columns.items[index];
    for (size_t target = 0; target < column->group->targets.count; target++) {
        const size_t slot = plan_slot(column->group, target, column->member);
        self->snapshot[slot] = self->total[slot];
        self->snapshot[slot].value = 0;
    }
    self->outcomes[index] = column_settle(self->profile, index, self->plan, self->total);
    struct reading *reading = reading_of(self, index);
    reading->status =
        status_weaker(reading->status, column->period ? self->outcomes[index].status : unsampled);
}

/* Lists the columns that a row is made of, or none unless all of them were sampled. */
static index_list sampled_columns(const struct splitter *self, struct arena *scratch,
                                  const struct row_spec *row_spec)
{
    index_list columns = {0};
    for (size_t i = 0; row_spec->sums && i < row_spec->sum_count; i++)
        EACH (slot, row_spec->sums[i].slots) {
            if (*slot >= self->plan->counter_slots)
                return (index_list){0};
            const size_t column = self->profile->column_of[*slot];
            if (!self->profile->columns.items[column].period)
                return (index_list){0};
            if (!FIND(known, columns, *known == column))
                APPEND(scratch, columns, column);
        }
    return columns;
}

static void note_period(const struct splitter *self, size_t index, struct row *whole)
{
    const index_list *columns = &self->columns_of_row[index];
    const struct profile_column *column = &self->profile->columns.items[columns->items[0]];
    struct arena *arena = self->profile->arena;
    if (!self->split.aggregation->row_specs.items[index].formula && column->period > 1)
        row_add_note(arena, whole,
                     arena_printf(arena, "sampled once in %" PRIu64 " %s", column->period,
                                  row_is_time(whole) ? "ns" : "events"));
}

/* Decides which rows are split, and returns the first of them; or NOWHERE. */
static size_t choose_rows(const struct splitter *self, struct arena *scratch)
{
    const row_list *rows = &self->split.report->counts;
    size_t first = NOWHERE;
    for (size_t i = 0; i < rows->count; i++) {
        struct row *whole = &rows->items[i];
        self->columns_of_row[i] =
            sampled_columns(self, scratch, &self->split.aggregation->row_specs.items[i]);
        const bool has_value = status_has_value(whole->status.code);
        self->split.stays_whole[i] = !has_value || !self->columns_of_row[i].count;
        if (has_value && self->split.stays_whole[i])
            row_add_note(self->profile->arena, whole, whole_note);
        if (self->split.stays_whole[i])
            continue;
        note_period(self, i, whole);
        first = MIN(first, i);
    }
    return first;
}

static void put_counts(const struct splitter *self, const uint64_t *counts)
{
    for (size_t column = 0; column < self->profile->columns.count; column++)
        if (self->profile->columns.items[column].period)
            reading_of(self, column)->value = counts[column];
}

static struct row evaluate_row(const struct splitter *self, size_t index)
{
    const struct aggregation one = {{&self->split.aggregation->row_specs.items[index], 1, 1}};
    struct row row;
    aggregate_rows(&one, NULL, self->snapshot, &row);
    return row;
}

/* How much the row's value changes if the column has that count. */
static value_t change_at(const struct splitter *self, size_t index, const struct row *row,
                         size_t column, value_t count)
{
    struct reading *reading = reading_of(self, column);
    const uint64_t own = reading->value;
    /* A divisor that has a sample is not 0, though its interval may be rounded down to that. */
    reading->value = MAX((uint64_t)(count + 0.5L), MIN(own, 1));
    const struct row moved = evaluate_row(self, index);
    reading->value = own;
    return status_has_value(moved.status.code) ? moved.value - row->value : 0;
}

/* function is NULL for the row of what is not attributed. */
static void add_interval(const struct splitter *self, size_t index, struct row *row,
                         const struct function_counts *function)
{
    const struct row *whole = &self->split.report->counts.items[index];
    struct error_sum errors = {0};
    bool is_estimate = false;
    EACH (column, self->columns_of_row[index]) {
        const struct sampling_frame *frame = &self->outcomes[*column].frame;
        const bool is_multiplexed = whole->running_ns < whole->enabled_ns;
        if (!frame->total ||
            (column_is_exact(&self->profile->columns.items[*column]) && !is_multiplexed))
            continue;
        const uint64_t count = reading_of(self, *column)->value;
        const struct sample_interval ends =
            function ? estimate_interval(frame, whole, count, function->task == SEVERAL_TASKS)
                     : estimate_rest_interval(frame, whole, count);
        error_sum_add(&errors, change_at(self, index, row, *column, ends.low),
                      change_at(self, index, row, *column, ends.high));
        is_estimate = true;
    }
    struct sample_interval *interval =
        is_estimate ? NEW(self->profile->arena, struct sample_interval, 1) : NULL;
    if (!interval)
        return;
    *interval = error_sum_around(errors, row->value);
    if (!row->subtracts)
        interval->low = MAX(interval->low, 0);
    row->sampled = interval;
}

/* A ratio of a few samples is noise, and a function has no time enabled to make a rate with. */
static bool has_sound_shadow(const struct splitter *self, size_t index, size_t part)
{
    const struct shadow_spec *spec = &self->split.aggregation->row_specs.items[index].shadow;
    EACH (step, spec->formula) {
        if (step->operation != OP_EVENT)
            continue;
        if (step->operand != SHADOW_OWN_COUNT && step->operand != SHADOW_PARTNER)
            return false;
        const size_t operand = step->operand == SHADOW_PARTNER ? spec->partner : index;
        const struct row *row = split_row(&self->split, operand, part);
        if (self->split.stays_whole[operand] ||
            (row->sampled && row->sampled->low <= row->value / 2))
            return false;
    }
    return true;
}

static void add_function(const struct splitter *self, const struct function_counts *function,
                         size_t index)
{
    const struct split *split = &self->split;
    struct part part = {.snapshot = self->snapshot};
    scope_set_text(&part.scope, SCOPE_OBJECT, function->object);
    scope_set_text(&part.scope, SCOPE_FUNCTION, function->name);
    put_counts(self, function->counts);
    split_set_part(split, index, &part);
    for (size_t i = 0; i < split->report->counts.count; i++) {
        struct row *row = split_row(split, i, index);
        if (split->stays_whole[i] || !status_has_value(row->status.code)) {
            *row = (struct row){0};
            continue;
        }
        row->note = function->note;
        add_interval(self, i, row, function);
    }
    for (size_t i = 0; i < split->report->counts.count; i++)
        if (!has_sound_shadow(self, i, index))
            split_row(split, i, index)->shadow = (struct shadow_metric){0};
}

/* Adds the last part. Its value comes from the rows, as each was scaled and rounded alone. */
static void add_rest(const struct splitter *self, size_t index)
{
    const struct split *split = &self->split;
    const struct profile *profile = self->profile;
    struct part part = {.snapshot = self->snapshot};
    scope_set_text(&part.scope, SCOPE_FUNCTION, ROW_UNATTRIBUTED_NAME);
    for (size_t i = 0; i < profile->columns.count; i++)
        if (profile->columns.items[i].period)
            reading_of(self, i)->value =
                self->outcomes[i].frame.total - self->outcomes[i].attributed;
    split_set_part(split, index, &part);
    for (size_t i = 0; i < split->report->counts.count; i++) {
        const struct row *whole = &split->report->counts.items[i];
        struct row *rest = split_row(split, i, index);
        value_t left = whole->value;
        for (const struct row *row = split_row(split, i, 0); row < rest; row++)
            left -= row->value;
        if (split->stays_whole[i] || !row_adds_up(whole) || left == 0) {
            *rest = (struct row){0};
            continue;
        }
        add_interval(self, i, rest, NULL);
        rest->value = left;
        rest->shadow = (struct shadow_metric){0};
        const struct profile_column *first =
            &profile->columns.items[self->columns_of_row[i].items[0]];
        rest->note = column_member(first)->evsel->open_as_user ? rest_with_kernel_note : rest_note;
        if (rest->status.code == STATUS_PARTIAL || !rest->sampled)
            rest->note = NULL;
    }
}

struct ranked_function {
    value_t value;
    const struct function_counts *function;
};

static int largest_first(const void *a, const void *b)
{
    const struct ranked_function *first = a;
    const struct ranked_function *second = b;
    const int order = ORDER(second->value, first->value);
    return order ? order : ORDER(first->function, second->function);
}

static void add_functions(const struct splitter *self, struct arena *scratch, size_t leading_row)
{
    ARRAY(struct ranked_function) ranking = {0};
    EACH (function, self->profile->functions) {
        put_counts(self, function->counts);
        const struct row row = evaluate_row(self, leading_row);
        APPEND(
            scratch, ranking,
            (struct ranked_function){status_has_value(row.status.code) ? row.value : 0, function});
    }
    SORT(ranking, largest_first);
    for (size_t i = 0; i < ranking.count; i++)
        add_function(self, ranking.items[i].function, i);
}

void function_rows_split(const struct profile *profile, const struct plan *plan,
                         const struct aggregation *aggregation, const struct reading *total,
                         struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct arena *arena = profile->arena;
    struct splitter self = {profile,
                            plan,
                            total,
                            .outcomes =
                                NEW(&scratch, struct column_outcome, profile->columns.count),
                            .columns_of_row = NEW(&scratch, index_list, report->counts.count),
                            .snapshot = NEW(&scratch, struct reading, plan_snapshot_size(plan))};
    arena->failed |= scratch.failed;
    if (!split_init(&self.split, arena, aggregation, report, profile->functions.count + 1))
        return;
    for (size_t slot = plan->counter_slots; slot < plan_snapshot_size(plan); slot++)
        self.snapshot[slot].status = unsampled;
    for (size_t column = 0; column < profile->columns.count; column++)
        if (profile->columns.items[column].group->targets.count)
            prepare_column(&self, column);
    const size_t leading_row = choose_rows(&self, &scratch);
    if (leading_row == NOWHERE) {
        report_warn(arena, report, no_samples);
        return;
    }
    add_functions(&self, &scratch, leading_row);
    add_rest(&self, profile->functions.count);
    split_finish(&self.split, WHOLE_IN_TOTALS);
    arena->failed |= scratch.failed;
}
