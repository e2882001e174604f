/* What a sample of runs says about the mean, and about the difference of two means. */
#pragma once

#include "result/report.h"

/* The t that a sample exceeds, in either direction, with that chance. */
double student_critical(double chance, double freedom);

/* Sorts the values, of which there is at least one. */
struct stats statistics_of(value_t *values, size_t count);
/* The median distance of the values from their median. It overwrites them. */
value_t statistics_deviation(value_t *values, const struct stats *stats);
/* Whether one lies far outside the others. */
bool statistics_is_outlier(value_t value, const struct stats *stats, value_t deviation);

struct confidence_interval {
    value_t low, high;
};

/* Welch's interval for b's mean less a's, which misses the truth with that chance. */
struct confidence_interval statistics_difference(const struct stats *a, const struct stats *b,
                                                 double chance);
