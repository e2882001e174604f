/* Tables in GitHub's Markdown, for a pull request or a job's summary. */
#include <string.h>

#include "base/text.h"
#include "format/format.h"
#include "format/parts/diff.h"
#include "format/parts/counts.h"
#include "format/parts/rank_stats.h"
#include "format/parts/summary.h"
#include "print/escape.h"
#include "print/notes.h"
#include "print/number.h"

/* No character of it can start markup, a link or a mention. */
static void write_text(const struct page *page, const char *text)
{
    for (text = escape(page->arena, text, ESCAPE_CONTROLS); *text;) {
        const int plain = (int)strcspn(text, "\\`*_[]<>|~&$!@#");
        page_printf(page, "%.*s", plain, text);
        text += plain;
        if (*text == '@' || *text == '#')
            page_printf(page, "%c&#8203;", *text++);
        else if (*text)
            page_printf(page, "\\%c", *text++);
    }
}

static void write_line(const struct page *page, const char *lead, const char *text)
{
    page_printf(page, "%s", lead);
    write_text(page, text);
    page_printf(page, "\n");
}

static void write_columns(const struct page *page, const struct columns *columns, bool has_heading)
{
    const size_t count = strlen(columns->alignment);
    for (size_t i = 0; i < columns->cells.count; i++) {
        const struct cell *cell = &columns->cells.items[i];
        const char *mark = cell->ink == INK_STRONG && *cell->text ? "**" : "";
        page_printf(page, "| %s", mark);
        write_text(page, cell->text);
        page_printf(page, "%s %s", mark, i % count == count - 1 ? "|\n" : "");
        for (size_t column = 0; has_heading && i == count - 1 && column < count; column++)
            page_printf(page, "|%s%s", columns->alignment[column] == 'r' ? "--:" : "---",
                        column == count - 1 ? "|\n" : "");
    }
}

static void write_foot(const struct page *page, const string_list *notes,
                       const string_list *warnings)
{
    page_printf(page, "%s", notes->count || warnings->count ? "\n" : "");
    for (size_t i = 0; i < notes->count; i++)
        write_line(page, arena_printf(page->arena, "- \\[%zu\\] ", i + 1), notes->items[i]);
    EACH (warning, *warnings)
        if (!list_has(notes, *warning))
            write_line(page, "- **Warning:** ", *warning);
}

static const char *value_text(struct arena *arena, const struct row *row)
{
    return status_has_value(row->verdict.status) ? grid_figure(arena, row, row->value) : "";
}

static const char *ratio_text(struct arena *arena, const struct metric *ratio)
{
    return ratio ? arena_printf(arena, "%s %s", grid_ratio(arena, ratio), ratio->unit) : NULL;
}

static void write_rows(const struct page *page, const struct report *report, const row_list *rows,
                       const metric_list *metrics, string_list *notes)
{
    static const char *const headings[] = {"event", "value", "status",   "ratio",
                                           "min",   "max",   "std. dev."};
    struct arena *arena = page->arena;
    struct columns columns = {.alignment = report->repeats > 1 ? "lrllrrr" : "lrll"};
    const struct metric **beside = rows_beside(arena, rows, metrics);
    if (!beside)
        return;
    for (size_t i = 0; i < strlen(columns.alignment); i++)
        columns_add(page, &columns, INK_PLAIN, headings[i]);
    EACH (row, *rows) {
        const struct stats stats = row->stats ? *row->stats : (struct stats){0};
        const amount figures[] = {stats.min, stats.max, stats.stddev};
        const char *reason = notes_mark(arena, notes, row->verdict.reason);
        columns_add(page, &columns, INK_PLAIN, grid_name(arena, row));
        columns_add(page, &columns, INK_PLAIN, value_text(arena, row));
        columns_add(page, &columns, INK_PLAIN,
                    arena_printf(arena, "%s%s%s%s", status_name(row->verdict.status),
                                 row->stands_in_for ? ", a stand-in" : "", reason,
                                 notes_mark(arena, notes, row->note)));
        columns_add(page, &columns, INK_PLAIN, ratio_text(arena, beside[row - rows->items]));
        for (size_t i = 0; report->repeats > 1 && i < LENGTH(figures); i++)
            columns_add(page, &columns, INK_PLAIN,
                        stats.n ? grid_figure(arena, row, figures[i]) : NULL);
    }
    page_printf(page, "\n");
    write_columns(page, &columns, true);
}

static void write_markdown(const struct page *page, const struct report *report)
{
    const char *failure = summary_failure(page->arena, report);
    string_list notes = {0};
    if (!page->stream->intervals)
        write_line(page, "### Counts for ", summary_title(page->arena, report));
    if (report->totals.count)
        write_rows(page, report, &report->totals, &report->total_metrics, &notes);
    write_rows(page, report, &report->counts, &report->metrics, &notes);
    if (report_is_merged(report)) {
        const struct columns columns = imbalance_columns(page, report);
        page_printf(page, "\n");
        write_columns(page, &columns, true);
        write_line(page, "\n", imbalance_slowest(page->arena, report));
    }
    write_line(page, "\n", summary_times(page->arena, report));
    if (failure)
        write_line(page, "\n", failure);
    write_foot(page, &notes, &report->warnings);
}

static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    struct arena *arena = page->arena;
    const bool is_first = !page->stream->intervals;
    char *alignment = NEW(arena, char, interval->counts.count + 2);
    if (!alignment)
        return;
    struct columns columns = {.alignment = memset(alignment, 'r', interval->counts.count + 1)};
    if (is_first) {
        write_line(page, "### Counts for ", summary_title(arena, report));
        page_printf(page, "\n");
        columns_add(page, &columns, INK_PLAIN, "time (s)");
        EACH (row, interval->counts)
            columns_add(page, &columns, INK_PLAIN, grid_name(arena, row));
    }
    columns_add(page, &columns, INK_PLAIN, number_seconds(arena, interval->time_ns, 3));
    EACH (row, interval->counts)
        columns_add(page, &columns, INK_PLAIN,
                    row->verdict.reason ? arena_printf(arena, "%s (%s)", value_text(arena, row),
                                                       status_name(row->verdict.status))
                                        : value_text(arena, row));
    write_columns(page, &columns, is_first);
}

static void write_comparison(const struct page *page, const struct comparison *comparison)
{
    struct arena *arena = page->arena;
    string_list notes = {0};
    page_printf(page, "### Comparison\n\n");
    EACH (ruling, comparison->rulings)
        write_line(page, "- ", ruling_text(arena, ruling));
    page_printf(page, "%s", comparison->rulings.count ? "\n" : "");
    EACH (report, comparison->reports)
        write_line(page, arena_printf(arena, "%td. ", report - comparison->reports.items + 1),
                   summary_title(arena, report));
    for (size_t report = 1; report < comparison->reports.count; report++) {
        const struct columns columns = changes_columns(page, comparison, report, &notes);
        page_printf(page, "\n");
        write_columns(page, &columns, true);
    }
    write_line(page, "\n", changes_legend(arena, comparison));
    write_foot(page, &notes, &comparison->warnings);
}

const struct format markdown_format = {.name = "markdown",
                                       .write = write_markdown,
                                       .write_interval = write_interval,
                                       .write_comparison = write_comparison};
