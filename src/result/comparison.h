/* How the counts of reports differ from those of the first, and how sure that is. */
#pragma once

#include "result/repeats.h"
#include "result/statistics.h"

enum direction { CHANGE_UNCLEAR, CHANGE_SAME, CHANGE_HIGHER, CHANGE_LOWER };

enum { SAME_WITHIN_PERCENT = 1 };

struct change {
    size_t report;
    const struct row *base, *row; /* either is NULL where its report lacks it */
    const char *obstacle;         /* why the two can't be compared at all, or NULL */

    /* Percentages of the base, so there are none when that is 0 and the other is not. */
    bool has_percent, has_interval;
    value_t percent;
    struct confidence_interval interval;
    enum direction direction;
};

/* From the best to the worst, and each the exit status of a gate. */
enum outcome { OUTCOME_WITHIN, OUTCOME_REGRESSION, OUTCOME_UNJUDGED };

struct limit_result {
    const char *limit; /* as typed; NULL for one on the reports as a whole */
    enum outcome outcome;
    const char *why;
};

typedef ARRAY(struct limit_result) limit_result_list;

struct comparison {
    report_list reports;
    ARRAY(struct change) changes;    /* by report, then as the first has its rows */
    size_t tests;                    /* how many of them the intervals' 5% chance is shared among */
    string_list warnings;            /* the reports' own, each once */
    limit_result_list limit_results; /* of a gate */
};

void comparison_make(struct arena *arena, report_list reports, struct comparison *comparison);
const char *outcome_name(enum outcome outcome);
const char *direction_name(enum direction direction);

/* The one that names the change's event and scope. */
static inline const struct row *change_subject(const struct change *change)
{
    return change->base ? change->base : change->row;
}
