/* Gives a row its verdict on a threshold, and a mean of rows one from the verdicts of those rows.
 */
#pragma once

#include "expr/formula.h"
#include "result/report.h"

enum threshold_verdict threshold_judge(const formula *threshold, operand_reader *read,
                                       const void *context);

/* A zeroed tally is empty. Each array is indexed by whether a row's value was above its limit. */
struct threshold_tally {
    size_t met[2], exceeded[2];
};

void threshold_tally_add(struct threshold_tally *tally, const struct row *row);
/*
 * A threshold may also depend on other metrics, which a report need not have. So the mean takes the
 * verdict of most of the rows that lie on its side of the limit. Without a known limit, the mean
 * has a verdict only if the rows agree.
 */
enum threshold_verdict threshold_of_mean(const struct threshold_tally *tally,
                                         const struct row *mean);

static inline bool row_has_verdict(const struct row *row)
{
    return row->threshold != THRESHOLD_UNKNOWN && status_has_value(row->status.code);
}

static inline bool row_exceeds_threshold(const struct row *row)
{
    return row->threshold == THRESHOLD_EXCEEDED && status_has_value(row->status.code);
}
