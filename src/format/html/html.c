/* One page that needs no script, no network and no other file. */
#include "base/text.h"
#include "format/format.h"
#include "format/html/markup.h"
#include "format/html/parts.h"
#include "format/parts/diff.h"
#include "format/parts/summary.h"
#include "print/number.h"
#include "result/run_stats.h"

static const char *origin_text(struct arena *arena, const struct report *report)
{
    const char *const facts[] = {report->machine.host, report->machine.cpu, report->machine.kernel};
    string_list known = {0};
    struct tm moment;
    char date[64];
    for (size_t i = 0; i < LENGTH(facts); i++)
        if (facts[i] && *facts[i])
            APPEND(arena, known, facts[i]);
    if (gmtime_r(&report->started, &moment) && strftime(date, sizeof date, "%F %T UTC", &moment))
        APPEND(arena, known, date);
    return list_join(arena, known, " · ");
}

static void write_passes(const struct writer *writer, const struct report *report)
{
    struct reference_spread spread;
    writer_printf(writer, "<p>Counted in %d passes", report->passes);
    if (report->runs.count < (size_t)report->passes)
        writer_printf(writer, ", of which %zu ran", report->runs.count);
    if (run_stats_reference(report, &spread))
        writer_printf(writer, "; %s varied between them by %s%%",
                      html_text(writer, report->reference),
                      number_grouped(writer->arena, spread.percent, 2));
    writer_printf(writer, "</p>\n");
}

static void write_warnings(const struct writer *writer, const string_list *warnings,
                           const string_list *shown)
{
    EACH (warning, *warnings)
        if (!list_has(shown, *warning))
            html_banner(writer, TONE_CAUTION, arena_printf(writer->arena, "Warning: %s", *warning));
}

static void write_report(const struct writer *writer, const struct report *report)
{
    const char *failure = summary_failure(writer->arena, report);
    html_begin(writer, "Counts for", summary_title(writer->arena, report));
    writer_printf(writer, "<p class=guide>%s</p>\n<p>%s</p>\n",
                  html_text(writer, origin_text(writer->arena, report)),
                  html_text(writer, summary_times(writer->arena, report)));
    if (report->passes > 1)
        write_passes(writer, report);
    if (failure)
        html_banner(writer, TONE_BAD, failure);
    const string_list notes = html_counts(writer, report);
    write_warnings(writer, &report->warnings, &notes);
    if (writer->stream->state)
        html_timeline(writer, writer->stream->state);
    html_runs(writer, report, 1);
    html_ranks(writer, report);
    html_regions(writer, report);
    html_boxes(writer, report);
    html_tasks(writer, report);
    html_scopes(writer, report);
    html_end(writer);
}

/* The summary comes first and the axes depend on the end, so nothing is written until then. */
static void keep_interval(const struct writer *writer, const struct report *report,
                          const struct interval *interval)
{
    struct downsampler *downsampler = writer_state(writer, sizeof *downsampler);
    if (downsampler)
        downsampler_add(downsampler, &writer->stream->arena, report, interval);
}

static void write_comparison(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    const report_list *reports = &comparison->reports;
    html_begin(writer, "Comparison with", summary_title(arena, reports->items));
    EACH (limit_result, comparison->limit_results)
        html_banner(writer,
                    limit_result->outcome == OUTCOME_WITHIN       ? TONE_GOOD
                    : limit_result->outcome == OUTCOME_REGRESSION ? TONE_BAD
                                                                  : TONE_CAUTION,
                    limit_result_text(arena, limit_result));
    EACH (report, *reports) {
        const char *failure = summary_failure(arena, report);
        const ptrdiff_t number = report - reports->items + 1;
        writer_printf(writer, "<p><b>#%td</b> %s<br><small>%s</small></p>\n", number,
                      html_text(writer, summary_title(arena, report)),
                      html_text(writer, origin_text(arena, report)));
        if (failure)
            html_banner(writer, TONE_BAD, arena_printf(arena, "#%td: %s", number, failure));
    }
    const string_list notes = html_diff(writer, comparison);
    write_warnings(writer, &comparison->warnings, &notes);
    html_runs(writer, reports->items, reports->count);
    html_end(writer);
}

const struct format html_format = {.name = "html",
                                   .names_machine = true,
                                   .is_one_piece = true,
                                   .write = write_report,
                                   .write_interval = keep_interval,
                                   .write_comparison = write_comparison};
