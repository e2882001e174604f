/* A scale with round ticks. */
#pragma once

#include "result/downsample.h"

struct axis {
    value_t low, high, step;
};

/* From a tick to a tick, around all of the extent. No step is less than finest, which may be 0. */
struct axis axis_around(struct value_range extent, value_t finest);
/* The same for bars and rates, whose lengths mean something only from 0. */
struct axis axis_from_zero(struct value_range extent, value_t finest);
/* From low to high exactly, with ticks between. */
struct axis axis_between(value_t low, value_t high, value_t finest);
/* How far along it a value lies, in percent: from 0 to 100. */
double axis_place(const struct axis *axis, value_t value);

struct axis_tick {
    double place;
    const char *label;
    bool is_zero;
};

typedef ARRAY(struct axis_tick) tick_list;

tick_list axis_ticks(struct arena *arena, const struct axis *axis);
