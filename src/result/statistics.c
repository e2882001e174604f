#include "result/statistics.h"

#include <stdlib.h>

/* Loading libm would add a twentieth to every run of ctrstat. A square root is one instruction. */
static double power(double base, double exponent)
{
    double result = 1;
    uint64_t whole = (uint64_t)exponent;
    uint64_t fraction = (uint64_t)((exponent - (double)whole) * 0x1p64);
    for (double square = base; whole; whole >>= 1) {
        result *= whole & 1 ? square : 1;
        square *= square;
    }
    for (double root = base; fraction; fraction <<= 1) {
        root = __builtin_sqrt(root);
        result *= fraction >> 63 ? root : 1;
    }
    return result;
}

/*
 * The integral of u^(a-1) (1-u)^(b-1) from 0 to x, by the series of DLMF 8.17.8. Its terms are all
 * positive, so it loses no digits, and it is quick unless x is near 1.
 */
static double beta_to(double x, double a, double b)
{
    double sum = 1;
    double evsel = 1;
    for (uint64_t n = 0; evsel > sum * 1e-15; n++) {
        evsel *= x * (a + b + (double)n) / (a + 1 + (double)n);
        sum += evsel;
    }
    return power(x, a) * power(1 - x, b) / a * sum;
}

double student_critical(double chance, double freedom)
{
    /* Past this the answer is the normal distribution's to five digits, and the series is slow. */
    freedom = freedom < 1e5 ? freedom : 1e5;
    const double a = freedom / 2;
    const double b = 0.5;
    const double middle = (a + 1) / (a + b + 16);
    const double whole = beta_to(middle, a, b) + beta_to(1 - middle, b, a);

    /* The chance of exceeding t is the part of the whole that lies below f / (f + t * t). */
    double low = 1e-3;
    double high = 1e12;
    while (high > low * (1 + 1e-9)) {
        const double t = __builtin_sqrt(low * high);
        const double x = freedom / (freedom + t * t);
        const double below = x < middle ? beta_to(x, a, b) : whole - beta_to(1 - x, b, a);
        *(below > chance * whole ? &low : &high) = t;
    }
    return high;
}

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
