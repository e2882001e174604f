#include "result/downsample.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "result/total.h"

/* The interval that is being added. */
struct tick {
    struct arena *arena;
    const struct interval *interval;
    size_t point;
    uint64_t elapsed_ns;
    uint64_t shortest_ns; /* that is no stub */
    bool is_of_cpus;
};

static bool is_stub(const struct tick *tick)
{
    return tick->elapsed_ns < tick->shortest_ns;
}

static void extent_merge(struct extent *extent, const struct extent *other)
{
    if (!other->count)
        return;
    extent->least = extent->count ? MIN(extent->least, other->least) : other->least;
    extent->most = extent->count ? MAX(extent->most, other->most) : other->most;
    extent->count += other->count;
}

void extent_add(struct extent *extent, amount value)
{
    extent_merge(extent, &(struct extent){value, value, 1});
}

void envelope_point_merge(struct envelope_point *point, const struct envelope_point *other)
{
    extent_merge(&point->extent, &other->extent);
    point->area += other->area;
    point->time_ns += other->time_ns;
    point->is_inexact |= other->is_inexact;
}

amount envelope_point_mean(const struct envelope_point *point)
{
    return MIN(MAX(point->area / point->time_ns, point->extent.least), point->extent.most);
}

static void raise_peak(float *peak, float figure)
{
    if (isnan(*peak) || figure > *peak)
        *peak = figure;
}

static void halve_course(struct course *course)
{
    for (size_t i = 0; i < ENVELOPE_POINTS; i++) {
        const struct envelope_point from = course->points[i];
        course->points[i] = (struct envelope_point){0};
        envelope_point_merge(&course->points[i / 2], &from);
    }
    EACH (lane, course->lanes)
        for (size_t i = 0; i < ENVELOPE_POINTS; i++) {
            const float from = lane->peaks[i];
            lane->peaks[i] = NAN;
            raise_peak(&lane->peaks[i / 2], from);
        }
}

static void halve(struct envelope *self)
{
    for (size_t i = 0; i < LENGTH(self->courses); i++)
        if (self->courses[i])
            halve_course(self->courses[i]);
    for (size_t i = 0; i < ENVELOPE_POINTS / 2; i++) {
        self->spans[i].intervals = self->spans[2 * i].intervals + self->spans[2 * i + 1].intervals;
        self->spans[i].end_ns = self->spans[2 * i + 1].end_ns;
    }
    memset(self->spans + ENVELOPE_POINTS / 2, 0, sizeof self->spans / 2);
    self->halvings++;
}

static struct course *begin_course(struct arena *arena, const row_list *event)
{
    const struct row *row = event->items;
    const size_t lanes = event->count > 1 ? MIN(event->count, (size_t)ENVELOPE_LANES) : 0;
    struct course *course = NEW(arena, struct course, 1);
    if (!course)
        return NULL;
    course->subject = (struct row){.event = arena_copy(arena, row->event),
                                   .unit = arena_copy(arena, row->unit),
                                   .is_metric = !row_adds_up(row),
                                   .is_averaged = overall_is_mean(row),
                                   .is_cpu_time = row->is_cpu_time};
    course->is_rate = row_adds_up(row) && !row->is_level;
    course->scopes = event->count;
    course->lanes.items = NEW(arena, struct lane, lanes);
    course->lanes.count = course->lanes.items ? lanes : 0;
    EACH (lane, course->lanes)
        for (size_t i = 0; i < ENVELOPE_POINTS; i++)
            lane->peaks[i] = NAN;
    for (size_t i = 0, next = 0; course->lanes.count && i < event->count; i++) {
        struct lane *lane = &course->lanes.items[i * lanes / event->count];
        lane->last = scope_copy(arena, row[i].scope);
        if (lane == &course->lanes.items[next]) {
            lane->first = lane->last;
            next++;
        }
    }
    return course;
}

static bool find_figure(const struct tick *tick, const struct course *course, const struct row *row,
                        amount *figure)
{
    if (!status_has_value(row->verdict.status) || !tick->elapsed_ns)
        return false;
    *figure = course->is_rate ? row->value * NS_PER_SECOND / tick->elapsed_ns : row->value;
    return true;
}

/*
 * A stub of an interval, such as the one that ends a run, would make a towering rate of a few
 * events. So its extremes are taken over it and the interval before it together.
 */
static void add_figure(const struct tick *tick, struct course *course, amount figure)
{
    struct envelope_point *point = &course->points[tick->point];
    const amount own_ns = tick->elapsed_ns;
    const amount lent_ns = is_stub(tick) && course->is_rate ? course->previous_ns : 0;
    const amount steadied =
        lent_ns > 0 ? (course->previous * lent_ns + figure * own_ns) / (lent_ns + own_ns) : figure;
    point->area += figure * own_ns;
    point->time_ns += own_ns;
    extent_add(&point->extent, steadied);
    if (!course->measured++ || steadied > course->peak) {
        course->peak = steadied;
        course->peak_ns = tick->interval->time_ns;
    }
    course->previous = steadied;
    course->previous_ns = lent_ns + own_ns;
}

/*
 * On a busy machine a counter may be read long after the tick's time was taken, which would make a
 * false spike and a false dip. Those of whole CPUs are always enabled, so their own time is the
 * true one. A row has the sum of its counters' times, and the run so far tells how many they are.
 */
static struct tick own_tick(const struct tick *tick, struct course *course, const row_list *event)
{
    struct tick own = *tick;
    amount enabled_ns = 0;
    if (!tick->is_of_cpus || !tick->elapsed_ns)
        return own;
    EACH (row, *event) {
        if (row->verdict.status > STATUS_SCALED || !row->enabled_ns ||
            scope_has(&row->scope, SCOPE_CGROUP))
            return own;
        enabled_ns += row->enabled_ns;
    }
    course->enabled_ns += enabled_ns;
    course->elapsed_ns += tick->elapsed_ns;
    const amount counters = course->enabled_ns / course->elapsed_ns + 0.5L;
    if (counters >= 1 && counters < UINT32_MAX)
        own.elapsed_ns = (uint64_t)MIN(enabled_ns / (uint32_t)counters, INT64_MAX);
    return own;
}

static void add_event(const struct tick *common, struct course **slot, const row_list *event)
{
    struct course *course = *slot = *slot ? *slot : begin_course(common->arena, event);
    const struct row whole = overall_row(event);
    amount figure = 0;
    if (!course)
        return;
    const struct tick own = own_tick(common, course, event);
    const struct tick *tick = &own;
    if (whole.verdict.status > course->subject.verdict.status)
        course->subject.verdict = (struct verdict){
            whole.verdict.status,
            whole.verdict.reason ? arena_copy(tick->arena, whole.verdict.reason) : NULL};
    if (find_figure(tick, course, &whole, &figure)) {
        add_figure(tick, course, figure);
        course->points[tick->point].is_inexact |= whole.verdict.status != STATUS_COUNTED;
    } else {
        course->previous_ns = 0;
    }
    /* In a lane, a stub's events are spread over the shortest interval that is no stub. */
    const amount share =
        is_stub(tick) && course->is_rate ? (amount)tick->elapsed_ns / tick->shortest_ns : 1;
    for (size_t i = 0; course->lanes.count && i < event->count; i++) {
        struct lane *lane = &course->lanes.items[i * course->lanes.count / event->count];
        if (find_figure(tick, course, &event->items[i], &figure))
            raise_peak(&lane->peaks[tick->point], (float)(figure * share));
    }
}

/* That of a CPU time would only say again what its rate says. */
static void add_ratio(const struct tick *tick, struct course **slot, const row_list *event)
{
    if (event->count > 1 || event->items->is_cpu_time)
        return;
    EACH (metric, tick->interval->metrics)
        if (&tick->interval->counts.items[metric->row] == event->items) {
            struct row row = {.event = metric->name,
                              .unit = metric->unit,
                              .verdict = metric->verdict,
                              .is_metric = true,
                              .value = metric->value};
            add_event(tick, slot, &(row_list){&row, 1, 1});
            return;
        }
}

void envelope_add(struct envelope *envelope, struct arena *arena, const struct report *report,
                  const struct interval *interval)
{
    if (envelope->intervals >> envelope->halvings == ENVELOPE_POINTS)
        halve(envelope);
    const struct tick tick = {.arena = arena,
                              .interval = interval,
                              .point = (size_t)(envelope->intervals++ >> envelope->halvings),
                              .elapsed_ns = interval->elapsed_ns,
                              .shortest_ns = report->interval_ns / 4,
                              .is_of_cpus = report->cpus != NULL};
    envelope->spans[tick.point].end_ns = interval->time_ns;
    envelope->spans[tick.point].intervals++;
    size_t index = 0;
    for (size_t next = 0; next < interval->counts.count; index++) {
        const row_list event = rows_next_event(&interval->counts, &next);
        if (index < ENVELOPE_EVENTS) {
            add_event(&tick, &envelope->courses[2 * index], &event);
            add_ratio(&tick, &envelope->courses[2 * index + 1], &event);
        }
    }
    envelope->events = MAX(envelope->events, index);
}

size_t envelope_points(const struct envelope *envelope)
{
    return envelope->intervals ? (size_t)((envelope->intervals - 1) >> envelope->halvings) + 1 : 0;
}
