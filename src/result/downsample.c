#include "result/downsample.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "result/report.h"

/* One interval of -I, while it is added to the series of each event. */
struct tick {
    struct arena *arena;
    size_t point; /* the index of the point that the interval goes into */
    uint64_t end_ns, elapsed_ns;
    uint64_t shortest_ns; /* the shortest interval that gives a reliable rate */
    bool is_system_wide;
};

void downsampled_point_merge(struct downsampled_point *point, const struct downsampled_point *other)
{
    value_range_merge(&point->extent, &other->extent);
    point->area += other->area;
    point->time_ns += other->time_ns;
    point->is_inexact |= other->is_inexact;
}

value_t downsampled_point_mean(const struct downsampled_point *point)
{
    return MIN(MAX(point->area / point->time_ns, point->extent.least), point->extent.most);
}

static void raise_peak(float *peak, float value)
{
    if (isnan(*peak) || value > *peak)
        *peak = value;
}

/* Merges neighbouring points in pairs, which frees the second half of every series. */
static void halve(struct downsampler *self)
{
    for (size_t index = 0; index < LENGTH(self->series); index++) {
        struct event_series *series = self->series[index];
        for (size_t i = 0; series && i < DOWNSAMPLE_POINTS; i++) {
            const struct downsampled_point from = series->points[i];
            series->points[i] = (struct downsampled_point){0};
            downsampled_point_merge(&series->points[i / 2], &from);
            EACH (scope_series, series->by_scope) {
                const float peak = scope_series->peaks[i];
                scope_series->peaks[i] = NAN;
                raise_peak(&scope_series->peaks[i / 2], peak);
            }
        }
    }
    for (size_t i = 0; i < DOWNSAMPLE_POINTS / 2; i++) {
        self->spans[i].intervals = self->spans[2 * i].intervals + self->spans[2 * i + 1].intervals;
        self->spans[i].end_ns = self->spans[2 * i + 1].end_ns;
    }
    memset(self->spans + DOWNSAMPLE_POINTS / 2, 0, sizeof self->spans / 2);
    self->halvings++;
}

static struct event_series *event_series_new(struct arena *arena, const row_list *event)
{
    const struct row *row = event->items;
    const size_t by_scope = event->count > 1 ? MIN(event->count, (size_t)DOWNSAMPLE_SCOPES) : 0;
    struct event_series *series = NEW(arena, struct event_series, 1);
    if (!series)
        return NULL;
    series->subject = (struct row){.event = arena_copy(arena, row->event),
                                   .unit = arena_copy(arena, row->unit),
                                   .is_metric = !row_adds_up(row),
                                   .is_averaged = total_is_mean(row),
                                   .is_cpu_time = row->is_cpu_time};
    series->is_rate = row_adds_up(row) && !row->is_level;
    series->scopes = event->count;
    series->by_scope.items = NEW(arena, struct scope_series, by_scope);
    series->by_scope.count = series->by_scope.items ? by_scope : 0;
    /* Row r goes to by_scope[r * by_scope / rows], so each of these has a range of rows. */
    for (size_t i = 0; i < series->by_scope.count; i++) {
        struct scope_series *range = &series->by_scope.items[i];
        range->first = scope_copy(arena, row[howmany(i * event->count, by_scope)].scope);
        range->last = scope_copy(arena, row[((i + 1) * event->count - 1) / by_scope].scope);
        for (size_t point = 0; point < DOWNSAMPLE_POINTS; point++)
            range->peaks[point] = NAN;
    }
    return series;
}

static bool plotted_value(const struct tick *tick, const struct event_series *series,
                          const struct row *row, value_t *value)
{
    if (!status_has_value(row->status.code) || !tick->elapsed_ns)
        return false;
    *value = series->is_rate ? row->value * NS_PER_SECOND / tick->elapsed_ns : row->value;
    return true;
}

/*
 * A few events in a very short interval, such as the last of a run, would make a false spike in the
 * rate. So for the minimum and maximum, such an interval is averaged with the one before.
 */
static void add_value(const struct tick *tick, struct event_series *series, value_t value)
{
    struct downsampled_point *point = &series->points[tick->point];
    const value_t own_ns = tick->elapsed_ns;
    const value_t borrowed_ns =
        own_ns < tick->shortest_ns && series->is_rate ? series->previous_ns : 0;
    const value_t smoothed =
        borrowed_ns > 0 ? (series->previous * borrowed_ns + value * own_ns) / (borrowed_ns + own_ns)
                        : value;
    point->area += value * own_ns;
    point->time_ns += own_ns;
    value_range_add(&point->extent, smoothed);
    if (!series->measured++ || smoothed > series->peak) {
        series->peak = smoothed;
        series->peak_ns = tick->end_ns;
    }
    series->previous = smoothed;
    series->previous_ns = borrowed_ns + own_ns;
}

/*
 * Corrects the length of an interval. On a busy machine a counter may be read long after the tick's
 * time was taken, which would make a false spike and then a false dip. Counters of whole CPUs are
 * always enabled, so their time enabled is the true length. A row holds the sum of its counters'
 * times, and the ratio of that to the elapsed time so far gives the number of counters.
 */
static void correct_length(struct tick *tick, struct event_series *series, const row_list *event)
{
    value_t enabled_ns = 0;
    if (!tick->is_system_wide || !tick->elapsed_ns)
        return;
    EACH (row, *event) {
        if (row->status.code > STATUS_SCALED || !row->enabled_ns ||
            scope_has(&row->scope, SCOPE_CGROUP))
            return;
        enabled_ns += row->enabled_ns;
    }
    series->enabled_ns += enabled_ns;
    series->elapsed_ns += tick->elapsed_ns;
    const value_t counters = series->enabled_ns / series->elapsed_ns + 0.5L;
    if (counters >= 1 && counters < UINT32_MAX)
        tick->elapsed_ns = (uint64_t)MIN(enabled_ns / (uint32_t)counters, INT64_MAX);
}

static void add_event(struct tick tick, struct event_series **slot, const row_list *event)
{
    if (!*slot)
        *slot = event_series_new(tick.arena, event);
    struct event_series *series = *slot;
    const struct row whole = total_row(event);
    value_t value = 0;
    if (!series)
        return;
    correct_length(&tick, series, event);
    if (whole.status.code > series->subject.status.code)
        series->subject.status =
            status_new(whole.status.code,
                       whole.status.reason ? arena_copy(tick.arena, whole.status.reason) : NULL);
    if (plotted_value(&tick, series, &whole, &value)) {
        add_value(&tick, series, value);
        series->points[tick.point].is_inexact |= whole.status.code != STATUS_COUNTED;
    } else {
        series->previous_ns = 0;
    }
    /* For the peaks by scope, the events of a very short interval are spread over shortest_ns. */
    const value_t share = series->is_rate && tick.elapsed_ns < tick.shortest_ns
                              ? (value_t)tick.elapsed_ns / tick.shortest_ns
                              : 1;
    for (size_t i = 0; series->by_scope.count && i < event->count; i++) {
        struct scope_series *scope_series =
            &series->by_scope.items[i * series->by_scope.count / event->count];
        if (plotted_value(&tick, series, &event->items[i], &value))
            raise_peak(&scope_series->peaks[tick.point], (float)(value * share));
    }
}

void downsampler_add(struct downsampler *downsampler, struct arena *arena,
                     const struct report *report, const struct interval *interval)
{
    if (downsampler->intervals >> downsampler->halvings == DOWNSAMPLE_POINTS)
        halve(downsampler);
    const struct tick tick = {.arena = arena,
                              .end_ns = interval->time_ns,
                              .point = (size_t)(downsampler->intervals++ >> downsampler->halvings),
                              .elapsed_ns = interval->elapsed_ns,
                              .shortest_ns = report->interval_ns / 4,
                              .is_system_wide = report->cpus != NULL};
    downsampler->spans[tick.point].end_ns = interval->time_ns;
    downsampler->spans[tick.point].intervals++;
    size_t index = 0;
    for (size_t next = 0; next < interval->counts.count; index++) {
        const row_list event = rows_next_event(&interval->counts, &next);
        if (index >= DOWNSAMPLE_EVENTS)
            continue;
        add_event(tick, &downsampler->series[2 * index], &event);
        /* The shadow metric of a CPU time gets no series, because it equals that event's rate. */
        struct row shadow = row_of_shadow(event.items);
        if (shadow.event && event.count == 1 && !event.items->is_cpu_time)
            add_event(tick, &downsampler->series[2 * index + 1], &(row_list){&shadow, 1, 1});
    }
    downsampler->events = MAX(downsampler->events, index);
}

size_t downsampler_points(const struct downsampler *downsampler)
{
    return downsampler->intervals
               ? (size_t)((downsampler->intervals - 1) >> downsampler->halvings) + 1
               : 0;
}
