/* How ctrcheck judges counts. The loop checks get a scripted count in place of a counter's. */
#include "unit.h"

#include "check/fixture.h"

static int64_t scripted_count;

const struct finding *loop_test_run(struct check_result *result, const struct loop_test *test)
{
    result_judge(result,
                 (struct finding){.expected = (int64_t)test->iterations * test->per_iteration,
                                  .tolerance_percent = test->tolerance_percent,
                                  .counts = run_counts_of(scripted_count)});
    return result_summary(result);
}

static const char *said(const struct check_result *result)
{
    const struct finding *line = result_summary(result);
    return line->reason ? TEXT("%s: %s", check_outcome_name(line->outcome), line->reason)
                        : check_outcome_name(line->outcome);
}

static const char *status_of(void (*check)(struct check_result *), int64_t count)
{
    struct check_result result = {.arena = &memory};
    scripted_count = count;
    check(&result);
    return said(&result);
}

static const char *status_on(struct finding line, int64_t first, int64_t second)
{
    struct check_result result = {.arena = &memory};
    line.expected = 1000;
    run_counts_add(&line.counts, first);
    run_counts_add(&line.counts, second);
    result_judge(&result, line);
    return said(&result);
}

#define TOO_HIGH "fail: the count is too high"
#define TOO_LOW "fail: the count is too low"

TEST(a_loop_passes_up_to_its_tolerance_and_no_further)
{
    assert_string_equal(status_of(check_million, 1010000), "pass");
    assert_string_equal(status_of(check_million, 1010001), TOO_HIGH);
    assert_string_equal(status_of(check_million, 990000), "pass");
    assert_string_equal(status_of(check_million, 989999), TOO_LOW);
    assert_string_equal(status_of(check_fldcw, 909000), "pass");
    assert_string_equal(status_of(check_fldcw, 909001), TOO_HIGH);
    assert_string_equal(status_of(check_rep, 6600), "pass");
    assert_string_equal(status_of(check_rep, 6601), TOO_HIGH);
}

TEST(known_miscounts_are_explained)
{
    assert_non_null(strstr(status_of(check_fldcw, 1100000), "Pentium 4"));
    assert_string_equal(status_of(check_fldcw, 1800000), TOO_HIGH);
    assert_non_null(strstr(status_of(check_rep, 16389000), "rep prefix"));
    assert_non_null(strstr(status_of(check_million, 0), "counts nothing"));
}

TEST(errors_cancel_out_only_in_a_mean)
{
    const struct finding mean = {.tolerance_percent = 5};
    const struct finding each = {.tolerance_percent = 5, .holds_for_each = true};
    assert_string_equal(status_on(mean, 900, 1100), "pass");
    assert_string_equal(status_on(each, 950, 1050), "pass");
    assert_string_equal(status_on(each, 950, 1051), "fail: the highest count is too high");
    assert_string_equal(status_on(each, 949, 1050), "fail: the lowest count is too low");
    assert_string_equal(status_on((struct finding){0}, 999, 1001),
                        "fail: the highest count is too high");
}

TEST(a_bound_has_one_side)
{
    const struct finding least = {.relation = RELATION_AT_LEAST};
    const struct finding most = {.relation = RELATION_AT_MOST};
    assert_string_equal(status_on(least, 1000, 9000), "pass");
    assert_string_equal(status_on(least, 999, 1000), TOO_LOW);
    assert_string_equal(status_on(most, 0, 1000), "pass");
    assert_string_equal(status_on(most, 1000, 1001), TOO_HIGH);
}

TEST(a_failure_outweighs_a_pass_and_that_a_skip)
{
    struct check_result result = {.arena = &memory};
    result_add(&result, CHECK_SKIP, "", "no way");
    assert_string_equal(said(&result), "skip: no way");
    result_judge(&result, (struct finding){.expected = 7, .counts = run_counts_of(7)});
    assert_string_equal(said(&result), "pass");
    result_judge(&result, (struct finding){.expected = 0});
    result_judge(&result, (struct finding){.expected = 7, .counts = run_counts_of(7)});
    assert_string_equal(said(&result), "fail: nothing was measured");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_passes_up_to_its_tolerance_and_no_further),
        cmocka_unit_test(known_miscounts_are_explained),
        cmocka_unit_test(errors_cancel_out_only_in_a_mean),
        cmocka_unit_test(a_bound_has_one_side),
        cmocka_unit_test(a_failure_outweighs_a_pass_and_that_a_skip),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}
