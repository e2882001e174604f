#include "result/comparison.h"

#include <string.h>

#include "base/text.h"
#include "result/elapsed.h"
#include "result/likeness.h"
#include "result/pairing.h"
#include "result/statistics.h"

const char *direction_name(enum direction direction)
{
    static const char names[][8] = {[CHANGE_UNCLEAR] = "unclear",
                                    [CHANGE_SAME] = "same",
                                    [CHANGE_HIGHER] = "higher",
                                    [CHANGE_LOWER] = "lower"};
    return names[direction];
}

const char *outcome_name(enum outcome outcome)
{
    static const char names[][12] = {[OUTCOME_WITHIN] = "within",
                                     [OUTCOME_REGRESSION] = "regression",
                                     [OUTCOME_UNJUDGED] = "unjudged"};
    return names[outcome];
}

const char *presence_name(enum part_presence presence)
{
    static const char *const names[] = {
        [PRESENCE_AS_IN_ROWS] = NULL, [PRESENCE_NEW] = "new", [PRESENCE_VANISHED] = "vanished"};
    return names[presence];
}

value_t change_difference(const struct change *change)
{
    const struct row *const rows[] = {change->base, change->row};
    value_t values[] = {0, 0};
    for (size_t i = 0; i < LENGTH(rows); i++)
        if (rows[i] && status_has_value(rows[i]->status.code))
            values[i] = rows[i]->value;
    return values[1] - values[0];
}

const char *comparison_flaw(const struct report *report)
{
    if (run_stats_mean(report).interruption)
        return "was interrupted";
    return report_failed_run(report) ? "failed" : NULL;
}

/* Says why no count of two reports can be compared, or gives NULL. */
static const char *find_shared_obstacle(struct arena *arena, const struct report *a,
                                        const struct report *b)
{
    const char *flaw = comparison_flaw(a) ? comparison_flaw(a) : comparison_flaw(b);
    return flaw ? arena_printf(arena, "a run %s", flaw) : runs_unlike(arena, a, b);
}

static const char *find_obstacle(struct arena *arena, const struct comparison *comparison,
                                 const struct change *change)
{
    const struct row *const rows[] = {change->base, change->row};
    const struct report *const reports[] = {comparison->reports.items,
                                            &comparison->reports.items[change->report]};
    if (!change->base || !change->row)
        return "only one of the two reports has this count";
    for (size_t i = 0; i < LENGTH(rows); i++) {
        const struct count_status status = rows[i]->status;
        if (!status_has_value(status.code) || status.code == STATUS_PARTIAL)
            return arena_printf(arena, "%s: %s", status_name(status.code), status.reason);
        /* Earlier releases saved such a count as an estimate. */
        if (status.code == STATUS_SCALED && rows[i]->value == 0 && !row_is_from_samples(rows[i]))
            return "a multiplexed event that read nothing is no estimate of 0";
    }
    const char *why = change->is_elapsed ? elapsed_unlike(reports[0], reports[1]) : NULL;
    return why || change->is_from_runs ? why : counts_unlike(arena, reports, rows);
}

/* Noise would hardly give a large count twice, and gives none if both reports are of one run. */
static bool is_reproduced(const struct change *change, const struct report *a,
                          const struct report *b)
{
    enum { LARGE_COUNT = 1000 };
    if (change->base->value != change->row->value)
        return false;
    return change->base->value >= LARGE_COUNT ||
           run_stats_mean(a).elapsed_ns == run_stats_mean(b).elapsed_ns;
}

static void find_noise(const struct comparison *comparison, struct change *change)
{
    const struct report *base = comparison->reports.items;
    const struct report *other = &comparison->reports.items[change->report];
    struct noise *noises = change->noises;
    noises[0] = noise_of(base, change->base);
    noises[1] = noise_of(other, change->row);
    if (change->base->value != change->row->value && row_adds_up(change->base))
        change->window_error = __builtin_fabsl(change->base->value) * durations_gap(base, other);
    change->allowance = noises[0].roughness + noises[1].roughness + change->window_error;
    change->is_bounded = true;
    if (is_reproduced(change, base, other))
        return;
    for (size_t i = 0; i < LENGTH(change->noises); i++) {
        if (noises[i].stats.n > 1)
            continue;
        change->is_bounded &= noises[i].is_steady;
        change->allowance += noises[i].jitter;
    }
}

static void estimate_change(struct change *change, double widening)
{
    change->sampling_margin = widening * statistics_joint_margin(change->noises[0].sampling_error,
                                                                 change->noises[1].sampling_error);
    change->allowance += change->sampling_margin;
    const struct stats *base = &change->noises[0].stats;
    const struct stats *other = &change->noises[1].stats;
    const value_t size = __builtin_fabsl(base->mean);
    const value_t to_percent = size > 0 ? 100 / size : 0;
    change->has_percent = size > 0 || other->mean == 0;
    change->percent = (other->mean - base->mean) * to_percent;
    if (!change->is_bounded)
        return;
    struct confidence_interval range = statistics_difference(base, other, change->chance);
    range.low -= change->allowance;
    range.high += change->allowance;
    change->margin = (range.high - range.low) / 2;
    const value_t slack = size * SAME_WITHIN_PERCENT / 100;
    /* Single runs get a verdict from their kind of event, but only a simulator's spread is known.
     */
    const bool knows_spread = base->n > 1 || other->n > 1 || change->sampling_margin > 0 ||
                              change->base->status.code == STATUS_SIMULATED;
    change->has_interval = knows_spread && (size > 0 || (range.low == 0 && range.high == 0));
    change->interval =
        (struct confidence_interval){range.low * to_percent, range.high * to_percent};
    /* Shares are ratios of rounded counts, so equal ones can differ in their last digits. */
    const value_t unseen_points = 0.05L;
    const bool is_unseen = change->base->tree.level && row_is_percent(change->base) &&
                           range.low > -unseen_points && range.high < unseen_points;
    if (!is_unseen && (range.low > 0 || range.high < 0))
        change->direction = range.low > 0 ? CHANGE_HIGHER : CHANGE_LOWER;
    else if (is_unseen || (range.low >= -slack && range.high <= slack))
        change->direction = CHANGE_SAME;
}

/* A warning that only some reports gave names each. One that is a row's reason stays with it. */
static void gather_warnings(struct arena *arena, struct comparison *comparison)
{
    EACH (report, comparison->reports) {
        EACH (warning, report->warnings) {
            bool is_shared = true;
            EACH (other, comparison->reports)
                is_shared &= list_has(&other->warnings, *warning);
            if (!rows_give_reason(&report->counts, *warning) &&
                (!is_shared || report == comparison->reports.items))
                APPEND(arena, comparison->warnings,
                       is_shared ? *warning
                                 : arena_printf(arena, "#%td: %s",
                                                report - comparison->reports.items + 1, *warning));
        }
    }
}

static void warn_of_differences(struct arena *arena, struct comparison *comparison,
                                const struct report *a, const struct report *b)
{
    const char *const facts[][3] = {
        {"CPU", a->machine.cpu, b->machine.cpu},
        {"kernel", a->machine.kernel, b->machine.kernel},
        {"host", a->machine.host, b->machine.host},
        {"simulator version", a->simulator.version, b->simulator.version},
        {"simulated caches", a->simulator.caches, b->simulator.caches}};
    string_list differences = {0};
    for (size_t i = 0; i < LENGTH(facts); i++)
        if (facts[i][1] && *facts[i][1] && facts[i][2] && *facts[i][2] &&
            strcmp(facts[i][1], facts[i][2]) != 0)
            APPEND(arena, differences,
                   arena_printf(arena, "%s '%s' and '%s'", facts[i][0], facts[i][1], facts[i][2]));
    if (differences.count)
        APPEND(arena, comparison->warnings,
               arena_printf(arena, "the machines differ, which can change counts: %s",
                            list_join(arena, differences, "; ")));
}

static enum test_family family_of(const struct change *change)
{
    if (change->is_from_runs)
        return TESTS_OF_RUNS;
    return change_is_of_function(change) ? TESTS_OF_FUNCTIONS : TESTS_OF_COUNTS;
}

static void examine_changes(struct arena *arena, struct comparison *comparison)
{
    const struct report *reports = comparison->reports.items;
    const char *obstacle = NULL;
    size_t report = 0;
    EACH (change, comparison->changes) {
        if (change->report != report)
            obstacle = find_shared_obstacle(arena, reports, &reports[change->report]);
        report = change->report;
        change->obstacle = obstacle ? obstacle : find_obstacle(arena, comparison, change);
        if (change->obstacle)
            continue;
        find_noise(comparison, change);
        /* A change is a significance test if either spread is above 0. */
        const struct noise *noises = change->noises;
        comparison->tests[family_of(change)] +=
            noises[0].stats.stddev > 0 || noises[1].stats.stddev > 0 ||
            noises[0].sampling_error + noises[1].sampling_error > 0;
    }
}

static void estimate_changes(const struct comparison *comparison, enum test_family family)
{
    const struct report *reports = comparison->reports.items;
    const size_t tests = comparison->tests[family];
    /* Bonferroni's correction: equal commands show any difference in at most 5% of comparisons. */
    const double chance = 0.05 / (double)(tests ? tests : 1);
    const double widening = tests > 1 ? statistics_widening(chance) : 1;
    EACH (change, comparison->changes) {
        if (family_of(change) != family)
            continue;
        change->chance = chance;
        if (change->obstacle)
            continue;
        estimate_change(change, widening);
        if (change->is_elapsed)
            change->speedup =
                speedup_between((const struct report *[]){reports, &reports[change->report]},
                                (const struct row *[]){change->base, change->row}, chance);
    }
}

void comparison_make(struct arena *arena, report_list reports, struct comparison *comparison)
{
    *comparison = (struct comparison){.reports = reports};
    for (size_t i = 1; i < reports.count; i++) {
        pairing_add_changes(arena, comparison, i);
        warn_of_differences(arena, comparison, reports.items, &reports.items[i]);
    }
    elapsed_add_changes(arena, comparison);
    examine_changes(arena, comparison);
    gather_warnings(arena, comparison);
    for (enum test_family family = 0; family < TEST_FAMILIES; family++)
        estimate_changes(comparison, family);
}
