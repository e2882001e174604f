/* Statistics of samples: ranges, means, outliers and confidence intervals. */
#pragma once

#include "result/report.h"

/* The minimum and maximum of some values. Zeroed, it holds none. */
struct value_range {
    value_t least, most;
    uint64_t count;
};

void value_range_add(struct value_range *range, value_t value);
void value_range_merge(struct value_range *range, const struct value_range *other);

/* Student's two-sided critical value. The degrees of freedom are at least 1, whole or not. */
double student_critical(double chance, double freedom);

/* Gives the statistics of one or more values, and sorts them in place. */
struct stats statistics_of(value_t *values, size_t count);
/* Gives the median absolute deviation of the values, and overwrites them. */
value_t statistics_deviation(value_t *values, const struct stats *stats);
/* Whether value lies far from the sample's median, given its median absolute deviation. */
bool statistics_is_outlier(value_t value, const struct stats *stats, value_t deviation);

struct confidence_interval {
    value_t low, high;
};

/* Welch's interval for b's mean minus a's. chance is 1 minus the confidence level. */
struct confidence_interval statistics_difference(const struct stats *a, const struct stats *b,
                                                 double chance);
/*
 * Fieller's interval for a's mean over b's, both positive. False if either has one run, or cannot
 * be told from 0, as the interval or its inverse then has no end.
 */
bool statistics_ratio(const struct stats *a, const struct stats *b, double chance,
                      struct confidence_interval *interval);
/*
 * The factor that keeps the far end of that interval sound if the runs have a long tail on that
 * side, as times do. It is 1 unless b's mean is the less certain one.
 */
value_t statistics_tail_widening(const struct stats *a, const struct stats *b);
/* The margin of the difference of two independent estimates, from their own margins. */
value_t statistics_joint_margin(value_t a, value_t b);
/* The factor that turns a normal estimate's margin at 95% into one that fails with this chance. */
double statistics_widening(double chance);
/* How many runs of each would, four times in five, keep that interval from a point this far off. */
value_t statistics_runs_needed(const struct stats *a, const struct stats *b, double chance,
                               value_t distance);

struct reference_spread {
    value_t least, most;
    value_t percent; /* most - least, as a percentage of the mean */
};

/* False unless at least two runs counted the reference event, and their total is above 0. */
bool run_stats_reference(const struct report *report, struct reference_spread *spread);
/* Gives a run with the mean of the runs' times, the last one's exit status, and any interruption.
 */
struct run run_stats_mean(const struct report *report);
struct stats run_stats_elapsed(struct arena *arena, const struct report *report);
/* The mean elapsed time, to make rates with; 0 when it is a simulator's and not the command's. */
uint64_t run_stats_rate_time(const struct report *report);
