/* The warnings that a report gets once its command has run. */
#include "run/measurement.h"

#include <inttypes.h>

#include "base/text.h"
#include "result/elapsed.h"
#include "result/statistics.h"

/* Repeats as warnings the reasons that bear on the whole run, for programs that look only there. */
void warn_of_counts(const struct measurement *measurement)
{
    const struct job *job = measurement->job;
    struct report *report = measurement->report;
    struct arena *arena = job->machine.arena;
    if (measurement->execution.attachment.misses_exits)
        report_warn(arena, report,
                    "a process's exit could not end the counting: that takes pidfd_open, which "
                    "came with Linux 5.3 and which a seccomp filter may block");
    if (measurement->execution.cpu_time_loss)
        report_warn(arena, report, measurement->execution.cpu_time_loss);
    if (measurement->execution.run.is_outlived && !FIND(row, report->counts, !row_is_elapsed(row)))
        report_warn(arena, report,
                    "the time leaves out a descendant that was still running when the command "
                    "ended. " WAIT_ALL_ADVICE);
    if (run_stats_mean(report).is_mistimed)
        report_warn(arena, report, MISTIMED_REASON);
    bool has_narrowed_row = false;
    EACH (row, report->counts)
        has_narrowed_row |= row->is_narrowed && row->status.code < STATUS_DENIED;
    EACH (event, job->events) {
        const evsel_list evsels = event_counted_evsels(event);
        EACH (evsel, evsels)
            if (evsel->narrowed && has_narrowed_row)
                report_warn(arena, report, evsel->narrowed);
    }
    /* The nodes of a top-down tree have statuses of their own, which speak for its operands. */
    EACH (row, report->counts)
        if (!row->is_operand &&
            (row->status.cause == CAUSE_NO_CORE_PMU || row->status.code == STATUS_PARTIAL))
            report_warn(arena, report, row->status.reason);
}

/* Time varies far more than instructions do, and so does any count of a very short run. */
static void judge_spread(const struct job *job, struct report *report)
{
    struct reference_spread spread;
    if (!run_stats_reference(report, &spread))
        return;
    const bool is_steady = text_equal_nocase(report->reference, "instructions");
    if (spread.percent > (is_steady ? 2 : 20) &&
        spread.most - spread.least > (is_steady ? 1e5L : 2e7L))
        report_warn(
            job->machine.arena, report,
            arena_printf(job->machine.arena,
                         "%s varied by %.0Lf%% between the passes. %s were not alike, and counts "
                         "from different passes may not belong together",
                         report->reference, spread.percent,
                         plan_has_watchpoints(job->plan)
                             ? "Either their watchpoints slowed them unequally, or they"
                             : "They"));
}

/* Only the last pass that ran can have ended differently. */
static void judge_ending(const struct execution *self, struct report *report)
{
    struct arena *arena = self->counting.job->machine.arena;
    const struct run *last = &report->runs.items[report->runs.count - 1];
    const bool differs = !exit_statuses_match(report->runs.items[0].exit_status, last->exit_status);
    if (last->pass > 0 && (differs || self->interruption))
        report_warn(arena, report,
                    arena_printf(arena, "pass %d of %d %s, so its counts may be of different work",
                                 last->pass + 1, report->passes,
                                 differs ? "did not end as the first did" : "was interrupted"));
}

static void judge_timing(const struct execution *self, struct report *report)
{
    struct arena *arena = self->counting.job->machine.arena;
    const struct ticker *ticker = &self->ticker;
    report->missed_ticks = ticker->missed;
    if (ticker->missed)
        report_warn(arena, report,
                    arena_printf(arena,
                                 "%" PRIu64 " of %" PRIu64
                                 " ticks were missed, as the machine was busy or "
                                 "the output slow; their counts are in the next interval",
                                 ticker->missed, ticker->missed + ticker->ticks));
    if (*self->context->control.unknown)
        report_warn(arena, report,
                    arena_printf(arena, "--control ignored '%s'; it knows enable, disable and ping",
                                 self->context->control.unknown));
}

void warn_of_runs(const struct measurement *measurement)
{
    judge_ending(&measurement->execution, measurement->report);
    judge_spread(measurement->job, measurement->report);
    judge_timing(&measurement->execution, measurement->report);
}
