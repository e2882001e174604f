/* Means, intervals and comparisons, against published tables and in seeded simulations. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "result/comparison.h"

/* The two-sided critical values of NIST's Engineering Statistics Handbook, section 1.3.6.7.2. */
TEST(critical_values_match_the_published_table)
{
    static const struct {
        double freedom;
        const char *at_10_5_and_1_percent;
    } table[] = {{1, "6.314 12.706 63.657"}, {2, "2.920 4.303 9.925"},  {3, "2.353 3.182 5.841"},
                 {4, "2.132 2.776 4.604"},   {5, "2.015 2.571 4.032"},  {9, "1.833 2.262 3.250"},
                 {20, "1.725 2.086 2.845"},  {30, "1.697 2.042 2.750"}, {60, "1.671 2.000 2.660"},
                 {100, "1.660 1.984 2.626"}, {1e9, "1.645 1.960 2.576"}};
    EACH (row, ROWS(table))
        expect_text(TEXT("%g", row->freedom),
                    TEXT("%.3f %.3f %.3f", student_critical(0.1, row->freedom),
                         student_critical(0.05, row->freedom),
                         student_critical(0.01, row->freedom)),
                    row->at_10_5_and_1_percent);
}

static const char *described(struct stats stats)
{
    return TEXT("%.6Lg [%.6Lg %.6Lg %.6Lg] s=%.5Lg %.5Lg..%.5Lg", stats.mean, stats.min,
                stats.median, stats.max, stats.stddev, stats.low, stats.high);
}

TEST(a_sample_has_its_true_mean_and_interval)
{
    assert_string_equal(described(statistics_of((value_t[]){9000, 1000, 2000}, 3)),
                        "4000 [1000 2000 9000] s=4358.9 -6828.1..14828");
    assert_string_equal(described(statistics_of((value_t[]){4, 1, 3, 2}, 4)),
                        "2.5 [1 2.5 4] s=1.291 0.44574..4.5543");
    const struct stats large = statistics_of((value_t[]){0x1p62L + 1, 0x1p62L + 1, 0x1p62L + 1}, 3);
    assert_true(large.mean == 0x1p62L + 1 && large.stddev == 0 && large.low == large.high);
}

/* Student's sleep data of 1908, for which Welch's test has 17.776 degrees of freedom. */
TEST(welchs_interval_matches_the_published_one)
{
    const struct stats a =
        statistics_of((value_t[]){0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0}, 10);
    const struct stats b =
        statistics_of((value_t[]){1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}, 10);
    const struct confidence_interval range = statistics_difference(&b, &a, 0.05);
    assert_string_equal(TEXT("%.6Lf %.6Lf", range.low, range.high), "-3.365483 0.205483");
}

enum { EVENTS = 8, RUNS = 10 };

struct command {
    struct row rows[EVENTS];
    struct stats stats[EVENTS];
};

/* The sum of twelve uniform numbers, less six, is close to normal. */
static value_t noise(unsigned short seed[3])
{
    value_t sum = -6;
    for (int i = 0; i < 12; i++)
        sum += erand48(seed);
    return sum;
}

/* With no spread in the divisor, the interval is Student's for the dividend, divided. */
TEST(a_ratio_to_an_exact_mean_has_students_interval)
{
    const struct stats a = statistics_of((value_t[]){4, 1, 3, 2}, 4);
    const struct stats b = statistics_of((value_t[]){2, 2, 2, 2}, 4);
    const struct stats near_zero = statistics_of((value_t[]){9000, 1000, 2000}, 3);
    const struct stats single = statistics_of((value_t[]){2}, 1);
    struct confidence_interval range;
    assert_true(statistics_ratio(&a, &b, 0.05, &range));
    assert_string_equal(TEXT("%.5Lg %.5Lg", 2 * range.low, 2 * range.high), "0.44574 4.5543");
    assert_true(statistics_ratio(&b, &a, 0.05, &range));
    assert_string_equal(TEXT("%.5Lg %.5Lg", 2 / range.high, 2 / range.low), "0.44574 4.5543");
    assert_false(statistics_ratio(&a, &near_zero, 0.05, &range));
    assert_false(statistics_ratio(&a, &single, 0.05, &range));
}

TEST(a_ratios_interval_holds_the_true_one_nineteen_times_in_twenty)
{
    enum { TRIALS = 2000 };
    unsigned short seed[3] = {2, 3, 5};
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        value_t slow[RUNS];
        value_t fast[RUNS];
        for (int run = 0; run < RUNS; run++) {
            slow[run] = 230 * (1 + 0.05L * noise(seed));
            fast[run] = 100 * (1 + 0.25L * noise(seed));
        }
        const struct stats a = statistics_of(slow, RUNS);
        const struct stats b = statistics_of(fast, RUNS);
        struct confidence_interval range;
        held += statistics_ratio(&a, &b, 0.05, &range) && range.low < 2.3L && 2.3L < range.high;
    }
    assert_in_range(held, TRIALS * 935 / 1000, TRIALS * 965 / 1000);
}

static struct report simulate(struct command *command, size_t events, value_t mean,
                              value_t deviation, unsigned short seed[3])
{
    static const char *const names[EVENTS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    for (size_t event = 0; event < events; event++) {
        value_t values[RUNS];
        for (size_t run = 0; run < RUNS; run++)
            values[run] = mean + deviation * noise(seed);
        command->stats[event] = statistics_of(values, RUNS);
        command->rows[event] = (struct row){.event = names[event],
                                            .unit = "",
                                            .value = command->stats[event].mean,
                                            .stats = &command->stats[event]};
    }
    return (struct report){.counts = {command->rows, events, events}};
}

/* In how many of 2,000 comparisons any event is called higher or lower. */
static int differences(size_t events, value_t second_mean, value_t second_deviation)
{
    unsigned short seed[3] = {1, 2, 3};
    int found = 0;
    for (int trial = 0; trial < 2000; trial++) {
        SCOPED_ARENA arena = {0};
        struct command commands[2];
        struct report reports[] = {
            simulate(&commands[0], events, 1000, 10, seed),
            simulate(&commands[1], events, second_mean, second_deviation, seed)};
        struct comparison comparison;
        bool differs = false;
        comparison_make(&arena, (report_list){reports, 2, 2}, &comparison);
        EACH (change, comparison.changes)
            differs |= change->direction == CHANGE_HIGHER || change->direction == CHANGE_LOWER;
        found += differs;
    }
    return found;
}

/* 5% of 2,000 is 100, give or take 10. */
TEST(like_commands_are_called_different_one_time_in_twenty_however_many_events)
{
    const int found[] = {differences(1, 1000, 10), differences(EVENTS, 1000, 10),
                         differences(1, 1000, 50)};
    print_message("called different in %d, %d and %d of 2000\n", found[0], found[1], found[2]);
    EACH (count, ROWS(found))
        assert_in_range(*count, 70, 125);
    assert_in_range(differences(1, 1020, 10), 1940, 2000);
}

struct trial {
    const char *event;
    size_t runs[2];
    value_t noise, change, limit; /* in percent */
    value_t tails[2];             /* the deviation of exponential noise on each side, in percent */
};

enum { TRIALS = 300, MOST_RUNS = 30 };

/* Its mean is 0, and its long tail is upwards for a deviation above 0. */
static value_t exponential_noise(unsigned short seed[3], value_t deviation)
{
    return deviation == 0 ? 0 : -deviation * (log(1 - erand48(seed)) + 1);
}

/* Counts the outcomes of a gate on one event, whose true change and noise are known. */
static void try_gate_times(int times, struct trial trial, int outcomes[3])
{
    unsigned short seed[3] = {4, 5, 6};
    struct limit limit = {"limit", trial.event, __builtin_fabsl(trial.limit),
                          .is_floor = trial.limit < 0};
    memset(outcomes, 0, 3 * sizeof *outcomes);
    for (int i = 0; i < times; i++) {
        SCOPED_ARENA arena = {0};
        struct stats stats[2];
        struct row rows[2];
        struct report reports[2];
        for (size_t side = 0; side < 2; side++) {
            value_t values[MOST_RUNS];
            for (size_t run = 0; run < trial.runs[side]; run++)
                values[run] = 1e6L * (100 + side * trial.change + trial.noise * noise(seed) +
                                      exponential_noise(seed, trial.tails[side]));
            stats[side] = statistics_of(values, trial.runs[side]);
            rows[side] = (struct row){.event = trial.event,
                                      .unit = "",
                                      .value = stats[side].mean,
                                      .stats = trial.runs[side] > 1 ? &stats[side] : NULL};
            reports[side] = (struct report){.counts = {&rows[side], 1, 1}};
        }
        struct comparison comparison;
        comparison_make(&arena, (report_list){reports, 2, 2}, &comparison);
        const enum outcome outcome = gate_apply(&arena, &comparison, &(limit_list){&limit, 1, 1});
        outcomes[outcome]++;
        const struct change *change = comparison.changes.items;
        if (outcome == OUTCOME_REGRESSION)
            assert_int_equal(change->direction, limit.is_floor ? CHANGE_LOWER : CHANGE_HIGHER);
        if (outcome == OUTCOME_WITHIN && !limit.is_floor)
            assert_true(change->interval.high <= limit.percent);
    }
}

static void try_gate(struct trial trial, int outcomes[3])
{
    try_gate_times(TRIALS, trial, outcomes);
}

TEST(twice_the_limit_passes_at_most_five_times_in_a_hundred_at_any_noise)
{
    static const size_t runs[][2] = {{1, 1}, {2, 2}, {3, 3}, {10, 10}, {30, 2}, {5, 1}};
    static const value_t noises[] = {1, 10, 50};
    static const value_t limits[] = {1, -1, 50};
    int most = 0;
    for (size_t i = 0; i < LENGTH(runs); i++)
        for (size_t j = 0; j < LENGTH(noises); j++)
            for (size_t k = 0; k < LENGTH(limits); k++) {
                const struct trial trial = {"cycles",
                                            {runs[i][0], runs[i][1]},
                                            noises[j],
                                            2 * limits[k],
                                            .limit = limits[k]};
                int outcomes[3];
                try_gate(trial, outcomes);
                most = MAX(most, outcomes[OUTCOME_WITHIN]);
            }
    print_message("passed at most %d times in %d\n", most, TRIALS);
    assert_in_range(most, 0, TRIALS / 20);
}

/* These are the worst cases, and so near 5% that they need many trials. */
TEST(twice_the_limit_passes_as_seldom_if_the_noise_has_a_long_tail)
{
    enum { MANY_TRIALS = 3000 };
    static const size_t runs[][2] = {{2, 2}, {3, 3}, {10, 10}, {30, 3}};
    static const value_t tails[][2] = {{0, 50}, {5, 50}, {-25, -50}};
    int most = 0;
    for (size_t i = 0; i < LENGTH(runs); i++)
        for (size_t j = 0; j < LENGTH(tails); j++) {
            const value_t limit = tails[j][1] > 0 ? 1 : -1;
            const struct trial trial = {"cycles",
                                        {runs[i][0], runs[i][1]},
                                        .change = 2 * limit,
                                        .limit = limit,
                                        .tails = {tails[j][0], tails[j][1]}};
            int outcomes[3];
            try_gate_times(MANY_TRIALS, trial, outcomes);
            most = MAX(most, outcomes[OUTCOME_WITHIN]);
        }
    print_message("passed at most %d times in %d\n", most, MANY_TRIALS);
    assert_in_range(most, 0, MANY_TRIALS / 20);
}

TEST(unchanged_exact_counts_always_pass)
{
    static const struct trial trials[] = {{"instructions", .runs = {1, 1}},
                                          {"cycles", .runs = {1, 1}},
                                          {"instructions", .runs = {2, 2}},
                                          {"instructions", .runs = {10, 1}, .limit = -1}};
    EACH (trial, ROWS(trials)) {
        int outcomes[3];
        try_gate(*trial, outcomes);
        assert_int_equal(outcomes[OUTCOME_WITHIN], TRIALS);
    }
}

TEST(the_runs_that_are_advised_decide_four_times_in_five)
{
    const struct stats stats = {.n = 5, .mean = 100, .stddev = 1};
    const size_t runs = (size_t)statistics_runs_needed(&stats, &stats, 0.05, 1);
    int outcomes[3];
    assert_int_equal(runs, 17);
    try_gate((struct trial){"cycles", {runs, runs}, .noise = 1, .limit = 1}, outcomes);
    assert_in_range(outcomes[OUTCOME_WITHIN], TRIALS * 7 / 10, TRIALS * 9 / 10);
    assert_int_equal(outcomes[OUTCOME_REGRESSION], 0);
    try_gate((struct trial){"cycles", {runs, runs}, .noise = 1, .change = 2, .limit = 1}, outcomes);
    assert_in_range(outcomes[OUTCOME_REGRESSION], TRIALS * 7 / 10, TRIALS * 9 / 10);
}

static const char *kind_of(const char *event)
{
    const struct row row = {.event = event, .unit = ""};
    return noise_of(&(struct report){0}, &row).is_steady ? "steady" : "noisy";
}

TEST(only_events_of_a_programs_own_work_are_steady)
{
    static const struct example examples[] = {{"instructions:u", "steady"},
                                              {"cpu_core/instructions/", "steady"},
                                              {"INST_RETIRED.ANY", "steady"},
                                              {"branches", "steady"},
                                              {"mem:0x10/8:w", "steady"},
                                              {"syscalls:sys_enter_clock_gettime", "steady"},
                                              {"cycles:u", "noisy"},
                                              {"branch-misses", "noisy"},
                                              {"LLC-loads", "noisy"},
                                              {"cs", "noisy"},
                                              {"cs:k", "noisy"},
                                              {"sched:sched_wakeup", "noisy"},
                                              {"r003c", "noisy"},
                                              {"cpu/event=0x3c/", "noisy"},
                                              {"L2_RQSTS.ALL_RFO", "noisy"}};
    expect_examples(kind_of, examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_the_published_table),
        cmocka_unit_test(a_sample_has_its_true_mean_and_interval),
        cmocka_unit_test(welchs_interval_matches_the_published_one),
        cmocka_unit_test(a_ratio_to_an_exact_mean_has_students_interval),
        cmocka_unit_test(a_ratios_interval_holds_the_true_one_nineteen_times_in_twenty),
        cmocka_unit_test(like_commands_are_called_different_one_time_in_twenty_however_many_events),
        cmocka_unit_test(twice_the_limit_passes_at_most_five_times_in_a_hundred_at_any_noise),
        cmocka_unit_test(twice_the_limit_passes_as_seldom_if_the_noise_has_a_long_tail),
        cmocka_unit_test(unchanged_exact_counts_always_pass),
        cmocka_unit_test(the_runs_that_are_advised_decide_four_times_in_five),
        cmocka_unit_test(only_events_of_a_programs_own_work_are_steady),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}
