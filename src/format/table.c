/* The default format: a table for people, with a line for each count and footnotes at the end. */
#include "base/text.h"
#include "format/format.h"
#include "format/parts/counts.h"
#include "format/parts/diff.h"
#include "format/parts/diff_functions.h"
#include "format/parts/diff_speed.h"
#include "format/parts/functions.h"
#include "format/parts/interval_rows.h"
#include "format/parts/parts.h"
#include "format/parts/regions.h"
#include "format/parts/topdown.h"
#include "format/trend.h"
#include "print/number.h"
#include "result/downsample.h"
#include "result/statistics.h"
#include <string.h>
#include <sys/param.h>

enum { MOST_BLOCKS = 32, MOST_TASKS = 24 };

/* What the table keeps from one interval to the next. */
struct table_stream {
    struct counts_widths widths;
    string_list notes;              /* the footnotes that were already shown */
    string_list warnings;           /* and the warnings */
    string_list refused;            /* the events that were shown to be unsupported or denied */
    bool is_under_heading;          /* no footnote came since the last heading of top-down nodes */
    struct downsampler downsampler; /* for the sparklines, which only a terminal gets */
};

/* Returns the mean value of an interval over some points, or -1 if none of them was measured. */
static value_t height_of(const struct event_series *series, size_t first, size_t count,
                         uint64_t period_ns)
{
    struct downsampled_point sum = {0};
    for (size_t i = first; i < first + count; i++)
        downsampled_point_merge(&sum, &series->points[i]);
    if (!sum.extent.count)
        return -1;
    const value_t mean = MAX(downsampled_point_mean(&sum), 0);
    return series->is_rate ? mean * period_ns / NS_PER_SECOND : mean;
}

/* Draws the shape of an event over a run of any length, in at most MOST_BLOCKS characters. */
static void write_sparkline(const struct writer *writer, const struct event_series *series,
                            size_t points, uint64_t period_ns)
{
    const struct row *subject = &series->subject;
    value_t heights[MOST_BLOCKS];
    value_t peak = 0;
    size_t count = 0;
    size_t group = 1;
    while (group * MOST_BLOCKS < points)
        group *= 2;
    for (; count * group < points; count++) {
        heights[count] = height_of(series, count * group, group, period_ns);
        peak = MAX(peak, heights[count]);
    }
    writer_printf(writer, "  ");
    for (size_t i = 0; i < count; i++) {
        const value_t share = heights[i] > 0 ? heights[i] / peak : 0;
        writer_printf(writer, "%s", heights[i] < 0 ? " " : number_block(share));
    }
    peak /= row_is_time(subject) ? NS_PER_MS : 1;
    const char *unit = *subject->unit ? counts_unit(subject) : number_prefix(&peak);
    writer_printf(writer, "  ");
    writer_wrap(writer, (int)count + 4, LINE_WIDTH,
                arena_printf(writer->arena, "%s, peak %s %s", subject->event,
                             number_brief(writer->arena, peak), unit));
}

static void write_sparklines(const struct writer *writer, const struct downsampler *downsampler,
                             uint64_t period_ns)
{
    if (downsampler->intervals < 2)
        return;
    writer_printf(writer, "\n");
    for (size_t event = 0; event < DOWNSAMPLE_EVENTS; event++) {
        const struct event_series *series = downsampler->series[2 * event];
        if (series && series->measured)
            write_sparkline(writer, series, downsampler_points(downsampler), period_ns);
    }
}

/* Writes gap and lead, and then wraps the text so that its lines begin where the lead ends. */
static void write_paragraph(const struct writer *writer, const char *gap, const char *lead,
                            const char *text)
{
    writer_printf(writer, "%s%s", gap, lead);
    writer_wrap(writer, (int)strlen(lead), LINE_WIDTH, text);
}

static void write_times(const struct writer *writer, const struct report *report)
{
    const char *failure = summary_failure(writer->arena, report);
    write_paragraph(writer, "\n", " ", summary_times(writer->arena, report));
    if (report->repeats > 1)
        writer_printf(writer, " +- gives the 95%% confidence interval of a mean\n");
    if (report->passes > 1)
        write_paragraph(writer, "", " ", summary_passes(writer->arena, report));
    if (failure) {
        writer_cell(writer, COLOR_CAUTION, 0, arena_printf(writer->arena, " %s", failure));
        writer_printf(writer, "\n");
    }
}

static void write_footnotes(const struct writer *writer, const string_list *warnings,
                            const string_list *notes)
{
    const char *gap = notes->count ? "" : "\n";
    notes_write(writer, 1, notes, 0);
    EACH (warning, *warnings) {
        if (list_has(notes, *warning))
            continue;
        writer_printf(writer, "%s", gap);
        writer_cell(writer, COLOR_CAUTION, 0, " Warning: ");
        writer_wrap(writer, (int)strlen(" Warning: "), LINE_WIDTH, *warning);
        gap = "";
    }
}

static void write_title(const struct writer *writer, const struct report *report,
                        const string_list *warnings)
{
    write_paragraph(writer, "\n", " Counts for ", summary_title(writer->arena, report));
    write_footnotes(writer, warnings, &(string_list){0});
    writer_printf(writer, "\n");
}

/* A tree needs no heading for its columns, as its title says what the figures are. */
static void write_trees(const struct writer *writer, const topdown_table_list *tables,
                        bool is_comparison, const char *gap)
{
    EACH (table, *tables) {
        write_paragraph(writer, table == tables->items ? gap : "\n", " ", table->title);
        if (table->is_matrix)
            columns_write_folded(writer, &table->columns);
        else if (is_comparison)
            columns_write(writer, &table->columns);
        else
            columns_write_body(writer, &table->columns);
    }
}

/* The command is not wrapped, so that it can be copied. */
static void write_verdict(const struct writer *writer, const struct topdown_verdict *verdict)
{
    if (verdict->sentences.count)
        write_paragraph(writer, "\n", " ", list_join(writer->arena, verdict->sentences, " "));
    if (verdict->command)
        writer_printf(writer, "\n   %s\n", verdict->command);
}

/* Returns the warnings that no interval has shown. The stream may be NULL. */
static string_list new_warnings(struct arena *arena, const struct report *report,
                                const struct table_stream *stream)
{
    string_list warnings = {0};
    EACH (warning, report->warnings)
        if (!stream ||
            !(list_has(&stream->warnings, *warning) || list_has(&stream->notes, *warning)))
            APPEND(arena, warnings, *warning);
    return warnings;
}

static void write_table(const struct writer *writer, const struct report *full)
{
    const struct report with_nodes = topdown_omit(writer, full, OMIT_OPERANDS);
    const struct report with_regions = topdown_omit(writer, full, OMIT_OPERANDS_AND_NODES);
    const struct report whole = regions_left_out(writer->arena, &with_regions);
    const struct report *report = &whole;
    const topdown_tree_list trees = topdown_report_trees(writer->arena, full);
    const uint64_t elapsed_ns = run_stats_rate_time(report);
    const struct table_stream *stream = writer->stream->state;
    const bool has_total = !stream || writer->style.summary || writer->terminal || trees.count;
    string_list notes = stream ? stream->notes : (string_list){0};
    if (!stream)
        write_title(writer, report, &(string_list){0});
    else if (has_total)
        writer_printf(writer, "\n In total\n\n");
    if (has_total && report->sweep)
        matrix_write(writer, &report->counts, &notes);
    else if (report->totals.count)
        counts_write(writer, &report->totals, elapsed_ns, &notes);
    else if (has_total)
        counts_write(writer, &report->counts, elapsed_ns, &notes);
    const struct task_tree tree = report->totals.count
                                      ? task_tree_build(writer->arena, &report->counts, MOST_TASKS)
                                      : (struct task_tree){0};
    if (tree.columns.count) {
        const struct columns columns = tree_columns(writer, &tree, false, &notes);
        writer_printf(writer, "\n");
        columns_write_folded(writer, &columns);
    }
    functions_write(writer, report, &notes);
    regions_write(writer, &with_regions, &notes);
    const topdown_table_list tables = topdown_tables(writer, &trees, LOOK_TEXT, &notes);
    write_trees(writer, &tables, false, with_regions.counts.count ? "\n" : "");
    if (stream)
        write_sparklines(writer, &stream->downsampler, report->interval_ns);
    if (report->repeats > 1)
        repeats_write(writer, &with_nodes);
    if (report_is_merged(report)) {
        const struct columns columns = rank_stats_columns(writer, &with_nodes);
        writer_printf(writer, "\n");
        runs_columns_write(writer, &with_nodes, &columns);
        write_paragraph(writer, "\n", " ", rank_stats_slowest(writer->arena, &with_nodes));
    }
    if (writer->style.lists_runs)
        repeats_write_runs(writer, report);
    write_times(writer, report);
    const string_list warnings =
        regions_shorten_names(writer->arena, full, new_warnings(writer->arena, report, stream));
    /* Without a total, no line refers to the footnotes that the intervals have shown. */
    if (!has_total && notes.count == stream->notes.count)
        notes.count = 0;
    notes = regions_shorten_names(writer->arena, full, notes);
    write_footnotes(writer, &warnings, &notes);
    const struct topdown_verdict verdict = topdown_verdict(writer, full, &trees);
    write_verdict(writer, &verdict);
    writer_printf(writer, "\n");
}

/* A footnote is shown when it first applies, because the end of the run may be hours away. */
static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    struct table_stream *stream = writer_state(writer, sizeof *stream);
    struct arena *lasting = &writer->stream->arena;
    if (!stream)
        return;
    if (!writer->stream->intervals) {
        write_title(writer, report, &report->warnings);
        EACH (warning, report->warnings)
            APPEND(lasting, stream->warnings, arena_copy(lasting, *warning));
    }
    string_list notes = stream->notes;
    struct interval shown = *interval;
    shown.counts = topdown_omit_rows(writer, &interval->counts, OMIT_OPERANDS_AND_NODES);
    const row_list possible =
        interval_rows_refuse_once(writer->arena, &shown.counts, lasting, &stream->refused);
    shown.counts = interval_rows_without_idle(writer->arena, &possible);
    counts_write_interval(writer, &shown, &stream->widths, &notes);
    if (possible.count && !shown.counts.count)
        writer_printf(writer, "  %8s  all idle\n",
                      number_seconds(writer->arena, interval->time_ns, 3));
    topdown_write_interval(writer, interval, !stream->is_under_heading || shown.counts.count,
                           &notes);
    stream->is_under_heading = notes.count == stream->notes.count;
    if (notes.count > stream->notes.count) {
        notes_write(writer, 1, &notes, stream->notes.count);
        writer_printf(writer, "\n");
    }
    for (size_t i = stream->notes.count; i < notes.count; i++)
        APPEND(lasting, stream->notes, arena_copy(lasting, notes.items[i]));
    if (!writer->terminal)
        return;
    shown.counts = topdown_omit_rows(writer, &interval->counts, OMIT_OPERANDS);
    downsampler_add(&stream->downsampler, lasting, report, &shown);
}

static void write_speed(const struct writer *writer, const struct comparison *comparison)
{
    const char *sentence = speed_sentence(writer->arena, comparison);
    const struct scaling scaling = scaling_of(writer->arena, comparison);
    const struct columns columns = scaling_columns(writer, comparison, &scaling);
    if (sentence)
        write_paragraph(writer, "\n", " ", sentence);
    if (!columns.cells.count)
        return;
    write_paragraph(writer, "\n", " ", scaling_title(writer->arena, &scaling));
    columns_write(writer, &columns);
}

static void write_comparison(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    string_list notes = {0};
    writer_printf(writer, "\n");
    EACH (report, comparison->reports) {
        const char *number = arena_printf(arena, " #%td  ", report - comparison->reports.items + 1);
        write_paragraph(writer, "", number, summary_title(arena, report));
    }
    const struct columns columns = diff_columns(writer, comparison, &notes);
    writer_printf(writer, "\n");
    columns_write(writer, &columns);
    write_speed(writer, comparison);
    for (size_t report = 1; report < comparison->reports.count; report++) {
        const topdown_table_list trees = diff_trees(writer, comparison, report, LOOK_TEXT, &notes);
        write_trees(writer, &trees, true, "\n");
        const function_diff_list diffs = diff_functions(writer, comparison, report, true, &notes);
        EACH (diff, diffs) {
            write_paragraph(writer, "\n", " ", diff->title);
            if (diff->changes.count)
                columns_write(writer, &diff->columns);
        }
    }
    write_paragraph(writer, "\n", " ", diff_legend(arena, comparison));
    write_footnotes(writer, &comparison->warnings, &notes);
    const struct topdown_verdict verdict = topdown_comparison_verdict(writer, comparison);
    write_verdict(writer, &verdict);
    EACH (result, comparison->limit_results)
        write_paragraph(writer, result == comparison->limit_results.items ? "\n" : "", " ",
                        limit_result_text(arena, result));
    const char *advice = diff_functions_advice(arena, comparison);
    if (advice)
        write_paragraph(writer, "\n", " ", advice);
    writer_printf(writer, "\n");
}

const struct format table_format = {.name = "table",
                                    .write_trend = trend_write_table,
                                    .write = write_table,
                                    .write_interval = write_interval,
                                    .write_comparison = write_comparison};
