/* A column for each row of the report and a line for each interval, as plotting programs read. */
#include "base/text.h"
#include "format/format.h"
#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/run_stats.h"

/* One word, so that the header has as many as a line of numbers. */
static const char *column_name(struct arena *arena, const struct row *row)
{
    const char *scope = grid_scope(arena, &row->scope);
    const char *name =
        escape(arena,
               arena_printf(arena, "%s%s%s%s%s%s", row->event, *scope ? "@" : "", scope,
                            *row->unit ? "[" : "", row->unit, *row->unit ? "]" : ""),
               ESCAPE_CONTROLS);
    return text_replace(arena, name, " \"", '_');
}

static void write_line(const struct page *page, const row_list *rows, uint64_t time_ns)
{
    struct arena *arena = page->arena;
    if (!page->stream->intervals) {
        /* Two blank lines begin a new data set. */
        page_printf(page, "%s# time[s]", page->continues ? "\n\n" : "");
        EACH (row, *rows)
            page_printf(page, " %s", column_name(arena, row));
        page_printf(page, "\n");
    }
    page_printf(page, "%s", time_ns ? number_seconds(arena, time_ns, 9) : "NaN");
    EACH (row, *rows)
        page_printf(page, " %s",
                    status_has_value(row->verdict.status) ? number_exact(arena, row->value)
                                                          : "NaN");
    page_printf(page, "\n");
}

static void write_gnuplot(const struct page *page, const struct report *report)
{
    struct arena *arena = page->arena;
    const uint64_t elapsed_ns = spread_rate_time(report);
    if (!page->stream->intervals || page->style.summary) {
        page_printf(page, "%s", page->stream->intervals ? "# total: " : "");
        write_line(page, page->stream->intervals ? report_whole_counts(report) : &report->counts,
                   elapsed_ns);
    }
    EACH (row, report->counts)
        if (row->verdict.reason)
            page_printf(page, "# %s is %s: %s\n", column_name(arena, row),
                        status_name(row->verdict.status),
                        escape(arena, row->verdict.reason, ESCAPE_CONTROLS));
    EACH (warning, report->warnings)
        page_printf(page, "# warning: %s\n", escape(arena, *warning, ESCAPE_CONTROLS));
}

static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    (void)report;
    write_line(page, &interval->counts, interval->time_ns);
}

const struct format gnuplot_format = {
    .name = "gnuplot", .write = write_gnuplot, .write_interval = write_interval};
