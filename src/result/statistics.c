#include "result/statistics.h"

#include <stdlib.h>

#include "result/student.h"

static int ascending(const void *a, const void *b)
{
    return ORDER(*(const value_t *)a, *(const value_t *)b);
}

static value_t sort_for_median(value_t *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static value_t root(value_t value)
{
    return __builtin_sqrt((double)value);
}

/* A report's rows mostly have one sample size, and the distribution takes a while to work out. */
static double critical_for_95(size_t count)
{
    static __thread size_t last_count;
    static __thread double last;
    if (count != last_count)
        last = student_critical(0.05, (double)(count - 1));
    last_count = count;
    return last;
}

struct stats statistics_of(value_t *values, size_t count)
{
    struct stats stats = {.n = count, .median = sort_for_median(values, count)};
    stats.min = values[0];
    stats.max = values[count - 1];
    /* Taken from the least, so that equal values give exactly that value and no spread. */
    value_t excess = 0;
    for (size_t i = 0; i < count; i++)
        excess += values[i] - stats.min;
    stats.mean = stats.min + excess / count;
    value_t squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - stats.mean) * (values[i] - stats.mean);
    stats.stddev = count > 1 ? root(squares / (count - 1)) : 0;
    const value_t margin = count > 1 ? critical_for_95(count) * stats.stddev / root(count) : 0;
    stats.low = stats.mean - margin;
    stats.high = stats.mean + margin;
    return stats;
}

static value_t distance(value_t a, value_t b)
{
    return a > b ? a - b : b - a;
}

value_t statistics_deviation(value_t *values, const struct stats *stats)
{
    for (size_t i = 0; i < stats->n; i++)
        values[i] = distance(values[i], stats->median);
    return sort_for_median(values, stats->n);
}

/*
 * Ten median deviations are nearly seven standard ones of a normal sample. Steady counts have next
 * to none, so an outlier must also be off by a tenth, and by more than a stray event or two.
 */
bool statistics_is_outlier(value_t value, const struct stats *stats, value_t deviation)
{
    const value_t off = distance(value, stats->median);
    return stats->n >= 5 && off > 10 * deviation && off > distance(stats->median, 0) / 10 + 10;
}

struct confidence_interval statistics_difference(const struct stats *a, const struct stats *b,
                                                 double chance)
{
    const value_t difference = b->mean - a->mean;
    const value_t of_a = a->stddev * a->stddev / a->n;
    const value_t of_b = b->stddev * b->stddev / b->n;
    const value_t variance = of_a + of_b;
    if (variance <= 0)
        return (struct confidence_interval){difference, difference};
    const value_t weight =
        (of_a > 0 ? of_a * of_a / (a->n - 1) : 0) + (of_b > 0 ? of_b * of_b / (b->n - 1) : 0);
    const value_t margin =
        student_critical(chance, (double)(variance * variance / weight)) * root(variance);
    return (struct confidence_interval){difference - margin, difference + margin};
}
