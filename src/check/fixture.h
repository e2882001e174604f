/* What the checks share: an event set that turns its own failures into findings, and loop tests. */
#pragma once

#include "check/arch/known_loops.h"
#include "check/checks.h"
#include "ctrstat.h"

/* Every fixture function that returns false has added a skipped finding that says why. */
struct fixture {
    struct check_result *result;
    const char *label; /* of the findings that the fixture adds */
    ctr_set *set;
    int64_t count;    /* read at the last stop */
    int64_t baseline; /* what measuring itself adds to a count; 0 until it is measured */
};

/* Declares a fixture whose set is destroyed at the end of the scope. */
#define FIXTURE(name, its_result, its_label)                                     \
    __attribute__((cleanup(fixture_close))) struct fixture name = {(its_result), \
                                                                   .label = (its_label)}
#define USER_MODE ((struct ctr_options){.domain = CTR_USER})

void fixture_close(struct fixture *fixture);
/* These add a finding with a printf-style reason and no numbers, and return false. */
#define fixture_skip(fixture, ...) \
    result_add((fixture)->result, CHECK_SKIP, (fixture)->label, __VA_ARGS__)
#define fixture_fail(fixture, ...) \
    result_add((fixture)->result, CHECK_FAIL, (fixture)->label, __VA_ARGS__)

/* Returns whether code, from a call to the library, means success. */
bool fixture_accepts(const struct fixture *fixture, int code);
bool fixture_has_loop(const struct fixture *fixture, known_loop *work);
/* Creates the set, and adds the events unless they are NULL. It fills in options.size. */
bool fixture_open(struct fixture *fixture, const char *events, struct ctr_options options);
/* Resets the set and starts it. */
bool fixture_start(struct fixture *fixture);
/* Stops a set of one value, and sets count. It fails if the count is only an estimate. */
bool fixture_stop(struct fixture *fixture);
/* Runs the loop that many times, and sets count to the smallest of their counts. */
bool fixture_min_count(struct fixture *fixture, known_loop *work, uint64_t iterations,
                       unsigned runs);
/* Sets baseline to the smallest count of 100 runs with no iterations. */
bool fixture_measure_baseline(struct fixture *fixture, known_loop *work);

/* A loop, and the count that it must give. */
struct loop_test {
    const char *label;
    const char *event; /* counted in user mode */
    known_loop *work;
    uint64_t iterations;
    int64_t per_iteration;
    unsigned runs;
    unsigned retries; /* each run is repeated this many times, and the smallest count is kept */
    double tolerance_percent;
};

/* Runs the test on an open fixture, subtracts the baseline, and adds the finding. */
void fixture_run_test(struct fixture *fixture, const struct loop_test *test);
/*
 * Runs the test on a fixture of its own. Returns its finding, which is valid until the next one is
 * added, or NULL if memory ran out.
 */
const struct finding *loop_test_run(struct check_result *result, const struct loop_test *test);
