#include "result/comparison.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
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

struct pairing_row {
    const struct row *row;
    bool is_taken;
};

typedef ARRAY(struct pairing_row) pairing_rows;

static int compare_rows(const struct row *a, const struct row *b)
{
    const int order = strcasecmp(a->event, b->event);
    return order ? order : scope_compare(&a->scope, &b->scope);
}

static int by_row(const void *first, const void *second)
{
    const struct row *a = ((const struct pairing_row *)first)->row;
    const struct row *b = ((const struct pairing_row *)second)->row;
    const int order = compare_rows(a, b);
    return order ? order : ORDER(a, b);
}

/* Takes the first unpaired row with this event and scope. An event typed twice pairs in order. */
static const struct row *take_partner(const pairing_rows *sorted, const struct row *row)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare_rows(sorted->items[middle].row, row);
        if (order < 0 || (order == 0 && sorted->items[middle].is_taken))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == sorted->count || compare_rows(sorted->items[low].row, row) != 0)
        return NULL;
    sorted->items[low].is_taken = true;
    return sorted->items[low].row;
}

static void pair_rows(struct arena *arena, struct comparison *comparison, row_list base,
                      row_list rows, size_t report)
{
    SCOPED_ARENA scratch = {0};
    pairing_rows sorted = {0};
    EACH (row, rows)
        APPEND(&scratch, sorted, (struct pairing_row){row, false});
    SORT(sorted, by_row);
    EACH (row, base)
        APPEND(arena, comparison->changes,
               (struct change){report, row, .row = take_partner(&sorted, row)});
    EACH (pairing_row, sorted)
        if (!pairing_row->is_taken)
            APPEND(arena, comparison->changes, (struct change){report, .row = pairing_row->row});
    arena->failed |= scratch.failed;
}

/* Describes what a row was counted on. Two counts are comparable if these texts are equal. */
static const char *target_text(struct arena *arena, const struct report *report,
                               const struct row *row)
{
    if (scope_has(&row->scope, SCOPE_CPU))
        return "its CPU";
    if (report->cpus && !report->has_all_cpus)
        return arena_printf(arena, "the CPUs %s", report->cpus);
    if (report->cpus || row->is_socket_wide)
        return "all CPUs";
    return report->lacks_children ? "tasks without their children" : "tasks";
}

/* Says why two counts of one event name measure different things, or gives NULL. */
static const char *find_mismatch(struct arena *arena, const struct report *const reports[2],
                                 const struct row *const rows[2])
{
    const char *mismatch =
        rows_mismatch(rows[0], rows[1], reports[0]->machine.cpu, reports[1]->machine.cpu);
    if (mismatch)
        return mismatch;
    if (rows[0]->domain != rows[1]->domain)
        return arena_printf(arena, "one counts in %s mode, and the other in %s",
                            domain_text(rows[0]->domain), domain_text(rows[1]->domain));
    const char *const targets[] = {target_text(arena, reports[0], rows[0]),
                                   target_text(arena, reports[1], rows[1])};
    const bool shares_cpus =
        reports[0]->cpus && reports[1]->cpus && strcmp(reports[0]->cpus, reports[1]->cpus) == 0;
    if (!shares_cpus && strcmp(targets[0], targets[1]) != 0)
        return arena_printf(arena, "one counts %s, and the other %s", targets[0], targets[1]);
    if (!run_stats_mean(reports[0]).paused_ns != !run_stats_mean(reports[1]).paused_ns)
        return "one counts a whole run, and the other a part, by -D, --control or --interval-count";
    return NULL;
}

static const char *find_obstacle(struct arena *arena, const struct comparison *comparison,
                                 const struct change *change)
{
    const struct row *const rows[] = {change->base, change->row};
    const struct report *const reports[] = {comparison->reports.items,
                                            &comparison->reports.items[change->report]};
    if (report_failed_run(reports[0]) || report_failed_run(reports[1]))
        return "a run failed";
    if (!change->base || !change->row)
        return "only one of the two reports has this count";
    for (size_t i = 0; i < LENGTH(rows); i++)
        if (!status_has_value(rows[i]->status.code) || rows[i]->status.code == STATUS_PARTIAL)
            return arena_printf(arena, "%s: %s", status_name(rows[i]->status.code),
                                rows[i]->status.reason);
    return find_mismatch(arena, reports, rows);
}

static struct stats stats_of_row(const struct row *row)
{
    return row->stats ? *row->stats : (struct stats){.n = 1, .mean = row->value};
}

/* A simulator is deterministic, so a single run of it has a known spread of 0. */
static bool knows_spread(const struct row *row)
{
    return stats_of_row(row).n > 1 || row->status.code == STATUS_SIMULATED;
}

static void estimate_change(struct change *change, double chance)
{
    const struct stats base = stats_of_row(change->base);
    const struct stats other = stats_of_row(change->row);
    const value_t size = base.mean < 0 ? -base.mean : base.mean;
    const value_t to_percent = size > 0 ? 100 / size : 0;
    change->has_percent = size > 0 || other.mean == 0;
    change->percent = (other.mean - base.mean) * to_percent;
    if (!knows_spread(change->base) || !knows_spread(change->row))
        return;
    const struct confidence_interval range = statistics_difference(&base, &other, chance);
    const value_t slack = size * SAME_WITHIN_PERCENT / 100;
    change->has_interval = size > 0 || (range.low == 0 && range.high == 0);
    change->interval =
        (struct confidence_interval){range.low * to_percent, range.high * to_percent};
    if (range.low > 0 || range.high < 0)
        change->direction = range.low > 0 ? CHANGE_HIGHER : CHANGE_LOWER;
    else if (range.low >= -slack && range.high <= slack)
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

static size_t count_ranks(const struct report *report)
{
    return report_is_merged(report) ? report->runs.count : 1;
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
        if (facts[i][1] && facts[i][2] && strcmp(facts[i][1], facts[i][2]) != 0)
            APPEND(arena, differences,
                   arena_printf(arena, "%s '%s' and '%s'", facts[i][0], facts[i][1], facts[i][2]));
    if (differences.count)
        APPEND(arena, comparison->warnings,
               arena_printf(arena, "the machines differ, which can change counts: %s",
                            list_join(arena, differences, "; ")));
    if (count_ranks(a) != count_ranks(b))
        APPEND(arena, comparison->warnings,
               arena_printf(arena, "the totals are over different numbers of ranks: %zu and %zu",
                            count_ranks(a), count_ranks(b)));
}

/* Lists the totals and the rows that another run could also have, which excludes those of a pid. */
static row_list comparable_rows(struct arena *arena, const struct report *report)
{
    row_list rows = {0};
    EACH (row, report->totals)
        APPEND(arena, rows, *row);
    EACH (row, report->counts)
        if (!report->totals.count || (row->scope.keys && !scope_has(&row->scope, SCOPE_PID)))
            APPEND(arena, rows, *row);
    return rows;
}

void comparison_make(struct arena *arena, report_list reports, struct comparison *comparison)
{
    *comparison = (struct comparison){.reports = reports};
    const row_list base = comparable_rows(arena, reports.items);
    for (size_t i = 1; i < reports.count; i++) {
        pair_rows(arena, comparison, base, comparable_rows(arena, &reports.items[i]), i);
        warn_of_differences(arena, comparison, reports.items, &reports.items[i]);
    }
    gather_warnings(arena, comparison);
    EACH (change, comparison->changes) {
        change->obstacle = find_obstacle(arena, comparison, change);
        /* A change is a significance test if both spreads are known, and either is above 0. */
        if (!change->obstacle && knows_spread(change->base) && knows_spread(change->row))
            comparison->tests +=
                stats_of_row(change->base).stddev > 0 || stats_of_row(change->row).stddev > 0;
    }
    /* Bonferroni's correction: equal commands show any difference in at most 5% of comparisons. */
    EACH (change, comparison->changes)
        if (!change->obstacle)
            estimate_change(change, 0.05 / (double)(comparison->tests ? comparison->tests : 1));
}
