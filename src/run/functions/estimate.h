/* How far a count that was estimated from samples may be from the truth. */
#pragma once

#include "result/report.h"

/* How one event was sampled in a run. Counts are as read, and not scaled for multiplexing. */
struct sampling_frame {
    uint64_t total;  /* the exact count */
    uint64_t period; /* how many events a sample stands for */
    uint64_t tasks;  /* how many were counted */
    /*
     * How many events have no sample and may yet belong to a function. They are not spread evenly:
     * a task that ends within a period has no sample at all, whatever it ran.
     */
    uint64_t unseen;
};

/*
 * The 95% interval of a function's count. whole is the event's row, whose times tell of
 * multiplexing. is_shared says that the function has samples from more than one task.
 */
struct sample_interval estimate_interval(const struct sampling_frame *frame,
                                         const struct row *whole, uint64_t count, bool is_shared);
/* The same for the count that belongs to no function, of which the unseen events may be no part. */
struct sample_interval estimate_rest_interval(const struct sampling_frame *frame,
                                              const struct row *whole, uint64_t rest);

/* The 95% interval of a sum or a ratio, gathered from those of its independent operands. */
struct error_sum {
    value_t below, above; /* sums of squares */
};

/* Adds the changes in the result when one operand is moved to either end of its interval. */
void error_sum_add(struct error_sum *sum, value_t at_low, value_t at_high);
struct sample_interval error_sum_around(struct error_sum sum, value_t value);
