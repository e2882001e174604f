/* Makes one count from two snapshots of the counters: subtracts, scales and adds up its slots. */
#pragma once

#include "base/arena.h"
#include "base/count.h"

/* A pool whose time running falls short of its time enabled by no more than this is exact. */
enum { POOL_SLACK_NS = NS_PER_MS / 10 };
/* Times enabled on different kinds of core that differ by more than this are not mere skew. */
enum { MOST_CORE_TYPE_SKEW_NS = 10 * NS_PER_MS };

/* What a task's count is for, in a row that is about one kind of core of a hybrid CPU. */
enum core_type_use {
    CORE_TYPE_UNUSED,   /* the row is no such row */
    CORE_TYPE_AS_COUNT, /* its size matters, so it is never scaled by a time that is uncertain */
    CORE_TYPE_IN_RATIO, /* it is divided by like counts, so all are scaled to the same time */
};

/*
 * The slots of a snapshot that add up to one count.
 *
 * Usually each slot is scaled by its own times, and the results are added. That is wrong for a task
 * with a counter on each CPU, or on each kind of core of a hybrid CPU. Each of those counters is
 * enabled whenever the task runs anywhere, but is running only while the task is on its CPUs, so
 * each looks multiplexed. Such slots form a pool: they are added first, and then scaled once.
 */
struct slot_sum {
    index_list slots;
    double scale; /* the factor that converts the count to its unit, or 0 for none */
    /*
     * How many slots share one task's time enabled, or 0 for no pool. It is 1 for attached threads
     * and a cgroup's CPUs, which are pooled because some run too briefly ever to get a counter.
     */
    size_t pool;
    /* In a row for one kind of core: the pool's other slots, which add their times only. */
    index_list other_core_types;
    /* The slots of user-mode top-down events, and their leaders and witnesses (stale_slots.h). */
    index_list witnessed, leaders, witnesses;
    enum core_type_use core_type_use;
    bool pools_core_types; /* a task has a slot for each kind of core; they are listed by kind */
    bool should_fit;   /* the plan left a counter free, so any multiplexing is another's doing */
    bool never_waits;  /* the event always has a counter, so missing time is only skew of reads */
    bool misses_cores; /* some kinds of core have no slot for the event */
    bool is_of_cgroup; /* a cgroup's time running can lag its time enabled by some microseconds */
    bool is_level;     /* take the last reading, and not the difference */
    bool is_unscaled;  /* --no-scale: a multiplexed count stays as it was read */
    bool is_averaged;  /* take the mean of the slots, and not their sum */
    bool is_tally;     /* take the number of slots */
};

/* The snapshots at the two ends of a period. before is NULL if the counters started at zero. */
struct span {
    const struct reading *before, *after;
};

struct count_value slot_sum_add(const struct slot_sum *sum, struct span span);

/* Subtracts one slot of before from that of after, and keeps the weaker status. */
struct reading aggregate_difference(const struct reading *before, const struct reading *after,
                                    size_t slot);
struct reading aggregate_sum(struct reading a, struct reading b);
/* One slot's count between two snapshots, scaled up to the whole time if it shared a counter. */
value_t aggregate_estimate(const struct reading *before, const struct reading *after, size_t slot);
