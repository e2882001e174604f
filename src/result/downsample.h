/*
 * Keeps a time series of each event over any number of intervals, in constant memory. Neighbouring
 * intervals share a point, which keeps their extremes, so that no spike is averaged away.
 */
#pragma once

#include "result/statistics.h"

enum {
    DOWNSAMPLE_POINTS = 512,
    DOWNSAMPLE_EVENTS = 48,
    DOWNSAMPLE_SCOPES = 32,
};

struct downsampled_point {
    struct value_range extent; /* of the intervals that had a value */
    value_t area, time_ns;     /* the mean of the intervals is area / time_ns */
    bool is_inexact;           /* an interval was scaled or partial */
};

void downsampled_point_merge(struct downsampled_point *point,
                             const struct downsampled_point *other);
/* The mean of a point that has a value, clamped to its extent so that it shows no false spike. */
value_t downsampled_point_mean(const struct downsampled_point *point);

/* The peaks of one scope of a split event, or of a few neighbouring scopes. */
struct scope_series {
    struct scope first, last;
    float peaks[DOWNSAMPLE_POINTS]; /* NaN where nothing was measured */
};

struct event_series {
    struct row subject; /* the event's name and kind, and its weakest status in any interval */
    bool is_rate;       /* the values are per second */
    size_t scopes;
    ARRAY(struct scope_series) by_scope;
    struct downsampled_point points[DOWNSAMPLE_POINTS];
    value_t peak;
    uint64_t peak_ns, measured; /* when the peak's interval ended; intervals with a value */
    value_t previous, previous_ns;
    value_t enabled_ns, elapsed_ns; /* the sums so far, over its counters and over the intervals */
};

/* Zeroed, it has seen no interval. */
struct downsampler {
    /* Each event has its own series, and then that of its shadow metric. Either may be NULL. */
    struct event_series *series[2 * DOWNSAMPLE_EVENTS];
    size_t events; /* including any past DOWNSAMPLE_EVENTS, which have no series */
    uint64_t intervals;
    unsigned halvings; /* each point stands for 2 to this power intervals */
    struct {
        uint64_t end_ns, intervals;
    } spans[DOWNSAMPLE_POINTS];
};

/* Adds an interval, and keeps no pointer into it. */
void downsampler_add(struct downsampler *downsampler, struct arena *arena,
                     const struct report *report, const struct interval *interval);
size_t downsampler_points(const struct downsampler *downsampler);
