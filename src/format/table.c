/* The table for people: a line for each count, and the notes gathered at the foot. */
#include <string.h>

#include "base/text.h"
#include "format/format.h"
#include "format/parts/regions.h"
#include "format/parts/diff.h"
#include "format/parts/counts.h"
#include "format/parts/rank_stats.h"
#include "format/parts/matrix.h"
#include "format/parts/repeats.h"
#include "format/parts/sparkline.h"
#include "format/parts/summary.h"
#include "format/parts/tree.h"
#include "print/escape.h"
#include "print/notes.h"
#include "print/number.h"
#include "result/run_stats.h"

struct table_stream {
    struct grid_widths widths;
    string_list notes;
    struct envelope envelope; /* on a terminal */
};

static void write_title(const struct page *page, const struct report *report)
{
    page_printf(page, "\n Counts for ");
    page_wrap(page, (int)strlen(" Counts for "), PAGE_WIDTH, summary_title(page->arena, report));
    page_printf(page, "\n");
}

static void write_passes(const struct page *page, const struct report *report)
{
    struct spread spread;
    if (report->runs.count < (size_t)report->passes)
        page_printf(page, " %zu of", report->runs.count);
    page_printf(page, " %d passes", report->passes);
    if (spread_of_reference(report, &spread))
        page_printf(page, ", between which %s varied by %s%%",
                    escape(page->arena, report->reference, ESCAPE_CONTROLS),
                    number_grouped(page->arena, spread.percent, 2));
    page_printf(page, "\n");
}

static void write_ranks(const struct page *page, const struct report *report)
{
    const struct columns columns = imbalance_columns(page, report);
    page_printf(page, "\n");
    columns_write(page, &columns);
    page_printf(page, "\n ");
    page_wrap(page, 1, PAGE_WIDTH, imbalance_slowest(page->arena, report));
}

static void write_run(const struct page *page, const struct report *report)
{
    const char *failure = summary_failure(page->arena, report);
    page_printf(page, "\n %s\n", summary_times(page->arena, report));
    if (report->repeats > 1)
        page_printf(page, " +- gives the 95%% confidence interval of a mean\n");
    if (report->passes > 1)
        write_passes(page, report);
    if (failure) {
        page_cell(page, INK_CAUTION, 0, arena_printf(page->arena, " %s", failure));
        page_printf(page, "\n");
    }
}

static void write_foot(const struct page *page, const string_list *warnings,
                       const string_list *notes)
{
    const char *gap = notes->count ? "" : "\n";
    notes_write(page, 1, notes, 0);
    EACH (warning, *warnings) {
        if (list_has(notes, *warning))
            continue;
        page_printf(page, "%s", gap);
        page_cell(page, INK_CAUTION, 0, " Warning: ");
        page_wrap(page, (int)strlen(" Warning: "), PAGE_WIDTH, *warning);
        gap = "";
    }
}

static void write_table(const struct page *page, const struct report *with_regions)
{
    const struct report whole = calls_left_out(page->arena, with_regions);
    const struct report *report = &whole;
    const uint64_t elapsed_ns = spread_rate_time(report);
    const struct table_stream *stream = page->stream->state;
    const bool has_total = !stream || page->style.summary || page->terminal;
    string_list notes = stream ? stream->notes : (string_list){0};
    if (!stream)
        write_title(page, report);
    else if (has_total)
        page_printf(page, "\n In total\n\n");
    if (has_total && report->sweep)
        matrix_write(page, &report->counts, &notes);
    else if (report->totals.count)
        grid_write(page, &report->totals, &report->total_metrics, elapsed_ns, &notes);
    else if (has_total)
        grid_write(page, &report->counts, &report->metrics, elapsed_ns, &notes);
    if (report->totals.count)
        tree_write(page, &report->counts, &notes);
    calls_write(page, with_regions, &notes);
    if (stream)
        sparklines_write(page, &stream->envelope, report->interval_ns);
    if (report->repeats > 1)
        scatter_write(page, with_regions);
    if (report_is_merged(report))
        write_ranks(page, report);
    if (page->style.lists_runs)
        scatter_write_runs(page, report);
    write_run(page, report);
    write_foot(page, &report->warnings, &notes);
    page_printf(page, "\n");
}

/* A note is shown when it first applies, as the foot may be hours away. */
static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    struct table_stream *stream = page_state(page, sizeof *stream);
    struct arena *lasting = &page->stream->arena;
    if (!stream)
        return;
    if (!page->stream->intervals)
        write_title(page, report);
    string_list notes = stream->notes;
    grid_write_interval(page, interval, &stream->widths, &notes);
    if (notes.count > stream->notes.count) {
        notes_write(page, 1, &notes, stream->notes.count);
        page_printf(page, "\n");
    }
    for (size_t i = stream->notes.count; i < notes.count; i++)
        APPEND(lasting, stream->notes, arena_copy(lasting, notes.items[i]));
    if (page->terminal)
        envelope_add(&stream->envelope, lasting, report, interval);
}

static void write_comparison(const struct page *page, const struct comparison *comparison)
{
    struct arena *arena = page->arena;
    string_list notes = {0};
    page_printf(page, "\n");
    EACH (report, comparison->reports) {
        const char *number = arena_printf(arena, " #%td  ", report - comparison->reports.items + 1);
        page_printf(page, "%s", number);
        page_wrap(page, (int)strlen(number), PAGE_WIDTH, summary_title(arena, report));
    }
    for (size_t report = 1; report < comparison->reports.count; report++) {
        const struct columns columns = changes_columns(page, comparison, report, &notes);
        page_printf(page, "\n");
        columns_write(page, &columns);
    }
    page_printf(page, "\n ");
    page_wrap(page, 1, PAGE_WIDTH, changes_legend(arena, comparison));
    write_foot(page, &comparison->warnings, &notes);
    EACH (ruling, comparison->rulings) {
        page_printf(page, "%s ", ruling == comparison->rulings.items ? "\n" : "");
        page_wrap(page, 1, PAGE_WIDTH, ruling_text(arena, ruling));
    }
    page_printf(page, "\n");
}

const struct format table_format = {.name = "table",
                                    .write = write_table,
                                    .write_interval = write_interval,
                                    .write_comparison = write_comparison};
