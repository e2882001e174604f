/* Making rows from two snapshots: subtract, scale and add up. */
#pragma once

#include "expr/formula.h"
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

/* How to work out the shadow metric of a row. */
struct shadow_spec {
    const char *name, *unit;
    formula formula; /* over enum shadow_operand; empty if the row has no shadow metric */
    size_t partner;  /* the index of the row that SHADOW_PARTNER stands for */
};

/* How to make one row. */
struct row_spec {
    struct row row;        /* all but the numbers */
    struct slot_sum *sums; /* one, or one for each operand of the formula; NULL for no value */
    size_t sum_count;
    int pass;               /* the last pass that the row needs */
    const formula *formula; /* or NULL */
    struct shadow_spec shadow;
};

/* How to make all the rows of a report. */
struct aggregation {
    ARRAY(struct row_spec) row_specs;
};

/* before may be NULL, for counters that started at zero. rows has room for every recipe. */
void aggregate_rows(const struct aggregation *aggregation, const struct reading *before,
                    const struct reading *after, struct row *rows);
/* Works out the shadow metrics of rows that aggregate_rows() has made. */
void aggregate_shadows(const struct aggregation *aggregation, uint64_t elapsed_ns,
                       struct row *rows);

/* Room for the rows; the list is empty without memory. */
row_list aggregate_new_rows(struct arena *arena, const struct aggregation *aggregation);

/* Makes the rows, with their shadow metrics, of a period in which counting was on for that long. */
void aggregate_period(const struct aggregation *aggregation, const struct reading *before,
                      const struct reading *after, uint64_t elapsed_ns, const row_list *rows);

/* One slot of after, less that of before, with the weaker of their verdicts. */
struct reading aggregate_difference(const struct reading *before, const struct reading *after,
                                    size_t slot);
struct reading aggregate_sum(struct reading a, struct reading b);
/* One slot's count between two snapshots, scaled up to the whole time if it shared a counter. */
value_t aggregate_estimate(const struct reading *before, const struct reading *after, size_t slot);
/* For rows of a time in which counting was never on, and whose zeros are no measurement. */
void aggregate_mark_off(const row_list *rows);
