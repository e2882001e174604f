/* Data for plotting programs: a column for each row of the report, and a line for each interval. */
#include "base/text.h"
#include "format/format.h"
#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/function_profile.h"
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

static const char *value_text(struct arena *arena, const struct row *row)
{
    return row->event && status_has_value(row->status.code) ? number_exact(arena, row->value)
                                                            : "NaN";
}

static void write_reason(const struct writer *writer, const char *subject,
                         struct count_status status)
{
    writer_printf(writer, "# %s is %s: %s\n", subject, status_name(status.code),
                  escape(writer->arena, status.reason, ESCAPE_CONTROLS));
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
        writer_printf(writer, " %s", value_text(arena, row));
    writer_printf(writer, "\n");
}

/* gnuplot takes a quoted field as one, and has no escape for a quote within it. */
static void write_name(const struct writer *writer, const struct scope *scope, enum scope_key key)
{
    const char *name = scope_has(scope, key) ? scope->values[key].text : "";
    name = escape(writer->arena, name, ESCAPE_CONTROLS);
    writer_printf(writer, "\"%s\" ", text_replace(writer->arena, name, "\"", '\''));
}

/* The functions are a second data set, with a line for each, as a bar chart needs them. */
static void write_functions(const struct writer *writer, const struct report *report)
{
    struct arena *arena = writer->arena;
    const struct function_profile profile =
        function_profile_build(arena, report, SCOPE_FUNCTION, SIZE_MAX);
    writer_printf(writer, "\n\n# function object");
    EACH (event, profile.events)
        writer_printf(writer, " %s", column_name(arena, &event->total));
    writer_printf(writer, "\n");
    EACH (line, profile.lines) {
        write_name(writer, &line->scope, SCOPE_FUNCTION);
        write_name(writer, &line->scope, SCOPE_OBJECT);
        for (size_t i = 0; i < profile.events.count; i++) {
            /* A function has no row for an event that never occurred in it. */
            const bool is_zero = !line->cells[i].event && !report->hidden &&
                                 row_adds_up(&profile.events.items[i].total);
            writer_printf(writer, "%s%s", i ? " " : "",
                          is_zero ? "0" : value_text(arena, &line->cells[i]));
        }
        writer_printf(writer, "\n");
    }
    EACH (event, profile.events) {
        string_list reasons = {0};
        EACH (row, event->rows)
            if (row->status.reason && list_add_once(arena, &reasons, row->status.reason))
                write_reason(
                    writer,
                    arena_printf(arena, "a function's %s", column_name(arena, &event->total)),
                    row->status);
    }
}

static void write_gnuplot(const struct writer *writer, const struct report *report)
{
    struct arena *arena = writer->arena;
    const uint64_t elapsed_ns = run_stats_rate_time(report);
    const bool has_functions = report_has_functions(report);
    const row_list *rows = has_functions ? &report->totals : &report->counts;
    if (!writer->stream->intervals || writer->style.summary) {
        writer_printf(writer, "%s", writer->stream->intervals ? "# total: " : "");
        write_line(writer, writer->stream->intervals ? report_whole_counts(report) : rows,
                   elapsed_ns);
    }
    EACH (row, *rows)
        if (row->status.reason)
            write_reason(writer, column_name(arena, row), row->status);
    if (has_functions)
        write_functions(writer, report);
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
