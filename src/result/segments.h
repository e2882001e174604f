/* Divides noisy values into segments, each of which keeps one level or follows one slope. */
#pragma once

#include "base/arena.h"
#include "base/count.h"

struct segment {
    size_t first, end;
    bool is_sloped;
    bool is_after_step; /* it begins away from where the segment before it ends */
    bool is_gradual;    /* one slope through both would fit about as well as that step */
    value_t from, to;   /* the fitted values at its first and last points */
};

typedef ARRAY(struct segment) segment_list;

struct segment_search {
    const value_t *values;
    size_t count;         /* at least 2 */
    value_t least_noise;  /* a standard deviation that the noise is known to reach */
    size_t known_freedom; /* the degrees of freedom of least_noise, if repeats measured it */
    size_t least_at_ends; /* the fewest values that the first and the last segment may have */
    double chance;        /* of dividing values that have only noise */
};

segment_list segments_find(struct arena *arena, const struct segment_search *search);
/* Estimates the noise of two or more values from their neighbours, so that steps add little. */
value_t segments_rough_noise(const value_t *values, size_t count);
