/*
 * perf scales a task's count on one kind of core up to the task's whole time, as if the time on the
 * other kinds were multiplexing. This finds each kind's own time, to which a count should be
 * scaled.
 */
#pragma once

#include "replay/period.h"

enum { MOST_CORE_TYPES = 4 };

/* It is zero where perf's scaling is right, or cannot be undone. */
struct core_times {
    struct {
        const char *core_type;
        uint64_t running_ns; /* the longest that any event counted on it */
    } items[MOST_CORE_TYPES];
    size_t count;
    value_t total_ns;
    value_t share; /* of the task's time that those add up to; below 1 only with multiplexing */
};

struct core_times core_times_of(const struct recording *recording, const struct place *place);
/* Returns a count of that event, scaled to the time on its kind of core. */
struct count_value core_times_rescale(const struct core_times *times,
                                      const struct recorded_event *event, struct count_value count);
