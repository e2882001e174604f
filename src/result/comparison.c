#include "result/comparison.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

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

struct candidate {
    const struct row *row;
    bool is_taken;
};

typedef ARRAY(struct candidate) candidate_list;

static int compare_rows(const struct row *a, const struct row *b)
{
    const int order = strcasecmp(a->event, b->event);
    return order ? order : scope_compare(&a->scope, &b->scope);
}

static int by_row(const void *first, const void *second)
{
    const struct row *a = ((const struct candidate *)first)->row;
    const struct row *b = ((const struct candidate *)second)->row;
    const int order = compare_rows(a, b);
    return order ? order : ORDER(a, b);
}

/* An event that was typed twice is paired in order. */
static const struct row *take_partner(const candidate_list *sorted, const struct row *row)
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

static void pair_rows(struct arena *arena, struct comparison *comparison, const row_list *base,
                      const row_list *rows, size_t report)
{
    SCOPED_ARENA scratch = {0};
    candidate_list sorted = {0};
    EACH (row, *rows)
        APPEND(&scratch, sorted, (struct candidate){row, false});
    SORT(sorted, by_row);
    EACH (row, *base)
        APPEND(arena, comparison->changes,
               (struct change){report, row, .row = take_partner(&sorted, row)});
    EACH (candidate, sorted)
        if (!candidate->is_taken)
            APPEND(arena, comparison->changes, (struct change){report, .row = candidate->row});
    arena->failed |= scratch.failed;
}

/* Where the row was counted, in words that are the same wherever two counts can be compared. */
static const char *subject_of(struct arena *arena, const struct report *report,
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

static bool was_paused(const struct report *report)
{
    EACH (run, report->runs)
        if (run->paused_ns)
            return true;
    return false;
}

/* Why two counts of one name are not of the same thing, or NULL. */
static const char *find_mismatch(struct arena *arena, const struct report *const reports[2],
                                 const struct row *const rows[2])
{
    if ((rows[0]->status.code == STATUS_SIMULATED) != (rows[1]->status.code == STATUS_SIMULATED))
        return "one count is simulated, and the other real";
    if (rows[0]->domain != rows[1]->domain)
        return arena_printf(arena, "one counts in %s mode, and the other in %s",
                            domain_text(rows[0]->domain), domain_text(rows[1]->domain));
    if (strcmp(rows[0]->unit, rows[1]->unit) != 0)
        return "their units differ";
    /* A preset has another formula on each CPU. */
    if (!rows_share_formula(rows[0], rows[1]) &&
        strcmp(reports[0]->machine.cpu, reports[1]->machine.cpu) == 0)
        return "their formulas differ";
    const char *const subjects[] = {subject_of(arena, reports[0], rows[0]),
                                    subject_of(arena, reports[1], rows[1])};
    const bool shares_cpus =
        reports[0]->cpus && reports[1]->cpus && strcmp(reports[0]->cpus, reports[1]->cpus) == 0;
    if (!shares_cpus && strcmp(subjects[0], subjects[1]) != 0)
        return arena_printf(arena, "one counts %s, and the other %s", subjects[0], subjects[1]);
    if (was_paused(reports[0]) != was_paused(reports[1]))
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
        return "only one of the two has it";
    for (size_t i = 0; i < LENGTH(rows); i++)
        if (!status_has_value(rows[i]->status.code) || rows[i]->status.code == STATUS_PARTIAL)
            return arena_printf(arena, "%s: %s", status_name(rows[i]->status.code),
                                rows[i]->status.reason);
    return find_mismatch(arena, reports, rows);
}

static struct stats sample_of(const struct row *row)
{
    return row->stats ? *row->stats : (struct stats){.n = 1, .mean = row->value};
}

/* A simulator counts the same each time, so one run of it tells all that many would. */
static bool knows_spread(const struct row *row)
{
    return sample_of(row).n > 1 || row->status.code == STATUS_SIMULATED;
}

static bool is_test(const struct change *change)
{
    return !change->obstacle && knows_spread(change->base) && knows_spread(change->row) &&
           (sample_of(change->base).stddev > 0 || sample_of(change->row).stddev > 0);
}

static void judge(struct change *change, double chance)
{
    const struct stats base = sample_of(change->base);
    const struct stats other = sample_of(change->row);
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
    change->direction = range.low > 0                                ? CHANGE_HIGHER
                        : range.high < 0                             ? CHANGE_LOWER
                        : range.low >= -slack && range.high <= slack ? CHANGE_SAME
                                                                     : CHANGE_UNCLEAR;
}

/* One that not all have says whose it is. Those that are some row's reason are shown with it. */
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

static void warn_of_machines(struct arena *arena, struct comparison *comparison,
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
}

static void warn_of_ranks(struct arena *arena, struct comparison *comparison,
                          const struct report *a, const struct report *b)
{
    const size_t counts[] = {report_is_merged(a) ? a->runs.count : 1,
                             report_is_merged(b) ? b->runs.count : 1};
    if (counts[0] != counts[1])
        APPEND(arena, comparison->warnings,
               arena_printf(arena, "the totals are over different numbers of ranks: %zu and %zu",
                            counts[0], counts[1]));
}

/* The totals, and the rows that could be in another run too, as those of a process could not. */
static row_list lasting_rows(struct arena *arena, const struct report *report)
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
    for (size_t i = 1; i < reports.count; i++) {
        const row_list base = lasting_rows(arena, reports.items);
        const row_list rows = lasting_rows(arena, &reports.items[i]);
        pair_rows(arena, comparison, &base, &rows, i);
        warn_of_machines(arena, comparison, reports.items, &reports.items[i]);
        warn_of_ranks(arena, comparison, reports.items, &reports.items[i]);
    }
    gather_warnings(arena, comparison);
    EACH (change, comparison->changes) {
        change->obstacle = find_obstacle(arena, comparison, change);
        comparison->tests += is_test(change);
    }
    /* Bonferroni's way: of commands that are alike, any event differs in at most 5% of cases. */
    EACH (change, comparison->changes)
        if (!change->obstacle)
            judge(change, 0.05 / (double)(comparison->tests ? comparison->tests : 1));
}
