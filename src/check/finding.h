/* The result of a check: its findings, each of which compares a count with the expected one. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* The outcome of a check is the highest among its findings. */
enum check_outcome { CHECK_SKIP, CHECK_PASS, CHECK_FAIL };

/* How the measured count must compare with the expected one, give or take the tolerance. */
enum relation { RELATION_EQUAL, RELATION_AT_MOST, RELATION_AT_LEAST };

/* The counts of several runs. A zeroed struct is empty. */
struct run_counts {
    unsigned runs;
    int64_t sum, min, max;
};

void run_counts_add(struct run_counts *counts, int64_t count);
struct run_counts run_counts_of(int64_t count);
double run_counts_mean(const struct run_counts *counts);

/* One line of a check's table. */
struct finding {
    const char *label;
    int64_t expected;
    enum relation relation;
    double tolerance_percent;
    bool holds_for_each;      /* each run must be within the tolerance, and not only the mean */
    struct run_counts counts; /* empty if nothing was measured */
    enum check_outcome outcome;
    const char *reason; /* why it failed or was skipped; for a pass, a remark or NULL */
};

/* Gives the mean's relative error. Returns false if nothing was measured, or 0 was expected. */
bool finding_error(const struct finding *finding, double *percent);
const char *check_outcome_name(enum check_outcome outcome);

struct check_result {
    struct arena *arena; /* labels and reasons must last as long as this */
    const char *name;
    bool is_long; /* --long was given */
    ARRAY(struct finding) findings;
};

/* Adds a finding, with the outcome and reason that its numbers give. Returns whether it passed. */
bool result_judge(struct check_result *result, struct finding finding);
/* Adds a finding without numbers. The format gives its reason. Returns false. */
bool result_add(struct check_result *result, enum check_outcome outcome, const char *label,
                const char *format, ...) __attribute__((format(printf, 4, 5)));
/* Appends a remark to the reason of the last finding. */
void result_remark(struct check_result *result, const char *remark);
/* Returns the first finding that failed, or else the one that came nearest to failing. */
const struct finding *result_summary(const struct check_result *result);
