/* Finding steps in seeded histories. With STEPS_TRIALS set, it runs that many and prints the rates.
 */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "result/steps.h"

enum { MOST_REPORTS = 200, USUAL_TRIALS = 400 };

static int chosen_trials; /* by STEPS_TRIALS, or 0 */
static unsigned short seed[3];

static double normal(void)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += erand48(seed);
    return sum;
}

/* A million with 1% of noise. The other figures are percentages too. */
struct history {
    size_t length;
    size_t at, until; /* the step, and where it is reverted or 0 */
    double step, drift, outlier;
    double memory;  /* the share of the noise that carries over to the next report */
    size_t events;  /* that share the chance of a false step; 0 for one */
    double flicker; /* if not 0, the count is instead 50, and 51 with this chance */
};

static shift_list shifts_in(struct arena *arena, const struct history *history)
{
    struct step_point points[MOST_REPORTS];
    const size_t spike = (size_t)(erand48(seed) * (double)(history->length - 1));
    double noise = 0;
    for (uint32_t i = 0; i < history->length; i++) {
        noise = history->memory * noise + normal();
        const bool is_raised = i >= history->at && (!history->until || i < history->until);
        const double level = 100 + is_raised * history->step + (i == spike) * history->outlier +
                             history->drift * i / (double)history->length;
        points[i] = (struct step_point){(int64_t)(level * (1e4 + 100 * noise)), .report = i};
        if (history->flicker > 0)
            points[i].value = 50 + (erand48(seed) < history->flicker);
    }
    shift_list shifts = {0};
    steps_find(arena, &(struct step_search){points, history->length, STEADINESS_STEADY, 2},
               history->events, &shifts);
    return shifts;
}

/* Whether each true step is placed within one report, and no other is named without a caveat. */
static bool is_read_rightly(const struct history *history)
{
    SCOPED_ARENA arena = {0};
    const size_t wanted[] = {history->at, history->until, 0};
    size_t found = 0;
    const shift_list shifts = shifts_in(&arena, history);
    EACH (shift, shifts) {
        if (shift->kind != SHIFT_STEP || (history->drift > 0 && shift->caveat == CAVEAT_GRADUAL))
            continue;
        if (!wanted[found] || labs((long)shift->report - (long)wanted[found]) > 1)
            return false;
        found++;
    }
    return !wanted[found];
}

/* A history with no step is right only if none of its events has one. */
static void expect_rate(struct history history, int least_percent)
{
    const size_t events = history.events && !history.at ? history.events : 1;
    /* Short histories are quick, and their rates are the nearest to the targets. */
    const int trials = chosen_trials ? chosen_trials : history.length == 20 ? 4000 : USUAL_TRIALS;
    int right = 0;
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    for (int trial = 0; trial < trials; trial++) {
        bool is_right = true;
        for (size_t i = 0; i < events; i++)
            is_right &= is_read_rightly(&history);
        right += is_right;
    }
    const char *rate =
        TEXT("%zu reports of %zu events, %g%% at %zu until %zu, drift %g%%, outlier %g%%, "
             "flicker %g, memory %g: %.1f%% right",
             history.length, history.events ? history.events : 1, history.step, history.at,
             history.until, history.drift, history.outlier, history.flicker, history.memory,
             100.0 * right / trials);
    if (chosen_trials)
        puts(rate);
    else if (right * 100 < least_percent * trials)
        assert_string_equal(rate, TEXT("%d%% right", least_percent));
}

static const size_t lengths[] = {20, 50, 200};

TEST(a_step_of_3_percent_in_noise_of_1_is_placed_within_one_report)
{
    EACH (length, ROWS(lengths))
        for (size_t tenths = 3; tenths <= 7; tenths += 2)
            expect_rate((struct history){*length, *length * tenths / 10, .step = 3}, 95);
    expect_rate((struct history){50, 25, .step = -3}, 95);
    expect_rate((struct history){50, 25, .step = 3, .events = 20}, 95);
}

TEST(a_step_near_the_end_must_be_larger)
{
    expect_rate((struct history){10, 5, .step = 3}, 60);
    expect_rate((struct history){20, 10, .step = 3, .events = 20}, 75);
    expect_rate((struct history){50, 45, .step = 3}, 90);
    expect_rate((struct history){50, 47, .step = 3}, 80);
    expect_rate((struct history){50, 48, .step = 3}, 55);
    expect_rate((struct history){50, 48, .step = 10}, 95);
    expect_rate((struct history){50, 49, .step = 20}, 95);
}

TEST(noise_is_no_step_however_many_events_have_it)
{
    expect_rate((struct history){.length = 5}, 93);
    expect_rate((struct history){.length = 10}, 95);
    EACH (length, ROWS(lengths))
        expect_rate((struct history){.length = *length}, 95);
    expect_rate((struct history){20, .events = 10}, 95);
    expect_rate((struct history){50, .events = 10}, 95);
}

TEST(noise_that_lingers_is_seldom_a_step_in_a_long_history)
{
    expect_rate((struct history){20, .memory = 0.5}, 70);
    expect_rate((struct history){50, .memory = 0.5}, 85);
    expect_rate((struct history){200, .memory = 0.5}, 95);
    expect_rate((struct history){200, 100, .step = 10, .memory = 0.5}, 85);
}

TEST(an_outlier_is_no_step_and_hides_none)
{
    expect_rate((struct history){20, .outlier = 5}, 95);
    expect_rate((struct history){50, .outlier = 5}, 90);
    expect_rate((struct history){200, .outlier = 7}, 95);
    expect_rate((struct history){50, .outlier = 50}, 95);
    expect_rate((struct history){50, 25, .step = 3, .outlier = 50}, 90);
}

TEST(a_change_that_is_reverted_is_two_steps)
{
    expect_rate((struct history){50, 20, 30, .step = 3}, 80);
    expect_rate((struct history){200, 100, 102, .step = 20}, 95);
    expect_rate((struct history){20, 7, 14, .step = 10}, 90);
}

TEST(noise_that_grows_with_the_level_is_no_further_step)
{
    expect_rate((struct history){50, 40, .step = 1000}, 95);
}

TEST(a_drift_is_seldom_taken_for_a_step)
{
    expect_rate((struct history){50, .drift = 3}, 85);
    expect_rate((struct history){50, .drift = 10}, 90);
    expect_rate((struct history){200, .drift = 10}, 90);
    expect_rate((struct history){200, 100, .step = 10, .drift = 10}, 85);
}

TEST(a_small_count_that_flickers_by_one_does_not_step)
{
    EACH (length, ROWS(lengths)) {
        expect_rate((struct history){*length, .flicker = 0.05}, 95);
        expect_rate((struct history){*length, .flicker = 0.5}, 95);
    }
}

static const char *shifts_of(const char *values, enum steadiness steadiness)
{
    static const char *const kinds[] = {"step", "drift", "outlier"};
    ARRAY(struct step_point) points = {0};
    shift_list shifts = {0};
    string_list found = {0};
    const string_list words = text_split(&memory, values, " ");
    EACH (word, words)
        APPEND(&memory, points,
               (struct step_point){strtold(*word, NULL), .report = (uint32_t)points.count});
    const struct step_search search = {points.items, points.count, steadiness,
                                       steadiness == STEADINESS_NOISY ? 2 : 0};
    steps_find(&memory, &search, 1, &shifts);
    EACH (shift, shifts)
        APPEND(&memory, found,
               TEXT("%s %u %+Lg", kinds[shift->kind], shift->report, shift->after - shift->before));
    return list_join(&memory, found, ", ");
}

static const char *steady(const char *values)
{
    return shifts_of(values, STEADINESS_STEADY);
}

static const char *noisy(const char *values)
{
    return shifts_of(values, STEADINESS_NOISY);
}

TEST(short_histories_are_read_by_the_kind_of_event)
{
    static const struct example of_steady[] = {
        {"7", ""},
        {"7 7", ""},
        {"1000 1001", "step 1 +1"},
        {"0 0 0 5", "step 3 +5"},
        {"100 200 300", "step 1 +100, step 2 +100"},
        {"9007199254740992 9007199254740992 9007199254740993", "step 2 +1"},
        {"50 50 90 50 50", "step 2 +40, step 3 -40"},
        {"50 50 90 90 50 50 90 90 50", "step 2 +40, step 4 -40, step 6 +40, step 8 -40"},
        {"1000 1004 998 1001", ""}};
    static const struct example of_noisy[] = {{"1000 1500", ""},
                                              {"0 0 0 0 0 1", ""},
                                              {"50 50 90 50 50", "outlier 2 +40"},
                                              {"0 0 0 0 0 0 40 40", "step 6 +40"},
                                              {"1000 1002 998 2000 2002 1998", "step 3 +1000"}};
    expect_examples(steady, of_steady);
    expect_examples(noisy, of_noisy);
    assert_string_equal(shifts_of("1000 1001 1003", STEADINESS_EXACT), "step 1 +1, step 2 +2");
}

TEST(without_noise_every_pair_of_steps_is_exact)
{
    enum { REPORTS = 20 };
    for (int first = 1; first < REPORTS; first++) {
        for (int second = first + 1; second < REPORTS; second++) {
            const char *values = "";
            for (int i = 0; i < REPORTS; i++)
                values = TEXT("%s %d", values, 1000000 + (i >= first) - 30000 * (i >= second));
            const char *wanted = TEXT("step %d +1, step %d -30000", first, second);
            expect_text(values, steady(values), wanted);
            expect_text(values, noisy(values), wanted);
        }
    }
}

TEST(many_large_steps_do_not_hide_each_other)
{
    enum { REPORTS = 40, EVERY = 5, HISTORIES = 50 };
    int right = 0;
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    for (int history = 0; history < HISTORIES; history++) {
        struct step_point points[REPORTS];
        double level = 1e6;
        for (uint32_t i = 0; i < REPORTS; i++) {
            if (i % EVERY == 0)
                level *= erand48(seed) < 0.5 ? 0.8 : 1.2;
            points[i] = (struct step_point){level * (1 + normal() / 100), .report = i};
        }
        shift_list shifts = {0};
        steps_find(&memory, &(struct step_search){points, REPORTS, STEADINESS_NOISY, 2}, 1,
                   &shifts);
        right += shifts.count == REPORTS / EVERY - 1 &&
                 !FIND(shift, shifts, shift->kind != SHIFT_STEP || shift->report % EVERY);
    }
    assert_in_range(right, HISTORIES * 9 / 10, HISTORIES);
}

int main(void)
{
    const char *asked = getenv("STEPS_TRIALS");
    chosen_trials = asked ? (int)strtol(asked, NULL, 10) : 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_of_3_percent_in_noise_of_1_is_placed_within_one_report),
        cmocka_unit_test(a_step_near_the_end_must_be_larger),
        cmocka_unit_test(noise_is_no_step_however_many_events_have_it),
        cmocka_unit_test(noise_that_lingers_is_seldom_a_step_in_a_long_history),
        cmocka_unit_test(an_outlier_is_no_step_and_hides_none),
        cmocka_unit_test(a_change_that_is_reverted_is_two_steps),
        cmocka_unit_test(noise_that_grows_with_the_level_is_no_further_step),
        cmocka_unit_test(a_drift_is_seldom_taken_for_a_step),
        cmocka_unit_test(a_small_count_that_flickers_by_one_does_not_step),
        cmocka_unit_test(many_large_steps_do_not_hide_each_other),
        cmocka_unit_test(short_histories_are_read_by_the_kind_of_event),
        cmocka_unit_test(without_noise_every_pair_of_steps_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}
