/*
 * The course of each event over any number of intervals, in constant memory. Neighbouring
 * intervals share a point, which keeps their extremes, so that no spike is averaged away.
 */
#pragma once

#include "result/report.h"

enum {
    ENVELOPE_POINTS = 512,
    ENVELOPE_EVENTS = 48,
    ENVELOPE_LANES = 32,
};

/* The least and the greatest of some figures. Zeroed, it has none. */
struct extent {
    amount least, most;
    uint64_t count;
};

void extent_add(struct extent *extent, amount value);

struct envelope_point {
    struct extent extent; /* of the intervals that had a value */
    amount area, time_ns; /* their mean is one over the other */
    bool is_inexact;      /* one of them was not simply counted */
};

void envelope_point_merge(struct envelope_point *point, const struct envelope_point *other);
/* Of one that has a value. It stays within the extent, where a stub of an interval is no spike. */
amount envelope_point_mean(const struct envelope_point *point);

/* One scope of an event that has several, or a few neighbouring ones. */
struct lane {
    struct scope first, last;
    float peaks[ENVELOPE_POINTS]; /* NaN where nothing was measured */
};

struct course {
    struct row subject; /* its name and kind, and the weakest verdict of any interval */
    bool is_rate;       /* the figures are for each second */
    size_t scopes;
    ARRAY(struct lane) lanes;
    struct envelope_point points[ENVELOPE_POINTS];
    amount peak;
    uint64_t peak_ns, measured; /* when the peak's interval ended; how many had a value */
    amount previous, previous_ns;
    amount enabled_ns, elapsed_ns; /* so far, of its counters and of the intervals */
};

/* Zeroed, it has seen no interval. */
struct envelope {
    /* For each event its own, and then that of the ratio beside it. Either may be NULL. */
    struct course *courses[2 * ENVELOPE_EVENTS];
    size_t events; /* those past the limit too */
    uint64_t intervals;
    unsigned halvings; /* each point stands for 2 to this power intervals */
    struct {
        uint64_t end_ns, intervals;
    } spans[ENVELOPE_POINTS];
};

/* It keeps nothing of the interval's memory. */
void envelope_add(struct envelope *envelope, struct arena *arena, const struct report *report,
                  const struct interval *interval);
size_t envelope_points(const struct envelope *envelope);
