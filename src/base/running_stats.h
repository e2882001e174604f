/* The mean, standard deviation and range of a series, updated without storing its values. */
#pragma once

/* A zeroed struct describes an empty sample. */
struct running_stats {
    double count, mean;
    double squares; /* the sum of the squared distances from the mean */
    double min, max;
};

/*
 * Adds a value to a sample that is not empty, by Welford's method, which keeps the deviation of
 * equal values at exactly 0.
 */
static inline struct running_stats running_stats_extend(struct running_stats old, double value)
{
    const double count = old.count + 1;
    const double mean = old.mean + (value - old.mean) / count;
    return (struct running_stats){count, mean, old.squares + (value - old.mean) * (value - mean),
                                  old.min < value ? old.min : value,
                                  old.max > value ? old.max : value};
}

static inline struct running_stats running_stats_add(struct running_stats old, double value)
{
    return old.count == 0 ? (struct running_stats){1, value, 0, value, value}
                          : running_stats_extend(old, value);
}

static inline struct running_stats running_stats_merge(struct running_stats a,
                                                       struct running_stats b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    const double count = a.count + b.count;
    const double step = b.mean - a.mean;
    return (struct running_stats){count, a.mean + step * b.count / count,
                                  a.squares + b.squares + step * step * a.count * b.count / count,
                                  a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max};
}

/* Returns the sample standard deviation. The sample must have at least two values. */
static inline double running_stats_stddev(struct running_stats stats)
{
    return __builtin_sqrt(stats.squares / (stats.count - 1));
}
