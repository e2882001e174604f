/* Data for plotting programs: a column for each row of the report, and a line for each interval. */
#include "base/text.h"
#include "format/format.h"
#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/statistics.h"

/* A name has no spaces, so that the header has as many fields as a line of numbers. */
static const char *column_name(struct arena *arena, const struct row *row)
{
    const char *scope = counts_scope(arena, &row->scope);
    const char *name =
        escape(arena,
               arena_printf(arena, "%s%s%s%s%s%s", row->event, *scope ? "@" : "", scope,
                            *row->unit ? "[" : "", row->unit, *row->unit ? "]" : ""),
               ESCAPE_CONTROLS);
    return text_replace(arena, name, " \"", '_');
}

static void write_line(const struct writer *writer, const row_list *rows, uint64_t time_ns)
{
    struct arena *arena = writer->arena;
    if (!writer->stream->intervals) {
        /* Two blank lines begin a new data set. */
        writer_printf(writer, "%s# time[s]", writer->continues ? "\n\n" : "");
        EACH (row, *rows)
            writer_printf(writer, " %s", column_name(arena, row));
        writer_printf(writer, "\n");
    }
    writer_printf(writer, "%s", time_ns ? number_seconds(arena, time_ns, 9) : "NaN");
    EACH (row, *rows)
        writer_printf(writer, " %s",
                      status_has_value(row->status.code) ? number_exact(arena, row->value) : "NaN");
    writer_printf(writer, "\n");
}

static void write_gnuplot(const struct writer *writer, const struct report *report)
{
    struct arena *arena = writer->arena;
    const uint64_t elapsed_ns = run_stats_rate_time(report);
    if (!writer->stream->intervals || writer->style.summary) {
        writer_printf(writer, "%s", writer->stream->intervals ? "# total: " : "");
        write_line(writer,
                   writer->stream->intervals ? report_whole_counts(report) : &report->counts,
                   elapsed_ns);
    }
    EACH (row, report->counts)
        if (row->status.reason)
            writer_printf(writer, "# %s is %s: %s\n", column_name(arena, row),
                          status_name(row->status.code),
                          escape(arena, row->status.reason, ESCAPE_CONTROLS));
    EACH (warning, report->warnings)
        writer_printf(writer, "# warning: %s\n", escape(arena, *warning, ESCAPE_CONTROLS));
}

static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    (void)report;
    write_line(writer, &interval->counts, interval->time_ns);
}

const struct format gnuplot_format = {
    .name = "gnuplot", .write = write_gnuplot, .write_interval = write_interval};
