/*
 * The course of each event over any number of intervals, in constant memory. Neighbouring
 * intervals share a point, which keeps their extremes, so that no spike is averaged away.
 */
#pragma once

#include "result/report.h"

enum {
    DOWNSAMPLE_POINTS = 512,
    DOWNSAMPLE_EVENTS = 48,
    DOWNSAMPLE_SCOPES = 32,
};

/* The least and the greatest of some figures. Zeroed, it has none. */
struct value_range {
    value_t least, most;
    uint64_t count;
};

void value_range_add(struct value_range *extent, value_t value);

struct downsampled_point {
    struct value_range extent; /* of the intervals that had a value */
    value_t area, time_ns;     /* their mean is one over the other */
    bool is_inexact;           /* one of them was not simply counted */
};

void downsampled_point_merge(struct downsampled_point *point,
                             const struct downsampled_point *other);
/* Of one that has a value. It stays within the extent, where a stub of an interval is no spike. */
value_t downsampled_point_mean(const struct downsampled_point *point);

/* One scope of an event that has several, or a few neighbouring ones. */
struct scope_series {
    struct scope first, last;
    float peaks[DOWNSAMPLE_POINTS]; /* NaN where nothing was measured */
};

struct event_series {
    struct row subject; /* its name and kind, and the weakest verdict of any interval */
    bool is_rate;       /* the figures are for each second */
    size_t scopes;
    ARRAY(struct scope_series) by_scope;
    struct downsampled_point points[DOWNSAMPLE_POINTS];
    value_t peak;
    uint64_t peak_ns, measured; /* when the peak's interval ended; how many had a value */
    value_t previous, previous_ns;
    value_t enabled_ns, elapsed_ns; /* so far, of its counters and of the intervals */
};

/* Zeroed, it has seen no interval. */
struct downsampler {
    /* For each event its own, and then that of the ratio beside it. Either may be NULL. */
    struct event_series *series[2 * DOWNSAMPLE_EVENTS];
    size_t events; /* those past the limit too */
    uint64_t intervals;
    unsigned halvings; /* each point stands for 2 to this power intervals */
    struct {
        uint64_t end_ns, intervals;
    } spans[DOWNSAMPLE_POINTS];
};

/* It keeps nothing of the interval's memory. */
void downsampler_add(struct downsampler *downsampler, struct arena *arena,
                     const struct report *report, const struct interval *interval);
size_t downsampler_points(const struct downsampler *downsampler);
