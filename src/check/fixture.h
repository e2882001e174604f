/* What the checks share: a set that reports its own troubles, and counting a workload with it. */
#pragma once

#include "check/arch/known_loops.h"
#include "check/finding.h"
#include "ctrstat.h"

/* Set inquiry and label. A function that returns false has added a line that says why. */
struct fixture {
    struct check_result *result;
    const char *label;
    ctr_set *set;
    int64_t count; /* at the last stop */
};

void fixture_close(struct fixture *fixture);
#define SCOPED_FIXTURE __attribute__((cleanup(fixture_close))) struct fixture

/* Takes the result of a call to the library. A refusal to count skips the line. */
bool fixture_accepts(const struct fixture *fixture, int code);
/* A workload that this architecture lacks skips the line. */
bool fixture_has_loop(const struct fixture *fixture, known_loop *work);
/* options needs no size. events may be NULL, for a set to add to. */
bool fixture_open(struct fixture *fixture, const char *events, struct ctr_options options);
/* From zero. */
bool fixture_start(struct fixture *fixture);
/* For a set of one value. An estimate is no count: it skips the line. */
bool fixture_stop(struct fixture *fixture);

/* The smallest count of that many runs. */
bool fixture_min_count(struct fixture *fixture, known_loop *work, uint64_t iterations,
                       unsigned runs, int64_t *least);
/* The smallest count of 100 runs of no turns, which is what measuring itself adds. */
bool fixture_baseline(struct fixture *fixture, known_loop *work, int64_t *baseline);

/* A workload, and the count that it must give. */
struct loop_test {
    const char *label;
    const char *event; /* counted in user mode */
    known_loop *work;
    uint64_t iterations;
    int64_t per_iteration;
    unsigned runs;
    unsigned retries; /* each run is made this many more times, and the least count is kept */
    double tolerance_percent;
};

/* Adds the trial's line, for runs of an open gauge less its floor. */
void fixture_judge(struct fixture *fixture, const struct loop_test *test, int64_t baseline);
/* All of the above. Returns the line, which lasts until the next is added; NULL without memory. */
const struct finding *loop_test_run(struct check_result *result, const struct loop_test *test);
