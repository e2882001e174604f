/* The HTML format: one page that needs no script, no network and no other file. */
#include "format/html/html.h"
#include "base/text.h"
#include "format/format.h"
#include "format/parts/counts.h"
#include "format/parts/diff.h"
#include "format/parts/parts.h"
#include "format/trend.h"
#include "result/box_imbalance.h"
#include "result/statistics.h"

/* Says what a total covers, such as "sum of 4 CPUs, user mode", or "" for everything. */
static const char *coverage_text(const struct writer *writer, const row_list *event,
                                 const struct row *whole)
{
    const char *scope = counts_scope(writer->arena, &whole->scope);
    const char *mode = "";
    if (whole->domain && !(whole->domain & DOMAIN_KERNEL))
        mode = "user mode";
    else if (whole->domain && !(whole->domain & DOMAIN_USER))
        mode = "no user mode";
    if (!status_has_value(whole->status.code))
        return scope;
    size_t measured = 0;
    EACH (row, *event)
        measured += status_has_value(row->status.code);
    if (!total_is_given(event))
        scope = arena_printf(
            writer->arena, "%s of %s%s", total_is_mean(whole) ? "mean" : "sum",
            measured < event->count ? arena_printf(writer->arena, "%zu of ", measured) : "",
            html_plural(writer, event->count, html_scope_noun(&event->items->scope)));
    return arena_printf(writer->arena, "%s%s%s", scope, *scope && *mode ? ", " : "", mode);
}

static void write_count(struct html_section *section, const row_list *event, uint64_t elapsed_ns)
{
    const struct writer *writer = section->writer;
    const struct row whole = total_row(event);
    const enum status status = whole.status.code;
    const struct counts_words words =
        counts_words(writer->arena, &whole, elapsed_ns, &section->notes);
    const bool has_value = status_has_value(status);
    writer_printf(writer, "<tr><th scope=row>%s <small>%s</small>", html_text(writer, words.event),
                  html_text(writer, coverage_text(writer, event, &whole)));
    if (has_value)
        writer_printf(writer, "<td class=r><b>%s</b> %s <small>%s</small>", words.value,
                      html_text(writer, words.unit), html_margin(writer, words.margin));
    else
        writer_printf(writer, "<td class='r faint'>no value");
    const char *class = *words.status ? "caution" : "good";
    writer_printf(writer, "<td class=%s>%s<td class=r>%s %s\n", has_value ? class : "bad",
                  *words.status ? words.status : status_name(status), words.ratio,
                  html_text(writer, words.ratio_unit));
}

/* Writes the summary, with a line for each event, and returns its footnotes. */
static string_list write_counts(const struct writer *writer, const struct report *report)
{
    const row_list *rows = report_whole_counts(report);
    const uint64_t elapsed_ns = run_stats_rate_time(report);
    struct html_section section =
        section_new(writer, "counts", "Counts",
                    report->repeats > 1 ? "± gives the 95% confidence interval of a mean." : NULL);
    if (!rows->count)
        return section.notes;
    section_open(&section);
    html_table_begin(writer, "Counts", "counts");
    writer_printf(writer, "<tr><th scope=col>event<th scope=col class=r>value<th scope=col>status"
                          "<th scope=col class=r>rate or ratio\n");
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        if (!box_imbalance_is_metric(event.items))
            write_count(&section, &event, elapsed_ns);
    }
    html_table_end(writer);
    section_close(&section);
    return section.notes;
}

static const char *origin_text(struct arena *arena, const struct report *report)
{
    const char *const facts[] = {report->machine.host, report->machine.cpu, report->machine.kernel};
    string_list known = {0};
    struct tm moment;
    char date[64];
    for (size_t i = 0; i < LENGTH(facts); i++)
        if (facts[i] && *facts[i])
            APPEND(arena, known, facts[i]);
    if (report->started && gmtime_r(&report->started, &moment) &&
        strftime(date, sizeof date, "%F %T UTC", &moment))
        APPEND(arena, known, date);
    return list_join(arena, known, " · ");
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
        writer_printf(writer, "<p>Counted in %s</p>\n",
                      html_text(writer, summary_passes(writer->arena, report)));
    if (failure)
        html_banner(writer, TONE_BAD, failure);
    const struct report with_nodes = topdown_omit(writer, report, OMIT_OPERANDS);
    const struct report counts = topdown_omit(writer, report, OMIT_OPERANDS_AND_NODES);
    string_list notes = html_topdown(writer, report);
    const string_list count_notes = write_counts(writer, &counts);
    EACH (note, count_notes)
        APPEND(writer->arena, notes, *note);
    write_warnings(writer, &report->warnings, &notes);
    if (writer->stream->state)
        html_timeline(writer, writer->stream->state);
    html_runs(writer, &with_nodes, 1);
    html_ranks(writer, &with_nodes);
    html_breakdowns(writer, &counts);
    writer_printf(writer, "</main>\n</html>\n");
}

/* Nothing is written until the end: the summary comes first, and the axes need every value. */
static void keep_interval(const struct writer *writer, const struct report *report,
                          const struct interval *interval)
{
    struct downsampler *downsampler = writer_state(writer, sizeof *downsampler);
    struct interval shown = *interval;
    shown.counts = topdown_omit_rows(writer, &interval->counts, OMIT_OPERANDS);
    if (downsampler)
        downsampler_add(downsampler, &writer->stream->arena, report, &shown);
}

static void write_comparison(const struct writer *writer, const struct comparison *comparison)
{
    static const enum tone tones[] = {[OUTCOME_WITHIN] = TONE_GOOD,
                                      [OUTCOME_REGRESSION] = TONE_BAD,
                                      [OUTCOME_UNJUDGED] = TONE_CAUTION};
    struct arena *arena = writer->arena;
    const report_list *reports = &comparison->reports;
    html_begin(writer, "Comparison with", summary_title(arena, reports->items));
    EACH (limit_result, comparison->limit_results)
        html_banner(writer, tones[limit_result->outcome], limit_result_text(arena, limit_result));
    EACH (report, *reports) {
        const char *failure = summary_failure(arena, report);
        const ptrdiff_t number = report - reports->items + 1;
        writer_printf(writer, "<p><b>#%td</b> %s<br><small>%s</small></p>\n", number,
                      html_text(writer, summary_title(arena, report)),
                      html_text(writer, origin_text(arena, report)));
        if (failure)
            html_banner(writer, TONE_BAD, arena_printf(arena, "#%td: %s", number, failure));
    }
    html_scaling(writer, comparison);
    const string_list notes = html_diff(writer, comparison);
    const struct topdown_verdict verdict = topdown_comparison_verdict(writer, comparison);
    html_topdown_verdict(writer, &verdict);
    write_warnings(writer, &comparison->warnings, &notes);
    report_list with_nodes = {0};
    EACH (report, *reports)
        APPEND(arena, with_nodes, topdown_omit(writer, report, OMIT_OPERANDS));
    if (with_nodes.count)
        html_runs(writer, with_nodes.items, with_nodes.count);
    writer_printf(writer, "</main>\n</html>\n");
}

const struct format html_format = {.name = "html",
                                   .write_trend = trend_write_html,
                                   .shows_machine = true,
                                   .is_whole_file = true,
                                   .write = write_report,
                                   .write_interval = keep_interval,
                                   .write_comparison = write_comparison};
