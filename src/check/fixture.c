#include "check/fixture.h"

#include "check/library.h"

void fixture_close(struct fixture *fixture)
{
    ctr_destroy(fixture->set);
}

bool fixture_accepts(const struct fixture *fixture, int code)
{
    return code >= 0 || fixture_skip(fixture, "%s", library_reason(fixture->result->arena));
}

bool fixture_has_loop(const struct fixture *fixture, known_loop *work)
{
    return work || fixture_skip(fixture, "its workload is for another architecture");
}

bool fixture_open(struct fixture *fixture, const char *events, struct ctr_options options)
{
    options.size = sizeof options;
    return fixture_accepts(fixture, ctr_create(&fixture->set, &options)) &&
           (!events || fixture_accepts(fixture, ctr_add(fixture->set, events)));
}

bool fixture_start(struct fixture *fixture)
{
    return fixture_accepts(fixture, ctr_reset(fixture->set)) &&
           fixture_accepts(fixture, ctr_start(fixture->set));
}

bool fixture_stop(struct fixture *fixture)
{
    struct ctr_value value;
    if (!fixture_accepts(fixture, ctr_stop(fixture->set, &value, 1)))
        return false;
    if (value.status != CTR_COUNTED)
        return fixture_skip(fixture, "%s has no exact count: %s", value.name, value.reason);
    fixture->count = value.count;
    return true;
}

/* This is never inlined, so that baseline runs and full runs execute the same instructions. */
static __attribute__((noinline)) bool fixture_run(struct fixture *fixture, known_loop *work,
                                                  uint64_t iterations)
{
    if (!fixture_start(fixture))
        return false;
    work(iterations);
    return fixture_stop(fixture);
}

bool fixture_min_count(struct fixture *fixture, known_loop *work, uint64_t iterations,
                       unsigned runs)
{
    struct run_counts counts = {0};
    while (counts.runs < runs) {
        if (!fixture_run(fixture, work, iterations))
            return false;
        run_counts_add(&counts, fixture->count);
    }
    fixture->count = counts.min;
    return true;
}

bool fixture_measure_baseline(struct fixture *fixture, known_loop *work)
{
    work(1); /* This pages in the loop's code and data before anything is counted. */
    if (!fixture_min_count(fixture, work, 0, 100))
        return false;
    fixture->baseline = fixture->count;
    return true;
}

void fixture_run_test(struct fixture *fixture, const struct loop_test *test)
{
    struct finding finding = {.label = test->label,
                              .expected = (int64_t)test->iterations * test->per_iteration,
                              .tolerance_percent = test->tolerance_percent};
    fixture->label = test->label;
    while (finding.counts.runs < test->runs) {
        if (!fixture_min_count(fixture, test->work, test->iterations, 1 + test->retries))
            return;
        run_counts_add(&finding.counts, fixture->count - fixture->baseline);
    }
    result_judge(fixture->result, finding);
}

const struct finding *loop_test_run(struct check_result *result, const struct loop_test *test)
{
    FIXTURE(fixture, result, test->label);
    if (fixture_has_loop(&fixture, test->work) && fixture_open(&fixture, test->event, USER_MODE) &&
        fixture_measure_baseline(&fixture, test->work))
        fixture_run_test(&fixture, test);
    return result->arena->failed ? NULL : &result->findings.items[result->findings.count - 1];
}
