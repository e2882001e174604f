/* How ctrcheck judges counts. The loops' checks get theirs from here, in place of a counter's. */
#include "unit.h"

#include "check/checks.h"
#include "check/gauge.h"

static int64_t scripted_count;

const struct finding *trial_judge(struct inquiry *inquiry, const struct trial *trial)
{
    inquiry_judge(inquiry, (struct finding){.expected = (int64_t)trial->turns * trial->per_turn,
                                            .tolerance_percent = trial->tolerance_percent,
                                            .sample = sample_of(scripted_count)});
    return inquiry_summary(inquiry);
}

static const char *said(const struct inquiry *inquiry)
{
    const struct finding *line = inquiry_summary(inquiry);
    return line->reason ? TEXT("%s: %s", finding_outcome_name(line->outcome), line->reason)
                        : finding_outcome_name(line->outcome);
}

static const char *status_of(void (*check)(struct inquiry *), int64_t count)
{
    struct inquiry inquiry = {.arena = &memory};
    scripted_count = count;
    check(&inquiry);
    return said(&inquiry);
}

static const char *status_on(struct finding line, int64_t first, int64_t second)
{
    struct inquiry inquiry = {.arena = &memory};
    line.expected = 1000;
    sample_add(&line.sample, first);
    sample_add(&line.sample, second);
    inquiry_judge(&inquiry, line);
    return said(&inquiry);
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
    struct inquiry inquiry = {.arena = &memory};
    inquiry_skip(&inquiry, "", "no way");
    assert_string_equal(said(&inquiry), "skip: no way");
    inquiry_judge(&inquiry, (struct finding){.expected = 7, .sample = sample_of(7)});
    assert_string_equal(said(&inquiry), "pass");
    inquiry_judge(&inquiry, (struct finding){.expected = 0});
    inquiry_judge(&inquiry, (struct finding){.expected = 7, .sample = sample_of(7)});
    assert_string_equal(said(&inquiry), "fail: nothing was measured");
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
