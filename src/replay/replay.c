#include "replay/replay.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "result/merge.h"
#include "result/repeats.h"
#include "result/statistics.h"

struct replay replay_new(struct arena *arena, const struct replay_request *request,
                         const char *path)
{
    return (struct replay){.arena = arena, .request = request, .path = path};
}

static int levels_drawn(const row_list *rows)
{
    int levels = 0;
    EACH (row, *rows)
        levels = row->tree.is_drawn ? MAX(levels, row->tree.level) : levels;
    return levels;
}

/*
 * A report's own tree and metrics are kept where they will do. Each was worked out from counts of
 * one group or pass, of which the report may have only another's copy.
 */
static bool prepare(struct replay *self, const struct report *report, const row_list *rows,
                    struct error *error)
{
    struct replay_request request = *self->request;
    const int level = request.what.topdown_level;
    const bool overrides = request.pmu || request.constants.count;
    self->is_prepared = true;
    self->saved_levels = levels_drawn(rows);
    if (request.asks_topdown && self->saved_levels >= MAX(level, 1) && !overrides) {
        self->saved_levels = level ? level : self->saved_levels;
        request.asks_topdown = false;
    } else if (request.asks_topdown) {
        self->saved_levels = 0;
    }
    if (!recorder_open(&self->recorder, self->arena, &request, report, error))
        return false;
    const struct resolver resolver = recorder_resolver(&self->recorder);
    self->recording = (struct recording){.arena = self->arena, .catalog = resolver.catalog};
    recording_add(&self->recording, &resolver, rows);
    recording_add(&self->recording, &resolver, &report->totals);
    const struct choice_input input = {.request = &request,
                                       .recorder = &self->recorder,
                                       .recording = &self->recording,
                                       .path = self->path,
                                       .kept = overrides ? (row_list){0} : *rows,
                                       .is_timed = report_is_timed(report)};
    return choice_make(&input, &self->choice, error);
}

/* Returns only the new rows. */
static row_list work_out(const struct replay *self, struct arena *arena, const row_list *counts,
                         uint64_t elapsed_ns)
{
    SCOPED_ARENA scratch = {0};
    struct period period = {.recording = &self->recording,
                            .elapsed_ns = elapsed_ns,
                            .is_from_perf = self->recorder.is_from_perf};
    row_list rows = {0};
    if (!counts->count)
        return rows;
    period_arrange(&scratch, counts, &period);
    EACH (metric, self->choice.metrics)
        replay_metric_add_rows(arena, &period, metric, &rows);
    arena->failed |= scratch.failed;
    return rows;
}

static bool is_replaced(const struct replay *self, const struct row *row)
{
    if (row->tree.is_drawn)
        return row->tree.level > self->saved_levels;
    return FIND(metric, self->choice.metrics,
                metric->row.is_metric == row->is_metric && !metric->row.tree.is_drawn &&
                    text_equal_nocase(metric->row.event, row->event)) != NULL;
}

static void append_rows(struct arena *arena, const row_list *rows, bool are_metrics,
                        row_list *joined)
{
    EACH (row, *rows)
        if (row->is_metric == are_metrics)
            APPEND_IN_PLACE(arena, *joined, *row);
}

/* Gives the old rows and the new, with the counts first. Those behind a new tree are hidden. */
static row_list join(const struct replay *self, struct arena *arena, const row_list *old,
                     const row_list *new)
{
    const struct recorded_event *event = NULL;
    row_list joined = {0};
    EACH (row, *old) {
        if (row->is_metric || is_replaced(self, row))
            continue;
        struct row *copy = APPEND_IN_PLACE(arena, joined, *row);
        event = recording_event_of(&self->recording, row, event);
        if (!copy || !event)
            continue;
        const size_t index = (size_t)(event - self->recording.events.items);
        copy->is_operand |= self->choice.is_in_tree[index];
        copy->is_operand &= !self->choice.is_in_list[index];
    }
    append_rows(arena, new, false, &joined);
    EACH (row, *old)
        if (row->is_metric && !is_replaced(self, row))
            APPEND_IN_PLACE(arena, joined, *row);
    append_rows(arena, new, true, &joined);
    return joined;
}

bool replay_interval(struct replay *replay, struct arena *scratch, const struct report *heading,
                     struct interval *interval, struct error *error)
{
    if (!replay_is_asked_for(replay->request))
        return true;
    if (!replay->is_prepared && !prepare(replay, heading, &interval->counts, error))
        return false;
    const row_list metrics = work_out(replay, scratch, &interval->counts, interval->elapsed_ns);
    interval->counts = join(replay, scratch, &interval->counts, &metrics);
    return arena_ok(scratch, error);
}

/* As in a live run, a metric is the mean of its values in the repeats, and has their statistics. */
static row_list mean_over_repeats(const struct replay *self, const struct report *report)
{
    struct arena *arena = self->arena;
    report_list repeats = {0};
    for (size_t next = 0; next < report->runs.count;) {
        const struct run *first = &report->runs.items[next];
        row_list counts = {0};
        uint64_t elapsed_ns = 0;
        size_t passes = 0;
        for (; next < report->runs.count && first[passes].repeat == first->repeat; next++) {
            append_rows(arena, &first[passes].counts, false, &counts);
            elapsed_ns += first[passes++].elapsed_ns;
        }
        elapsed_ns = report_is_timed(report) ? elapsed_ns / MAX(passes, 1) : 0;
        if (!first->is_left_out)
            APPEND(arena, repeats,
                   (struct report){.counts = work_out(self, arena, &counts, elapsed_ns)});
    }
    struct report means = {0};
    if (repeats.count)
        repeats_combine(arena, &repeats, repeats.count, &means);
    return means.counts;
}

/* Only a job's totals know what it lacks, such as a rank, so a metric is partial if theirs is. */
static void keep_flaws_of_job(const row_list *of_totals, const row_list *means)
{
    size_t next = 0;
    EACH (mean, *means) {
        const struct row *twin = NULL;
        for (size_t tried = 0; !twin && tried < of_totals->count; tried++) {
            const struct row *row = &of_totals->items[next++ % of_totals->count];
            if (strcmp(row->event, mean->event) == 0 && !scope_compare(&row->scope, &mean->scope))
                twin = row;
        }
        if (twin && twin->status.code == STATUS_PARTIAL)
            mean->status = status_weaker(mean->status, twin->status);
    }
}

/* As in a merge of live runs, each rank gets the metrics, and the job gets their mean. */
static row_list mean_over_ranks(const struct replay *self, const struct report *report)
{
    struct arena *arena = self->arena;
    struct report totals = {.runs = report->runs};
    rank_report_list ranks = {0};
    EACH (run, report->runs) {
        struct rank_report rank = {.cpu = report->machine.cpu, .run = *run};
        rank.run.counts =
            work_out(self, arena, &run->counts, report_is_timed(report) ? run->elapsed_ns : 0);
        run->counts = join(self, arena, &run->counts, &rank.run.counts);
        APPEND(arena, ranks, rank);
    }
    merge_add_up(arena, &ranks, NULL, &totals);
    const row_list of_totals =
        work_out(self, arena, report_whole_counts(report), run_stats_rate_time(report));
    keep_flaws_of_job(&of_totals, &totals.counts);
    return totals.counts;
}

bool replay_report(struct replay *replay, struct report *report, struct error *error)
{
    struct arena *arena = replay->arena;
    if (!replay_is_asked_for(replay->request))
        return true;
    const bool is_merged = report_is_merged(report);
    const row_list *sample = is_merged ? &report->runs.items->counts : &report->counts;
    if (!replay->is_prepared && !prepare(replay, report, sample, error))
        return false;

    const uint64_t elapsed_ns = run_stats_rate_time(report);
    row_list metrics;
    if (is_merged && !report->totals.count)
        metrics = mean_over_ranks(replay, report);
    else if (report->repeats && !report->totals.count)
        metrics = mean_over_repeats(replay, report);
    else
        metrics = work_out(replay, arena, &report->counts, elapsed_ns);
    const row_list totals = is_merged && report->totals.count
                                ? mean_over_ranks(replay, report)
                                : work_out(replay, arena, &report->totals, elapsed_ns);
    report->counts = join(replay, arena, &report->counts, &metrics);
    report->totals = join(replay, arena, &report->totals, &totals);
    EACH (warning, replay->choice.warnings)
        report_warn(arena, report, *warning);
    return arena_ok(arena, error);
}
