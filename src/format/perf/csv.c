/* -x: perf stat's columns, with no header and no quoting. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/format.h"
#include "format/perf/lines.h"
#include "print/escape.h"

/*
 * Most readers only split at the separator, and ignore quotes. So a quote or a separator in the
 * text becomes \xNN. A NULL text is an empty field.
 */
static void write_field(const struct writer *writer, const char *text, const char *end)
{
    const char *separator = writer->style.separator;
    const char stops[] = {'"', *separator, '\0'};
    text = escape(writer->arena, text ? text : "", ESCAPE_CONTROLS);
    while (text[strcspn(text, stops)]) {
        const int length = (int)strcspn(text, stops);
        const char *at = text + length;
        if (*at == '"' || strncmp(at, separator, strnlen(at, strlen(separator))) == 0)
            writer_printf(writer, "%.*s\\x%02x", length, text, (unsigned char)*at);
        else
            writer_printf(writer, "%.*s", length + 1, text);
        text = at + 1;
    }
    writer_printf(writer, "%s%s", text, end);
}

static void write_time_and_place(const struct writer *writer, const struct perf_sheet *sheet,
                                 const struct perf_line *line)
{
    const char *separator = writer->style.separator;
    if (sheet->time)
        writer_printf(writer, "%16s%s", sheet->time, separator);
    if (sheet->split != SCOPE_KEYS)
        write_field(writer, perf_place(writer->arena, line), separator);
    if (sheet->counts_cpus)
        writer_printf(writer, "%" PRIu32 "%s", line->cpus, separator);
}

static void write_line(const struct writer *writer, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const char *separator = writer->style.separator;
    const struct row *row = line->row;
    write_time_and_place(writer, sheet, line);
    if (row->is_metric || line->placeholder)
        writer_printf(writer, "%s%s", row->is_metric ? "" : line->placeholder, separator);
    else if (line->decimals || !(line->value > INT64_MIN && line->value < INT64_MAX))
        writer_printf(writer, "%.*f%s", MAX(line->decimals, 2), (double)line->value, separator);
    else
        writer_printf(writer, "%lld%s", (long long)(line->value + (line->value < 0 ? -0.5L : 0.5L)),
                      separator);
    write_field(writer, row->is_metric ? "" : line->unit, separator);
    write_field(writer, row->is_metric ? "" : line->event, separator);
    if (sheet->has_cgroups)
        write_field(writer, line->cgroup, separator);
    if (sheet->has_noise)
        writer_printf(writer, "%.2f%%%s", perf_noise(row->stats), separator);
    const unsigned running = row_running(row);
    if (row->is_metric)
        writer_printf(writer, "%s%s", separator, separator);
    else
        writer_printf(writer, "%" PRIu64 "%s%u.%02u%s", line->placeholder ? 0 : row->running_ns,
                      separator, running / 100, running % 100, separator);
    if (line->has_metric)
        writer_printf(writer, "%s", perf_metric_text(writer, line, 3));
    writer_printf(writer, "%s", separator);
    write_field(writer, line->metric_unit, "\n");
}

static void write_metrics(const struct writer *writer, const struct perf_sheet *sheet)
{
    const char *separator = writer->style.separator;
    const struct perf_metrics metrics = perf_metrics(writer, sheet);
    if (metrics.needs_heading) {
        if (sheet->time)
            writer_printf(writer, " time%s", separator);
        if (sheet->split != SCOPE_KEYS)
            writer_printf(writer, "%s%s", sheet->split_name, separator);
        if (sheet->counts_cpus)
            writer_printf(writer, "cpus%s", separator);
        if (sheet->has_cgroups)
            writer_printf(writer, "cgroup%s", separator);
        EACH (column, metrics.columns)
            write_field(writer, *column, separator);
        writer_printf(writer, "\n");
    }
    EACH (line, metrics.lines) {
        write_time_and_place(writer, sheet, line->first);
        if (sheet->has_cgroups)
            write_field(writer, line->first->cgroup, separator);
        EACH (cell, line->cells)
            writer_printf(writer, "%s%s", *cell ? perf_metric_text(writer, *cell, 3) : "",
                          separator);
        writer_printf(writer, "\n");
    }
}

/* perf has no column to mark a count as a lower bound, so comments give the reasons. */
static bool write_partial_comments(const struct writer *writer, const row_list *rows,
                                   bool is_interval)
{
    string_list reasons = {0};
    EACH (row, *rows) {
        const char *reason = row->status.reason;
        /* An interval's own columns show that a multiplexed event was not seen in it. */
        const bool is_evident = is_interval && row->value == 0 && row->running_ns < row->enabled_ns;
        const bool is_partial = row->status.code == STATUS_PARTIAL && !row->stands_in_for;
        if (is_partial && !is_evident && list_add_once(writer->arena, &reasons, reason))
            writer_printf(writer, PERF_PARTIAL_COMMENT "%s\n",
                          escape(writer->arena, reason, ESCAPE_CONTROLS));
    }
    return reasons.count > 0;
}

static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    struct perf_sheet sheet = perf_sheet(writer, report, interval);
    if (!interval && writer->style.names_summary)
        sheet.time = "summary";
    perf_write_start(writer, report);
    if (interval && !writer->stream->has_marked_partial)
        writer->stream->has_marked_partial =
            write_partial_comments(writer, &interval->counts, true);
    if (writer->style.metric_only)
        write_metrics(writer, &sheet);
    else
        EACH (line, sheet.lines)
            write_line(writer, &sheet, line);
}

static void write_csv(const struct writer *writer, const struct report *report)
{
    if (!writer->stream->intervals || writer->style.summary)
        write_interval(writer, report, NULL);
    write_partial_comments(writer, &report->counts, false);
}

const struct format perf_csv_format = {
    .name = "-x", .is_perf_format = true, .write = write_csv, .write_interval = write_interval};
