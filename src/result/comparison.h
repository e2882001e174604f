/* Compares the counts of reports with the first one, the baseline, with confidence intervals. */
#pragma once

#include "result/noise.h"
#include "result/repeats.h"
#include "result/statistics.h"

enum direction { CHANGE_UNCLEAR, CHANGE_SAME, CHANGE_HIGHER, CHANGE_LOWER };

enum { SAME_WITHIN_PERCENT = 1 };

struct change {
    size_t report;                /* the index of the report that row is from */
    const struct row *base, *row; /* either is NULL where its report lacks it */
    const char *obstacle;         /* why the two can't be compared at all, or NULL */
    bool is_part;                 /* the row has a scope, and its event also has a total */

    struct noise noises[2]; /* of base and of row */
    bool is_bounded;        /* repeats or the kind of event tell how far the change may be off */
    value_t window_error;   /* how much of it may come from counting for a little longer */
    value_t allowance;      /* how far it may be off in all, beyond the spread of the repeats */

    /* These are percentages of the baseline, so there are none if only the baseline is 0. */
    bool has_percent, has_interval;
    value_t percent;
    struct confidence_interval interval;
    enum direction direction;
};

/* The results of a gate, from best to worst. Each value is also the exit status. */
enum outcome { OUTCOME_WITHIN, OUTCOME_REGRESSION, OUTCOME_UNJUDGED };

struct limit_result {
    const char *limit; /* as typed; NULL if the reports as a whole can't be compared */
    enum outcome outcome;
    const char *why;
};

typedef ARRAY(struct limit_result) limit_result_list;

struct comparison {
    report_list reports;
    ARRAY(struct change) changes;    /* by report, and then in the baseline's order */
    size_t tests;                    /* how many changes share the 5% chance of a false alarm */
    double chance;                   /* each one's share of it */
    string_list warnings;            /* the reports' own, each once */
    limit_result_list limit_results; /* filled in by gate_apply() */
};

void comparison_make(struct arena *arena, report_list reports, struct comparison *comparison);
/* Says why a report's counts are not those of a whole run that went well, or gives NULL. */
const char *comparison_flaw(const struct report *report);
const char *outcome_name(enum outcome outcome);
const char *direction_name(enum direction direction);

/* Gives a row that names the change's event and scope. */
static inline const struct row *change_subject(const struct change *change)
{
    return change->base ? change->base : change->row;
}

static inline bool change_is_significant(const struct change *change)
{
    return change->direction == CHANGE_HIGHER || change->direction == CHANGE_LOWER;
}

struct limit {
    const char *text; /* as typed */
    const char *event;
    value_t percent;
    bool is_floor; /* the limit is on a fall, and any rise passes */
};

typedef ARRAY(struct limit) limit_list;

/* Parses EVENT=+N% or EVENT=-N%. */
bool limit_parse(struct arena *arena, const char *text, struct limit *limit, struct error *error);
/* Fills in comparison->limit_results, and returns the worst outcome. */
enum outcome gate_apply(struct arena *arena, struct comparison *comparison,
                        const limit_list *limits);
/* Gives the worst outcome of one change under the comparison's limits. False if it is under none.
 */
bool gate_outcome_of(struct arena *arena, const struct comparison *comparison,
                     const struct change *change, enum outcome *outcome);
