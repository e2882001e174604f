#include "result/repeats.h"

#include <stdlib.h>
#include <string.h>

#include "result/calls.h"
#include "result/function_profile.h"
#include "result/statistics.h"
#include "result/threshold.h"

enum { MOST_OUTLIERS = 3 }; /* the most that get a warning each */

/* One row of one repeat. */
struct repeat_row {
    size_t event, repeat;
    const struct row *row;
};

struct combiner {
    struct arena *arena, *scratch;
    const report_list *repeats;
    size_t count; /* how many repeats are in the means */
    value_t *values;
    bool *is_outlier; /* for each repeat */
    size_t outliers;
    bool has_functions;
    struct path_index paths;
    struct report *report;
};

/* A task's row may be in only some repeats, so rows are matched by scope and not by index. */
static int compare_scopes(const struct row *a, const struct row *b)
{
    const int order = row_is_unattributed(a) - row_is_unattributed(b);
    return order ? order : scope_compare(&a->scope, &b->scope);
}

static int compare_means(const struct repeat_row *a, const struct repeat_row *b)
{
    return a->event != b->event ? ORDER(a->event, b->event) : compare_scopes(a->row, b->row);
}

static int by_mean(const void *first, const void *second)
{
    const struct repeat_row *a = first;
    const struct repeat_row *b = second;
    const int order = compare_means(a, b);
    return order ? order : ORDER(a->repeat, b->repeat);
}

static void note_outlier(struct combiner *self, const struct repeat_row *input, value_t median)
{
    const struct row *row = input->row;
    if (self->is_outlier[input->repeat])
        return;
    self->is_outlier[input->repeat] = true;
    const char *advice = !input->repeat && row->value > median ? ". --warmup 1 may help" : "";
    if (self->outliers++ < MOST_OUTLIERS)
        report_warn(
            self->arena, self->report,
            arena_printf(self->arena,
                         "run %zu is an outlier: its %s was %.12Lg%s%s, and the median %.12Lg%s",
                         input->repeat + 1, row->event, row->value, *row->unit ? " " : "",
                         row->unit, median, advice));
}

/* Gives one row's statistics, and warns of outliers. A repeat without the row counts as 0. */
static const struct stats *stats_of(struct combiner *self, const struct repeat_row *first,
                                    const struct repeat_row *end)
{
    struct stats *stats = NEW(self->arena, struct stats, 1);
    if (!stats)
        return NULL;
    /* A region, a function or a command that did not run has a count of 0, but no ratio at all. */
    const bool has_zero = row_adds_up(first->row) || (size_t)(end - first) >= self->count;
    memset(self->values, 0, self->count * sizeof *self->values);
    for (const struct repeat_row *input = first; input < end; input++)
        self->values[has_zero ? input->repeat : (size_t)(input - first)] += input->row->value;
    *stats = statistics_of(self->values, has_zero ? self->count : (size_t)(end - first));
    /* Split rows, operands and rare events are not checked, as some would always stand out. */
    if (first->row->scope.keys || first->row->is_operand || stats->median < 100)
        return stats;
    const value_t deviation = statistics_deviation(self->values, stats);
    for (const struct repeat_row *input = first; input < end; input++)
        if (statistics_is_outlier(input->row->value, stats, deviation))
            note_outlier(self, input, stats->median);
    return stats;
}

static const struct calls *mean_calls(const struct combiner *self, const struct repeat_row *first,
                                      const struct repeat_row *end)
{
    SCOPED_ARENA scratch = {0};
    calls_input_list inputs = {0};
    for (const struct repeat_row *input = first; input < end; input++)
        APPEND(&scratch, inputs, (struct calls_input){.row = input->row});
    self->arena->failed |= scratch.failed;
    return calls_combine(self->arena, &self->paths, &inputs,
                         (struct calls_rule){self->count, row_adds_up(first->row)});
}

static struct row mean_row(struct combiner *self, const struct repeat_row *first,
                           const struct repeat_row *end)
{
    struct row mean = *first->row;
    value_t raw = 0;
    value_t enabled_ns = 0;
    value_t running_ns = 0;
    value_t shadow = 0;
    bool has_shadow = true;    /* only if the row has a shadow metric in every repeat */
    bool notes_differ = false; /* as they do where each repeat drew its own period of sampling */
    size_t processes = 0;
    struct threshold_tally verdicts = {0};
    for (const struct repeat_row *input = first; input < end; input++) {
        const struct row *row = input->row;
        mean.status = status_weaker(mean.status, row->status);
        mean.note = mean.note ? mean.note : row->note;
        notes_differ |= row->note && strcmp(row->note, mean.note) != 0;
        threshold_tally_add(&verdicts, row);
        raw += row->raw;
        enabled_ns += row->enabled_ns;
        running_ns += row->running_ns;
        processes += row->ancestry.processes;
        has_shadow &= row->shadow.name != NULL;
        mean.shadow.status = status_weaker(mean.shadow.status, row->shadow.status);
        shadow += row->shadow.value;
    }
    mean.calls = mean.calls ? mean_calls(self, first, end) : NULL;
    if (notes_differ && !mean.scope.keys && self->has_functions)
        mean.note = arena_printf(self->arena, "%s, in the first run", mean.note);
    /* The spread of the repeats includes the error of sampling, so their interval replaces its. */
    mean.sampled = self->count > 1 ? NULL : mean.sampled;
    mean.shadow.value = shadow / (value_t)(end - first);
    mean.shadow = has_shadow ? mean.shadow : (struct shadow_metric){0};
    mean.raw = raw / self->count;
    mean.enabled_ns = (uint64_t)(enabled_ns / self->count);
    mean.running_ns = (uint64_t)(running_ns / self->count);
    mean.ancestry.processes = (uint32_t)((processes + self->count - 1) / self->count);
    mean.stats = status_has_value(mean.status.code) ? stats_of(self, first, end) : NULL;
    mean.value = mean.stats ? mean.stats->mean : 0;
    mean.threshold = threshold_of_mean(&verdicts, &mean);
    return mean;
}

static void average(struct combiner *self, bool of_totals, row_list *rows)
{
    ARRAY(struct repeat_row) inputs = {0};
    for (size_t repeat = 0; repeat < self->count; repeat++) {
        const struct report *from = &self->repeats->items[repeat];
        const row_list *all = of_totals ? &from->totals : &from->counts;
        const bool has_functions = !of_totals && report_has_functions(from);
        for (size_t next = 0, next_total = 0, event = 0; next < all->count; event++) {
            const row_list of_event = rows_next_event(all, &next);
            /* An event that occurred in no function of this repeat may have only its total. */
            if (has_functions && totals_next_match(&from->totals, of_event.items, &next_total))
                event = next_total - 1;
            EACH (row, of_event)
                APPEND(self->scratch, inputs, (struct repeat_row){event, repeat, row});
        }
    }
    SORT(inputs, by_mean);
    *rows = (row_list){0};
    for (size_t first = 0, end = 0; first < inputs.count; first = end) {
        while (end < inputs.count && !compare_means(&inputs.items[first], &inputs.items[end]))
            end++;
        const struct row mean = mean_row(self, inputs.items + first, inputs.items + end);
        APPEND(self->arena, *rows, mean);
    }
}

static int by_scope(const void *a, const void *b)
{
    return compare_scopes(*(struct row *const *)a, *(struct row *const *)b);
}

/* Each repeat numbered its commands in the order that they started, so they need new serials. */
static void renumber(struct arena *scratch, const row_list *rows)
{
    ARRAY(struct row *) numbered = {0};
    EACH (row, *rows)
        if (row->ancestry.serial)
            APPEND(scratch, numbered, row);
    SORT(numbered, by_scope);
    uint32_t serial = 0;
    EACH (row, numbered) {
        serial += row == numbered.items || by_scope(row, row - 1);
        (*row)->ancestry.serial = serial;
    }
}

static void keep_runs(const struct combiner *self)
{
    struct report *report = self->report;
    EACH (repeat, *self->repeats) {
        EACH (run, repeat->runs) {
            struct run kept = *run;
            kept.repeat = (size_t)(repeat - self->repeats->items);
            kept.is_left_out = kept.repeat >= self->count;
            APPEND(self->arena, report->runs, kept);
        }
        /* Warnings are limited, because one that names a process differs in each repeat. */
        EACH (warning, repeat->warnings)
            if (repeat == self->repeats->items || report->warnings.count < 10)
                report_warn(self->arena, report, *warning);
    }
}

void repeats_combine(struct arena *arena, const report_list *repeats, size_t whole,
                     struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct combiner self = {
        .arena = arena, .scratch = &scratch, .repeats = repeats, .count = whole, .report = report};
    self.values = NEW(&scratch, value_t, whole);
    self.is_outlier = NEW(&scratch, bool, whole);
    *report = repeats->items[0];
    self.has_functions = report_has_functions(report);
    report->repeats = whole;
    memset(&report->runs, 0, sizeof report->runs);
    report->warnings = (string_list){0};
    keep_runs(&self);
    for (size_t i = 0; i < whole; i++)
        path_index_add(&scratch, &self.paths, report_whole_counts(&repeats->items[i]));
    path_index_number(&self.paths);
    if (self.values && self.is_outlier) {
        average(&self, true, &report->totals);
        average(&self, false, &report->counts);
        renumber(&scratch, &report->counts);
        functions_renumber(&scratch, report);
    }
    if (self.outliers > MOST_OUTLIERS)
        report_warn(arena, report,
                    arena_printf(arena, "%zu of the %zu runs are outliers; they stay in the means",
                                 self.outliers, whole));
    arena->failed |= scratch.failed;
}
