/* Compares the counts of reports with the first one, the baseline, with confidence intervals. */
#pragma once

#include "result/limit.h"
#include "result/noise.h"
#include "result/repeats.h"
#include "result/statistics.h"

enum direction { CHANGE_UNCLEAR, CHANGE_SAME, CHANGE_HIGHER, CHANGE_LOWER };

enum { SAME_WITHIN_PERCENT = 1 };

/* A function, region or command that one report lacks has a made-up row of 0 for that report. */
enum part_presence { PRESENCE_AS_IN_ROWS, PRESENCE_NEW, PRESENCE_VANISHED };

/* The baseline's time over another report's, so that above 1 is faster. */
struct speedup {
    bool has_value, has_interval;
    value_t value;
    struct confidence_interval interval;
};

struct change {
    size_t report;                /* the index of the report that row is from */
    const struct row *base, *row; /* either is NULL where its report lacks it */
    const char *obstacle;         /* why the two can't be compared at all, or NULL */
    bool is_part;                 /* the row has a scope, and its event also has a total */
    bool is_elapsed;              /* it is the one change of its report's elapsed time */
    bool is_from_runs;            /* that time was not counted as an event by both reports */
    enum part_presence presence;

    struct noise noises[2];  /* of base and of row */
    bool is_bounded;         /* repeats or the kind of event tell how far the change may be off */
    value_t window_error;    /* how much of it may come from counting for a little longer */
    value_t allowance;       /* how far it may be off in all, beyond the spread of the repeats */
    value_t sampling_margin; /* the part of that which is due to sampling */
    value_t margin;          /* if it is bounded: half of its interval, in the event's unit */
    double chance;           /* its share of the 5% chance of a false alarm */

    /* These are percentages of the baseline, so there are none if only the baseline is 0. */
    bool has_percent, has_interval;
    value_t percent;
    struct confidence_interval interval;
    enum direction direction;
    struct speedup speedup; /* only the elapsed time has one */
};

/* The results of a gate, from best to worst. Each value is also the exit status. */
enum outcome { OUTCOME_WITHIN, OUTCOME_REGRESSION, OUTCOME_UNJUDGED };

struct limit_result {
    const char *limit; /* as typed; NULL if the reports as a whole can't be compared */
    enum outcome outcome;
    const char *why;
};

typedef ARRAY(struct limit_result) limit_result_list;

/* Functions and uncounted times each have a 5% of their own, so that they widen no total. */
enum test_family { TESTS_OF_COUNTS, TESTS_OF_FUNCTIONS, TESTS_OF_RUNS, TEST_FAMILIES };

struct comparison {
    report_list reports;
    /* By report, and then as result/pairing.h says. The times that are from the runs come last. */
    ARRAY(struct change) changes;
    size_t tests[TEST_FAMILIES];     /* how many changes share each 5% chance of a false alarm */
    string_list warnings;            /* the reports' own, each once */
    bool assumes_alike;              /* the user vouches for what perf stat's formats leave out */
    limit_result_list limit_results; /* filled in by gate_apply() */
};

void comparison_make(struct arena *arena, report_list reports, struct comparison *comparison);
/* Says why a report's counts are not those of a whole run that went well, or gives NULL. */
const char *comparison_flaw(const struct report *report);
const char *outcome_name(enum outcome outcome);
const char *direction_name(enum direction direction);
/* Gives "new", "vanished" or NULL. */
const char *presence_name(enum part_presence presence);
/* Gives the row's value less the baseline's. A row without a value counts as 0. */
value_t change_difference(const struct change *change);

/* Gives a row that names the change's event and scope. */
static inline const struct row *change_subject(const struct change *change)
{
    return change->base && change->presence != PRESENCE_NEW ? change->base : change->row;
}

/* Whether the row is a function's, and not only for one process, which no other run has. */
static inline bool row_is_comparable_function(const struct row *row)
{
    return row_is_of_function(row) && !scope_has(&row->scope, SCOPE_PID);
}

static inline bool change_is_of_function(const struct change *change)
{
    return row_is_of_function(change_subject(change));
}

static inline bool change_is_significant(const struct change *change)
{
    return change->direction == CHANGE_HIGHER || change->direction == CHANGE_LOWER;
}

/* Fills in comparison->limit_results, and returns the worst outcome. */
enum outcome gate_apply(struct arena *arena, struct comparison *comparison,
                        const limit_list *limits);
/* Gives the worst outcome of one change under the comparison's limits. False if it is under none.
 */
bool gate_outcome_of(struct arena *arena, const struct comparison *comparison,
                     const struct change *change, enum outcome *outcome);
