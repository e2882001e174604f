#include "result/elapsed.h"

#include "base/text.h"
#include "result/likeness.h"
#include "result/ranks.h"

bool row_is_elapsed(const struct row *row)
{
    return row_is_time(row) &&
           glob_matches_nocase("?(tool/)duration_time?([/:]*)", row->spec ? row->spec : row->event);
}

bool word_means_elapsed(const char *word)
{
    return glob_matches_nocase("@(time|@(duration|elapsed|real|run|wall)?(?([-_ ])time)|"
                               "wall?([-_ ])clock)",
                               word);
}

/* The passes of a repeat count different events, which may slow them, so they make one sample. */
static struct stats stats_of_repeats(struct arena *arena, const struct report *report)
{
    ARRAY(value_t) times = {0};
    for (size_t first = 0, end = 0; first < report->runs.count; first = end) {
        const struct run *runs = report->runs.items;
        value_t sum = 0;
        while (end < report->runs.count && runs[end].repeat == runs[first].repeat)
            sum += runs[end++].elapsed_ns;
        if (!runs[first].is_left_out)
            APPEND(arena, times, sum / (end - first));
    }
    return times.count ? statistics_of(times.items, times.count) : (struct stats){0};
}

/* A parallel job lasts as long as its slowest rank. */
static struct stats stats_of_slowest_rank(const struct report *report)
{
    value_t slowest = ranks_elapsed(report).max;
    return statistics_of(&slowest, 1);
}

const struct row *elapsed_row(struct arena *arena, const struct report *report)
{
    if (!report_is_timed(report))
        return NULL;
    struct row *row = NEW(arena, struct row, 1);
    struct stats *stats = NEW(arena, struct stats, 1);
    if (!row || !stats)
        return NULL;
    *stats =
        report_is_merged(report) ? stats_of_slowest_rank(report) : stats_of_repeats(arena, report);
    *row = (struct row){.event = "duration_time",
                        .unit = "ns",
                        .domain = DOMAIN_ALL,
                        .is_averaged = true,
                        .value = stats->mean,
                        .stats = stats};
    if (report_is_merged(report))
        row->note = "a merged report does not keep how its time varies; count both with -r 10 and "
                    "-e duration_time";
    if (run_stats_mean(report).is_mistimed)
        row->status = status_new(STATUS_PARTIAL, MISTIMED_REASON);
    if (report->is_incomplete)
        row->status = status_new(STATUS_PARTIAL, "the report was cut short");
    return stats->mean > 0 ? row : NULL;
}

static void add_change(struct arena *arena, struct comparison *comparison, const struct row *base,
                       size_t report)
{
    struct change *counted = FIND(change, comparison->changes,
                                  change->report == report && !change->is_part &&
                                      row_is_elapsed(change_subject(change)));
    if (counted && counted->base && counted->row) {
        counted->is_elapsed = true;
        return;
    }
    const struct row *row = elapsed_row(arena, &comparison->reports.items[report]);
    if (!base || !row)
        return;
    const struct change made = {report, base, row, .is_elapsed = true, .is_from_runs = true};
    if (counted)
        *counted = made;
    else
        APPEND(arena, comparison->changes, made);
}

void elapsed_add_changes(struct arena *arena, struct comparison *comparison)
{
    const struct row *base = elapsed_row(arena, comparison->reports.items);
    for (size_t report = 1; report < comparison->reports.count; report++)
        add_change(arena, comparison, base, report);
}

const struct change *elapsed_change(const struct comparison *comparison, size_t report)
{
    return FIND(change, comparison->changes, change->is_elapsed && change->report == report);
}

static bool times_work(const struct report *report, const struct row *time)
{
    return time->status.code == STATUS_COUNTED && time->value > 0 && !comparison_flaw(report) &&
           !report_is_window(report);
}

struct speedup speedup_between(const struct report *const reports[2],
                               const struct row *const times[2], double chance)
{
    SCOPED_ARENA scratch = {0};
    if (!times_work(reports[0], times[0]) || !times_work(reports[1], times[1]) ||
        runs_unlike(&scratch, reports[0], reports[1]) || elapsed_unlike(reports[0], reports[1]))
        return (struct speedup){0};
    const struct stats base = noise_of(reports[0], times[0]).stats;
    const struct stats other = noise_of(reports[1], times[1]).stats;
    struct speedup speedup = {.has_value = true, .value = base.mean / other.mean};
    speedup.has_interval = statistics_ratio(&base, &other, chance, &speedup.interval);
    return speedup;
}
