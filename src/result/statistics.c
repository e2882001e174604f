#include "result/statistics.h"

#include <stdlib.h>
#include <sys/param.h>

void value_range_merge(struct value_range *range, const struct value_range *other)
{
    if (!other->count)
        return;
    range->least = range->count ? MIN(range->least, other->least) : other->least;
    range->most = range->count ? MAX(range->most, other->most) : other->most;
    range->count += other->count;
}

void value_range_add(struct value_range *range, value_t value)
{
    value_range_merge(range, &(struct value_range){value, value, 1});
}

/* pow() by squares and square roots, since loading libm would add 5% to every run of ctrstat. */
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
static double incomplete_beta(double x, double a, double b)
{
    double sum = 1;
    double term = 1;
    for (uint64_t n = 0; term > sum * 1e-15; n++) {
        term *= x * (a + b + (double)n) / (a + 1 + (double)n);
        sum += term;
    }
    return power(x, a) * power(1 - x, b) / a * sum;
}

double student_critical(double chance, double freedom)
{
    /* Past this the answer is the normal distribution's to five digits, and the series is slow. */
    freedom = MIN(freedom, 1e5);
    const double a = freedom / 2;
    const double b = 0.5;
    const double middle = (a + 1) / (a + b + 16);
    const double whole = incomplete_beta(middle, a, b) + incomplete_beta(1 - middle, b, a);

    /* Bisect: the chance of exceeding t is the share of the integral below f / (f + t * t). */
    double low = 1e-3;
    double high = 1e12;
    while (high > low * (1 + 1e-9)) {
        const double t = __builtin_sqrt(low * high);
        const double x = freedom / (freedom + t * t);
        const double below =
            x < middle ? incomplete_beta(x, a, b) : whole - incomplete_beta(1 - x, b, a);
        if (below > chance * whole)
            low = t;
        else
            high = t;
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

static value_t square_root(value_t value)
{
    return __builtin_sqrt((double)value);
}

/* Caches the last result, which is slow to work out, as most rows have the same sample size. */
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
    /* Summing from the minimum makes equal values give exactly that value, and no spread. */
    value_t excess = 0;
    for (size_t i = 0; i < count; i++)
        excess += values[i] - stats.min;
    stats.mean = stats.min + excess / count;
    value_t squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - stats.mean) * (values[i] - stats.mean);
    stats.stddev = count > 1 ? square_root(squares / (count - 1)) : 0;
    const value_t margin =
        count > 1 ? critical_for_95(count) * stats.stddev / square_root(count) : 0;
    stats.low = stats.mean - margin;
    stats.high = stats.mean + margin;
    return stats;
}

value_t statistics_deviation(value_t *values, const struct stats *stats)
{
    for (size_t i = 0; i < stats->n; i++)
        values[i] = __builtin_fabsl(values[i] - stats->median);
    return sort_for_median(values, stats->n);
}

/*
 * Ten median absolute deviations are nearly seven standard deviations of a normal sample. Steady
 * counts hardly deviate at all, so an outlier must also be off by 10% and by a few events.
 */
bool statistics_is_outlier(value_t value, const struct stats *stats, value_t deviation)
{
    const value_t off = __builtin_fabsl(value - stats->median);
    return stats->n >= 5 && off > 10 * deviation && off > __builtin_fabsl(stats->median) / 10 + 10;
}

/*
 * A few runs may agree by luck, and Welch's test then trusts them as much as a larger sample. So
 * they are taken to vary at least as much as that one does.
 */
static value_t variance_of_run(const struct stats *own, const struct stats *other)
{
    enum { FEW_RUNS = 4 };
    value_t stddev = own->n > 1 ? own->stddev : 0;
    if (own->n <= FEW_RUNS && own->n < other->n)
        stddev = MAX(stddev, other->stddev);
    return stddev * stddev;
}

struct confidence_interval statistics_difference(const struct stats *a, const struct stats *b,
                                                 double chance)
{
    const value_t difference = b->mean - a->mean;
    const value_t of_a = variance_of_run(a, b) / a->n;
    const value_t of_b = variance_of_run(b, a) / b->n;
    const value_t variance = of_a + of_b;
    if (variance <= 0)
        return (struct confidence_interval){difference, difference};
    value_t freedom = (value_t)MAX(a->n, b->n) - 1;
    if (a->n > 1 && b->n > 1)
        freedom = variance * variance / (of_a * of_a / (a->n - 1) + of_b * of_b / (b->n - 1));
    const value_t margin = student_critical(chance, (double)freedom) * square_root(variance);
    return (struct confidence_interval){difference - margin, difference + margin};
}

/*
 * A sample that has missed its tail has too low a mean and too small a spread at once. The tails of
 * two like samples cancel, so this goes by how lopsided the difference of the means would be if the
 * noise were exponential. The allowances for few runs and for caution come from simulations.
 */
value_t statistics_tail_widening(const struct stats *a, const struct stats *b)
{
    const value_t skewness = 2; /* of exponential noise */
    const value_t caution = 1.5L;
    const value_t understatement = 1 + 24.0L / (b->n * b->n); /* of b's variance, by few runs */
    const value_t of_a = variance_of_run(a, b) / a->n;
    const value_t of_b = variance_of_run(b, a) / b->n * understatement;
    const value_t moment = of_b * square_root(of_b / b->n) - of_a * square_root(of_a / a->n);
    if (moment <= 0)
        return 1;
    const value_t lopsidedness = moment / ((of_a + of_b) * square_root(of_a + of_b));
    return 1 + skewness * MIN(caution * lopsidedness, 1 / square_root(b->n));
}

/* The interval holds each ratio r for which Welch's test cannot tell a's mean from r times b's. */
bool statistics_ratio(const struct stats *a, const struct stats *b, double chance,
                      struct confidence_interval *interval)
{
    if (a->n < 2 || b->n < 2 || a->mean <= 0 || b->mean <= 0)
        return false;
    /* Scaled to a mean of 1, the samples have the degrees of freedom of the estimated ratio. */
    const struct stats unit_a = {.n = a->n, .stddev = a->stddev / a->mean};
    const struct stats unit_b = {.n = b->n, .stddev = b->stddev / b->mean};
    const value_t of_a = variance_of_run(&unit_a, &unit_b) / a->n;
    const value_t of_b = variance_of_run(&unit_b, &unit_a) / b->n;
    const value_t margin = statistics_difference(&unit_a, &unit_b, chance).high;
    const value_t critical_squared = margin > 0 ? margin * margin / (of_a + of_b) : 0;
    const value_t doubt_a = critical_squared * of_a;
    const value_t doubt_b = critical_squared * of_b;
    if (doubt_a >= 1 || doubt_b >= 1)
        return false;
    const value_t reach = square_root(doubt_a + doubt_b - doubt_a * doubt_b);
    const value_t scale = a->mean / b->mean / (1 - doubt_b);
    *interval = (struct confidence_interval){scale * (1 - reach), scale * (1 + reach)};
    return true;
}

value_t statistics_joint_margin(value_t a, value_t b)
{
    return square_root(a * a + b * b);
}

double statistics_widening(double chance)
{
    const double critical_at_95 = 1.96;
    return student_critical(chance, 1e3) / critical_at_95;
}

value_t statistics_runs_needed(const struct stats *a, const struct stats *b, double chance,
                               value_t distance)
{
    /* The normal distribution's 80th percentile, for that chance to succeed. */
    const double power_margin = 0.84;
    const value_t deviations = (student_critical(chance, 1e3) + power_margin) / distance;
    /* Two more runs make up for Student's critical value being above the normal one. */
    return deviations * deviations * (variance_of_run(a, b) + variance_of_run(b, a)) + 2;
}

bool run_stats_reference(const struct report *report, struct reference_spread *spread)
{
    struct value_range range = {0};
    value_t total = 0;
    EACH (run, report->runs)
        if (run->has_reference) {
            value_range_add(&range, run->reference);
            total += run->reference;
        }
    const value_t percent = total > 0 ? 100 * (range.most - range.least) * range.count / total : 0;
    *spread = (struct reference_spread){range.least, range.most, percent};
    return range.count > 1 && total > 0;
}

struct run run_stats_mean(const struct report *report)
{
    struct run mean = {0};
    size_t count = 0;
    EACH (run, report->runs) {
        mean.exit_status = run->exit_status;
        if (run->is_left_out)
            continue;
        mean.interruption = run->interruption ? run->interruption : mean.interruption;
        mean.is_outlived |= run->is_outlived;
        mean.is_mistimed |= run->is_mistimed;
        mean.elapsed_ns += run->elapsed_ns;
        mean.paused_ns += run->paused_ns;
        mean.user_ns += run->user_ns;
        mean.system_ns += run->system_ns;
        count++;
    }
    count = MAX(count, 1);
    mean.elapsed_ns /= count;
    mean.paused_ns /= count;
    mean.user_ns /= count;
    mean.system_ns /= count;
    return mean;
}

uint64_t run_stats_rate_time(const struct report *report)
{
    const struct run mean = run_stats_mean(report);
    return report_is_timed(report) && !mean.is_mistimed ? mean.elapsed_ns : 0;
}

struct stats run_stats_elapsed(struct arena *arena, const struct report *report)
{
    ARRAY(value_t) times = {0};
    EACH (run, report->runs)
        if (!run->is_left_out)
            APPEND(arena, times, run->elapsed_ns);
    return times.count ? statistics_of(times.items, times.count) : (struct stats){0};
}
