#include "result/repeats.h"

#include <stdlib.h>
#include <string.h>

#include "result/statistics.h"

enum { MOST_OUTLIERS = 3 }; /* to warn of */

/* One row of one repeat. */
struct sample {
    size_t event, repeat;
    const struct row *row;
};

struct combiner {
    struct arena *arena, *scratch;
    const report_list *repeats;
    size_t count; /* of those that are in the means */
    value_t *values;
    bool *is_outlier; /* for each */
    size_t outliers;
    struct report *report;
};

/* A task's row may be in some repeats only, so rows are matched by scope and not by place. */
static int compare_places(const struct row *a, const struct row *b)
{
    const int order = row_is_rest(a) - row_is_rest(b);
    return order ? order : scope_compare(&a->scope, &b->scope);
}

static int compare_cells(const struct sample *a, const struct sample *b)
{
    return a->event != b->event ? ORDER(a->event, b->event) : compare_places(a->row, b->row);
}

static int by_cell(const void *first, const void *second)
{
    const struct sample *a = first;
    const struct sample *b = second;
    const int order = compare_cells(a, b);
    return order ? order : ORDER(a->repeat, b->repeat);
}

static void note_outlier(struct combiner *self, size_t repeat, const char *what, const char *unit,
                         value_t value, value_t median)
{
    if (self->is_outlier[repeat])
        return;
    self->is_outlier[repeat] = true;
    if (self->outliers++ < MOST_OUTLIERS)
        report_warn(
            self->arena, self->report,
            arena_printf(self->arena,
                         "run %zu is an outlier: its %s was %.12Lg%s%s, and the median %.12Lg%s",
                         repeat + 1, what, value, unit && *unit ? " " : "", unit ? unit : "",
                         median, repeat == 0 && value > median ? ". --warmup 1 may help" : ""));
}

/* Those without a sample are tasks that did not run in that repeat. */
static const struct stats *stats_of(struct combiner *self, const struct sample *first,
                                    const struct sample *end)
{
    struct stats *stats = NEW(self->arena, struct stats, 1);
    if (!stats)
        return NULL;
    /* A region that was not entered counted nothing, but has no ratio. */
    const bool has_zero =
        !first->row->calls || row_adds_up(first->row) || (size_t)(end - first) >= self->count;
    memset(self->values, 0, self->count * sizeof *self->values);
    for (const struct sample *sample = first; sample < end; sample++)
        self->values[has_zero ? sample->repeat : (size_t)(sample - first)] += sample->row->value;
    *stats = statistics_of(self->values, has_zero ? self->count : (size_t)(end - first));
    /* Among many scopes some would always stand out, and so would the rarest of events. */
    if (first->row->scope.keys || stats->median < 100)
        return stats;
    const value_t deviation = statistics_deviation(self->values, stats);
    for (const struct sample *sample = first; sample < end; sample++)
        if (statistics_is_outlier(sample->row->value, stats, deviation))
            note_outlier(self, sample->repeat, first->row->event, first->row->unit,
                         sample->row->value, stats->median);
    return stats;
}

static const struct calls *pooled_calls(const struct combiner *self, const struct sample *first,
                                        const struct sample *end)
{
    struct calls *calls = NEW(self->arena, struct calls, 1);
    if (!calls)
        return NULL;
    for (const struct sample *sample = first; sample < end; sample++)
        if (sample->row->calls)
            *calls = calls_merged(*calls, *sample->row->calls);
    calls->finished /= self->count;
    calls->open /= self->count;
    return calls;
}

static struct row mean_row(struct combiner *self, const struct sample *first,
                           const struct sample *end)
{
    struct row mean = *first->row;
    value_t raw = 0;
    value_t enabled_ns = 0;
    value_t running_ns = 0;
    size_t processes = 0;
    for (const struct sample *sample = first; sample < end; sample++) {
        mean.status = status_weaker(mean.status, sample->row->status);
        mean.note = mean.note ? mean.note : sample->row->note;
        raw += sample->row->raw;
        enabled_ns += sample->row->enabled_ns;
        running_ns += sample->row->running_ns;
        processes += sample->row->ancestry.processes;
    }
    mean.calls = mean.calls ? pooled_calls(self, first, end) : NULL;
    mean.raw = raw / self->count;
    mean.enabled_ns = (uint64_t)(enabled_ns / self->count);
    mean.running_ns = (uint64_t)(running_ns / self->count);
    mean.ancestry.processes = (uint32_t)((processes + self->count - 1) / self->count);
    mean.stats = status_has_value(mean.status.code) ? stats_of(self, first, end) : NULL;
    mean.value = mean.stats ? mean.stats->mean : 0;
    return mean;
}

/* A row has a mean shadow metric only if it has one in every repeat. */
static struct shadow_metric mean_shadow(const struct sample *first, const struct sample *end)
{
    struct shadow_metric mean = first->row->shadow;
    value_t total = 0;
    for (const struct sample *sample = first; sample < end; sample++) {
        if (!sample->row->shadow.name)
            return (struct shadow_metric){0};
        mean.status = status_weaker(mean.status, sample->row->shadow.status);
        total += sample->row->shadow.value;
    }
    mean.value = total / (value_t)(end - first);
    return mean;
}

static void average(struct combiner *self, bool of_totals, row_list *rows)
{
    ARRAY(struct sample) samples = {0};
    for (size_t repeat = 0; repeat < self->count; repeat++) {
        const struct report *from = &self->repeats->items[repeat];
        const row_list *all = of_totals ? &from->totals : &from->counts;
        for (size_t next = 0, event = 0; next < all->count; event++) {
            const row_list of_event = rows_next_event(all, &next);
            EACH (row, of_event)
                APPEND(self->scratch, samples, (struct sample){event, repeat, row});
        }
    }
    SORT(samples, by_cell);
    *rows = (row_list){0};
    for (size_t first = 0, end = 0; first < samples.count; first = end) {
        while (end < samples.count && !compare_cells(&samples.items[first], &samples.items[end]))
            end++;
        struct row mean = mean_row(self, samples.items + first, samples.items + end);
        mean.shadow = mean_shadow(samples.items + first, samples.items + end);
        APPEND(self->arena, *rows, mean);
    }
}

static int by_place(const void *a, const void *b)
{
    return compare_places(*(struct row *const *)a, *(struct row *const *)b);
}

/* Each repeat numbered its commands in its own order of birth. */
static void renumber(struct arena *scratch, const row_list *rows)
{
    ARRAY(struct row *) numbered = {0};
    EACH (row, *rows)
        if (row->ancestry.serial)
            APPEND(scratch, numbered, row);
    SORT(numbered, by_place);
    uint32_t serial = 0;
    EACH (row, numbered) {
        serial += row == numbered.items || by_place(row, row - 1);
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
        /* One that names a process would be new in each repeat. */
        EACH (warning, repeat->warnings)
            if (repeat == self->repeats->items || report->warnings.count < 10)
                report_warn(self->arena, report, *warning);
    }
}

void repeats_combine(struct arena *arena, const report_list *repeats, size_t whole,
                     struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct combiner self = {arena,
                            &scratch,
                            repeats,
                            whole,
                            NEW(&scratch, value_t, whole),
                            NEW(&scratch, bool, whole),
                            .report = report};
    *report = repeats->items[0];
    report->repeats = whole;
    report->runs.items = NULL;
    report->runs.count = report->runs.capacity = 0;
    report->warnings = (string_list){0};
    keep_runs(&self);
    if (self.values && self.is_outlier) {
        average(&self, true, &report->totals);
        average(&self, false, &report->counts);
        renumber(&scratch, &report->counts);
    }
    if (self.outliers > MOST_OUTLIERS)
        report_warn(arena, report,
                    arena_printf(arena,
                                 "%zu of the %zu runs are outliers in all; they stay in the means",
                                 self.outliers, whole));
    arena->failed |= scratch.failed;
}
