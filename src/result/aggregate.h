/* Making rows from two snapshots: subtract, scale and add up. */
#pragma once

#include "expr/parse.h"
#include "result/report.h"

/* How far a pool's time running may fall short of its time enabled, and still be the whole. */
enum { POOL_SLACK_NS = NS_PER_MS / 10 };

/* Counters to add up. */
struct slot_sum {
    index_list slots;
    double scale; /* 0 for none */
    /*
     * For a task: how many slots share its time, each running only while it is on their CPU or
     * their kind of core. They are added before any scaling. 0 when each slot stands alone.
     * 1 for attached threads, or a cgroup's CPUs, of which some may run too briefly for a turn.
     */
    size_t pool;
    bool pools_core_types; /* the pool is one slot for each kind of core, and each kind's are in a
                              run */
    /* In a row of one kind of core: the rest of the pool, which adds its time and not its count. */
    index_list other_core_types;
    bool should_fit;   /* the plan left room for it, so only something else can have made it wait */
    bool never_waits;  /* for a counter, so any time that a pool misses is that between its reads */
    bool misses_cores; /* there are kinds of core that no slot counts on */
    bool is_of_cgroup; /* whose time running can lag its time enabled by some microseconds */
    bool is_level;
    bool is_unscaled; /* what took turns stays as it was read */
    bool is_averaged;
};

/* How to make one row. */
struct row_spec {
    struct row row;        /* all but the numbers */
    struct slot_sum *sums; /* one, or one for each operand of the formula; NULL for no value */
    size_t sum_count;
    int pass;               /* the last that it needs */
    const formula *formula; /* or NULL */
};

/* A metric that is one row over another, or over the elapsed time. */
struct shadow_spec {
    const char *name, *unit;
    double factor;
    size_t numerator;
    size_t denominator; /* or RATIO_ELAPSED, or RATIO_OWN_TIME */
    bool is_over_both;  /* it divides by the sum of the two rows, as for misses and hits */
};

#define RATIO_ELAPSED SIZE_MAX
#define RATIO_OWN_TIME (SIZE_MAX - 1) /* the time that the numerator was enabled */

struct aggregation {
    ARRAY(struct row_spec) row_specs;
    ARRAY(struct shadow_spec) ratios;
};

/*
 * Whether a formula's values over parts don't add up to its value over the whole: it divides by a
 * count, multiplies two, chooses between them, or adds a number to one. A sum of counts in another
 * unit does add up.
 */
bool aggregate_is_ratio(const formula *steps);
bool aggregate_subtracts(const formula *steps);
/* before may be NULL, for counters that started at zero. rows has room for every recipe. */
void aggregate_rows(const struct aggregation *aggregation, const struct reading *before,
                    const struct reading *after, struct row *rows);
/* Fills metrics, which has room for every ratio, with those that have a value; returns how many. */
size_t aggregate_metrics(const struct aggregation *aggregation, const struct row *rows,
                         uint64_t elapsed_ns, struct shadow_metric *metrics);
/*
 * For a report that has stride rows for each recipe: puts those of one part, such as a region, in
 * that place among them, and adds its ratios. ratios is room for aggregate_metrics().
 */
void aggregate_interleave(struct arena *arena, const struct aggregation *aggregation,
                          const struct row *rows, struct shadow_metric *ratios, size_t stride,
                          size_t place, struct report *report);
/* One slot of after, less that of before, with the weaker of their verdicts. */
struct reading aggregate_difference(const struct reading *before, const struct reading *after,
                                    size_t slot);
struct reading aggregate_sum(struct reading a, struct reading b);
/* One slot's count between two snapshots, scaled up to the whole time if it shared a counter. */
value_t aggregate_estimate(const struct reading *before, const struct reading *after, size_t slot);
/* For rows of a time in which counting was never on, and whose zeros are no measurement. */
void aggregate_mark_off(const row_list *rows);
