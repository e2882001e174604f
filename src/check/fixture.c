#include "check/fixture.h"

#include "check/library.h"

void fixture_close(struct fixture *fixture)
{
    ctr_destroy(fixture->set);
    fixture->set = NULL;
}

bool fixture_accepts(const struct fixture *fixture, int code)
{
    if (code < 0)
        result_skip(fixture->result, fixture->label, "%s", library_reason(fixture->result->arena));
    return code >= 0;
}

bool fixture_has_loop(const struct fixture *fixture, known_loop *work)
{
    if (!work)
        result_skip(fixture->result, fixture->label, "its workload is for another architecture");
    return work != NULL;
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
    if (value.status != CTR_COUNTED) {
        result_skip(fixture->result, fixture->label, "%s has no exact count: %s", value.name,
                    value.reason);
        return false;
    }
    fixture->count = value.count;
    return true;
}

/* One copy, so that empty and full runs take the same way. */
static __attribute__((noinline)) bool fixture_run(struct fixture *fixture, known_loop *work,
                                                  uint64_t iterations)
{
    if (!fixture_start(fixture))
        return false;
    work(iterations);
    return fixture_stop(fixture);
}

bool fixture_min_count(struct fixture *fixture, known_loop *work, uint64_t iterations,
                       unsigned runs, int64_t *least)
{
    struct run_counts counts = {0};
    while (counts.runs < runs) {
        if (!fixture_run(fixture, work, iterations))
            return false;
        run_counts_add(&counts, fixture->count);
    }
    *least = counts.min;
    return true;
}

bool fixture_baseline(struct fixture *fixture, known_loop *work, int64_t *baseline)
{
    work(1); /* Its code and data are paged in here, and not while they are counted. */
    return fixture_min_count(fixture, work, 0, 100, baseline);
}

static bool take_sample(struct fixture *fixture, const struct loop_test *test, int64_t baseline,
                        struct run_counts *counts)
{
    while (counts->runs < test->runs) {
        int64_t count = 0;
        if (!fixture_min_count(fixture, test->work, test->iterations, 1 + test->retries, &count))
            return false;
        run_counts_add(counts, count - baseline);
    }
    return true;
}

void fixture_judge(struct fixture *fixture, const struct loop_test *test, int64_t baseline)
{
    struct finding finding = {.label = test->label,
                              .expected = (int64_t)test->iterations * test->per_iteration,
                              .tolerance_percent = test->tolerance_percent};
    fixture->label = test->label;
    if (take_sample(fixture, test, baseline, &finding.counts))
        result_judge(fixture->result, finding);
}

const struct finding *loop_test_run(struct check_result *result, const struct loop_test *test)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = test->label};
    int64_t baseline = 0;
    if (fixture_has_loop(&fixture, test->work) &&
        fixture_open(&fixture, test->event, (struct ctr_options){.domain = CTR_USER}) &&
        fixture_baseline(&fixture, test->work, &baseline))
        fixture_judge(&fixture, test, baseline);
    return result->arena->failed ? NULL : &result->findings.items[result->findings.count - 1];
}
