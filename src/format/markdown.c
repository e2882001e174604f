/* Tables in GitHub's Markdown, for a pull request or a job's summary. */
#include <string.h>

#include "base/text.h"
#include "format/format.h"
#include "format/parts/counts.h"
#include "format/parts/diff.h"
#include "format/parts/diff_functions.h"
#include "format/parts/diff_speed.h"
#include "format/parts/functions.h"
#include "format/parts/parts.h"
#include "format/parts/topdown.h"
#include "format/parts/trend.h"
#include "print/escape.h"
#include "print/number.h"

/* Escapes the text so that none of its characters can start markup, a link or a mention. */
static void write_text(const struct writer *writer, const char *text)
{
    for (text = escape(writer->arena, text, ESCAPE_CONTROLS); *text;) {
        const int plain = (int)strcspn(text, "\\`*_[]<>|~&$!@#");
        writer_printf(writer, "%.*s", plain, text);
        text += plain;
        if (*text == '@' || *text == '#')
            writer_printf(writer, "%c&#8203;", *text++);
        else if (*text)
            writer_printf(writer, "\\%c", *text++);
    }
}

static void write_line(const struct writer *writer, const char *lead, const char *text)
{
    writer_printf(writer, "%s", lead);
    write_text(writer, text);
    writer_printf(writer, "\n");
}

static void write_columns(const struct writer *writer, const struct columns *columns,
                          bool has_heading)
{
    const size_t count = strlen(columns->alignment);
    writer_printf(writer, "%s", has_heading ? "\n" : "");
    for (size_t i = 0; i < columns->cells.count; i++) {
        const struct cell *cell = &columns->cells.items[i];
        const char *mark = cell->color == COLOR_STRONG && *cell->text ? "**" : "";
        writer_printf(writer, "| %s", mark);
        write_text(writer, cell->text);
        writer_printf(writer, "%s %s", mark, i % count == count - 1 ? "|\n" : "");
        for (size_t column = 0; has_heading && i == count - 1 && column < count; column++)
            writer_printf(writer, "|%s%s", columns->alignment[column] == 'r' ? "--:" : "---",
                          column == count - 1 ? "|\n" : "");
    }
}

static void write_footnotes(const struct writer *writer, const string_list *notes,
                            const string_list *warnings)
{
    writer_printf(writer, "%s", notes->count || warnings->count ? "\n" : "");
    for (size_t i = 0; i < notes->count; i++)
        write_line(writer, arena_printf(writer->arena, "- \\[%zu\\] ", i + 1), notes->items[i]);
    EACH (warning, *warnings)
        if (!list_has(notes, *warning))
            write_line(writer, "- **Warning:** ", *warning);
}

static const char *value_text(struct arena *arena, const struct row *row)
{
    return status_has_value(row->status.code) ? counts_figure(arena, row, row->value) : "";
}

static void write_rows(const struct writer *writer, const struct report *report,
                       const row_list *rows, string_list *notes)
{
    static const char *const headings[] = {"event", "value", "status",   "ratio",
                                           "min",   "max",   "std. dev."};
    struct arena *arena = writer->arena;
    struct columns columns =
        headed_columns(writer, report->repeats > 1 ? "lrllrrr" : "lrll", COLOR_PLAIN, headings);
    EACH (row, *rows) {
        const struct stats stats = row->stats ? *row->stats : (struct stats){0};
        const value_t figures[] = {stats.min, stats.max, stats.stddev};
        const struct shadow_metric *ratio = &row->shadow;
        const char *reason = notes_mark(arena, notes, row->status.reason);
        columns_add(writer, &columns, COLOR_PLAIN, counts_name(arena, row));
        columns_add(writer, &columns, COLOR_PLAIN, value_text(arena, row));
        columns_add(writer, &columns, COLOR_PLAIN,
                    arena_printf(arena, "%s%s%s%s", status_name(row->status.code),
                                 row->stands_in_for ? ", a stand-in" : "", reason,
                                 notes_mark(arena, notes, row->note)));
        columns_add(writer, &columns, COLOR_PLAIN,
                    ratio->name
                        ? arena_printf(arena, "%s %s", counts_ratio(arena, ratio), ratio->unit)
                        : counts_threshold(arena, row));
        for (size_t i = 0; report->repeats > 1 && i < LENGTH(figures); i++)
            columns_add(writer, &columns, COLOR_PLAIN,
                        stats.n ? counts_figure(arena, row, figures[i]) : NULL);
    }
    write_columns(writer, &columns, true);
}

static void write_functions(const struct writer *writer, const struct report *report,
                            string_list *notes)
{
    const struct function_profile profiles[] = {
        function_profile_build(writer->arena, report, SCOPE_OBJECT, USUAL_OBJECTS),
        function_profile_build(writer->arena, report, SCOPE_FUNCTION,
                               functions_to_show(writer, USUAL_FUNCTIONS))};
    for (size_t i = !profile_has_several_objects(&profiles[0]); i < LENGTH(profiles); i++) {
        const profile_column_list all = profile_columns(writer, &profiles[i], notes);
        const struct columns columns = profile_table(writer, &profiles[i], all, LINE_WIDTH, notes);
        write_columns(writer, &columns, true);
    }
}

static void write_trees(const struct writer *writer, const topdown_table_list *tables)
{
    EACH (table, *tables) {
        write_line(writer, "\n", table->title);
        if (table->columns.cells.count)
            write_columns(writer, &table->columns, true);
    }
}

/* An indented block of code needs no escapes, and unlike a fenced one no text can end it. */
static void write_verdict(const struct writer *writer, const struct topdown_verdict *verdict)
{
    if (verdict->sentences.count)
        write_line(writer, "\n", list_join(writer->arena, verdict->sentences, " "));
    if (verdict->command)
        writer_printf(writer, "\n    %s\n", verdict->command);
}

static void write_markdown(const struct writer *writer, const struct report *report)
{
    const char *failure = summary_failure(writer->arena, report);
    const struct report counts = topdown_omit(writer, report, OMIT_OPERANDS_AND_NODES);
    const topdown_tree_list trees = topdown_report_trees(writer->arena, report);
    string_list notes = {0};
    if (!writer->stream->intervals)
        write_line(writer, "### Counts for ", summary_title(writer->arena, report));
    if (counts.totals.count)
        write_rows(writer, report, &counts.totals, &notes);
    if (report_has_functions(&counts))
        write_functions(writer, &counts, &notes);
    else if (counts.counts.count || !trees.count)
        write_rows(writer, report, &counts.counts, &notes);
    const topdown_table_list tables = topdown_tables(writer, &trees, LOOK_MARKDOWN, &notes);
    const struct topdown_verdict verdict = topdown_verdict(writer, report, &trees);
    write_trees(writer, &tables);
    write_verdict(writer, &verdict);
    if (report_is_merged(report)) {
        const struct report with_nodes = topdown_omit(writer, report, OMIT_OPERANDS);
        const struct columns columns = rank_stats_columns(writer, &with_nodes);
        write_columns(writer, &columns, true);
        write_line(writer, "\n", rank_stats_slowest(writer->arena, report));
    }
    write_line(writer, "\n", summary_times(writer->arena, report));
    if (failure)
        write_line(writer, "\n", failure);
    write_footnotes(writer, &notes, &report->warnings);
}

static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    struct arena *arena = writer->arena;
    const row_list rows = topdown_omit_rows(writer, &interval->counts, OMIT_OPERANDS);
    const bool is_first = !writer->stream->intervals;
    char *alignment = NEW(arena, char, rows.count + 2);
    if (!alignment)
        return;
    struct columns columns = {.alignment = memset(alignment, 'r', rows.count + 1)};
    if (is_first) {
        write_line(writer, "### Counts for ", summary_title(arena, report));
        columns_add(writer, &columns, COLOR_PLAIN, "time (s)");
        EACH (row, rows)
            columns_add(writer, &columns, COLOR_PLAIN, counts_name(arena, row));
    }
    columns_add(writer, &columns, COLOR_PLAIN, number_seconds(arena, interval->time_ns, 3));
    EACH (row, rows)
        columns_add(writer, &columns, COLOR_PLAIN,
                    row->status.reason ? arena_printf(arena, "%s (%s)", value_text(arena, row),
                                                      status_name(row->status.code))
                                       : value_text(arena, row));
    write_columns(writer, &columns, is_first);
}

static void write_speed(const struct writer *writer, const struct comparison *comparison)
{
    const char *sentence = speed_sentence(writer->arena, comparison);
    const struct scaling scaling = scaling_of(writer->arena, comparison);
    const struct columns columns = scaling_columns(writer, comparison, &scaling);
    if (sentence)
        write_line(writer, "\n", sentence);
    if (!columns.cells.count)
        return;
    write_line(writer, "\n", scaling_title(writer->arena, &scaling));
    write_columns(writer, &columns, true);
}

static void write_comparison(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    string_list notes = {0};
    writer_printf(writer, "### Comparison\n\n");
    EACH (limit_result, comparison->limit_results)
        write_line(writer, "- ", limit_result_text(arena, limit_result));
    writer_printf(writer, "%s", comparison->limit_results.count ? "\n" : "");
    EACH (report, comparison->reports)
        write_line(writer, arena_printf(arena, "%td. ", report - comparison->reports.items + 1),
                   summary_title(arena, report));
    const struct columns columns = diff_columns(writer, comparison, &notes);
    write_columns(writer, &columns, true);
    write_speed(writer, comparison);
    for (size_t report = 1; report < comparison->reports.count; report++) {
        const topdown_table_list trees =
            diff_trees(writer, comparison, report, LOOK_MARKDOWN, &notes);
        write_trees(writer, &trees);
        const function_diff_list diffs = diff_functions(writer, comparison, report, false, &notes);
        EACH (diff, diffs) {
            write_line(writer, "\n", diff->title);
            if (diff->changes.count)
                write_columns(writer, &diff->columns, true);
        }
    }
    const char *advice = diff_functions_advice(arena, comparison);
    if (advice)
        write_line(writer, "\n", advice);
    write_line(writer, "\n", diff_legend(arena, comparison));
    const struct topdown_verdict verdict = topdown_comparison_verdict(writer, comparison);
    write_verdict(writer, &verdict);
    write_footnotes(writer, &notes, &comparison->warnings);
}

static void write_trend(const struct writer *writer, const struct trend *trend)
{
    string_list notes = {0};
    const struct columns columns = trend_columns(writer, trend, false, &notes);
    const trend_passage_list passages = trend_passages(writer->arena, trend);
    write_line(writer, "### Trend of ", trend_title(writer->arena, trend));
    write_columns(writer, &columns, true);
    write_line(writer, "\n", trend_legend(writer->arena, trend));
    write_footnotes(writer, &notes, &trend->warnings);
    EACH (passage, passages) {
        writer_printf(writer, "\n#### %s\n\n", passage->heading);
        EACH (line, passage->lines)
            write_line(writer, "- ", *line);
    }
}

const struct format markdown_format = {.name = "markdown",
                                       .write_trend = write_trend,
                                       .write = write_markdown,
                                       .write_interval = write_interval,
                                       .write_comparison = write_comparison};
