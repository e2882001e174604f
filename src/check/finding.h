/* What a check found: one or more lines, each of which holds a count against what it must be. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum check_outcome { CHECK_SKIP, CHECK_PASS, CHECK_FAIL }; /* a check has its lines' highest */

/* How measured must stand to expected, give or take the tolerance. */
enum relation { RELATION_EQUAL, RELATION_AT_MOST, RELATION_AT_LEAST };

/* The counts of several runs. Zeroed, it has none. */
struct run_counts {
    unsigned runs;
    int64_t sum, min, max;
};

void run_counts_add(struct run_counts *counts, int64_t count);
struct run_counts run_counts_of(int64_t count);
double run_counts_mean(const struct run_counts *counts);

struct finding {
    const char *label; /* what this line measures, in up to 18 columns */
    int64_t expected;
    enum relation relation;
    double tolerance_percent;
    bool holds_for_each;      /* count of the sample, and not only for their mean */
    struct run_counts counts; /* its mean is what was measured; no runs when nothing was */
    enum check_outcome outcome;
    const char *reason; /* why it failed or was skipped; for a pass, a remark or NULL */
};

/* The difference as a part of expected. False when nothing was measured, or 0 was expected. */
bool finding_error(const struct finding *finding, double *percent);

/* One check at work. Set arena, name and is_long. Strings must last as long as the arena. */
struct check_result {
    struct arena *arena;
    const char *name;
    bool is_long;
    ARRAY(struct finding) findings;
};

/*
 * Adds a line, which passes or fails by its numbers; if it fails with no reason, it gets one.
 * Returns whether it passed.
 */
bool result_judge(struct check_result *result, struct finding finding);
/* These add a line without numbers. */
void result_skip(struct check_result *result, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void result_fail(struct check_result *result, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Adds a sentence to the last line's reason. */
void result_remark(struct check_result *result, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The line that speaks for the check: the first that failed, else the worst that passed. */
const struct finding *result_summary(const struct check_result *result);
const char *check_outcome_name(enum check_outcome outcome);

typedef ARRAY(struct check_result) check_result_list;
