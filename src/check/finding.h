/* What a check found: one or more lines, each of which holds a count against what it must be. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum outcome { OUTCOME_SKIP, OUTCOME_PASS, OUTCOME_FAIL }; /* a check has its lines' highest */

/* How measured must stand to expected, give or take the tolerance. */
enum relation { RELATION_EQUAL, RELATION_AT_MOST, RELATION_AT_LEAST };

/* The counts of several runs. Zeroed, it has none. */
struct sample {
    unsigned runs;
    int64_t sum, lowest, highest;
};

void sample_add(struct sample *sample, int64_t count);
struct sample sample_of(int64_t count);
double sample_mean(const struct sample *sample);

struct finding {
    const char *label; /* what this line measures, in up to 18 columns */
    int64_t expected;
    enum relation relation;
    double tolerance_percent;
    bool holds_for_each;  /* count of the sample, and not only for their mean */
    struct sample sample; /* its mean is what was measured; no runs when nothing was */
    enum outcome outcome;
    const char *reason; /* why it failed or was skipped; for a pass, a remark or NULL */
};

/* The difference as a part of expected. False when nothing was measured, or 0 was expected. */
bool finding_error(const struct finding *finding, double *percent);

/* One check at work. Set arena, name and is_long. Strings must last as long as the arena. */
struct inquiry {
    struct arena *arena;
    const char *name;
    bool is_long;
    ARRAY(struct finding) findings;
};

/*
 * Adds a line, which passes or fails by its numbers; if it fails with no reason, it gets one.
 * Returns whether it passed.
 */
bool inquiry_judge(struct inquiry *inquiry, struct finding finding);
/* These add a line without numbers. */
void inquiry_skip(struct inquiry *inquiry, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void inquiry_fail(struct inquiry *inquiry, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Adds a sentence to the last line's reason. */
void inquiry_remark(struct inquiry *inquiry, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The line that speaks for the check: the first that failed, else the worst that passed. */
const struct finding *inquiry_summary(const struct inquiry *inquiry);
const char *finding_outcome_name(enum outcome outcome);

typedef ARRAY(struct inquiry) inquiry_list;
