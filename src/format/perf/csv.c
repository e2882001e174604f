/* -x: perf stat's columns, with no header and no quoting. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "format/format.h"
#include "format/perf/lines.h"
#include "print/escape.h"

/* Most readers only split, and would not heed quotes. So what could mislead them becomes \xNN. */
static void write_name(const struct page *page, const char *text, const char *end)
{
    const char *separator = page->style.separator;
    const char stops[] = {'"', *separator, '\0'};
    for (text = escape(page->arena, text, ESCAPE_CONTROLS); text[strcspn(text, stops)];) {
        const int length = (int)strcspn(text, stops);
        const char *at = text + length;
        if (*at == '"' || strncmp(at, separator, strnlen(at, strlen(separator))) == 0)
            page_printf(page, "%.*s\\x%02x", length, text, (unsigned char)*at);
        else
            page_printf(page, "%.*s", length + 1, text);
        text = at + 1;
    }
    page_printf(page, "%s%s", text, end);
}

static const char *time_of(const struct page *page, const struct perf_sheet *sheet)
{
    return sheet->time ? sheet->time : page->style.names_summary ? "summary" : NULL;
}

static void write_lead(const struct page *page, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const char *separator = page->style.separator;
    if (time_of(page, sheet))
        page_printf(page, "%16s%s", time_of(page, sheet), separator);
    if (sheet->split != SCOPE_KEYS)
        write_name(page, perf_place(page->arena, line), separator);
    if (perf_counts_cpus(sheet))
        page_printf(page, "%" PRIu32 "%s", line->cpus, separator);
}

static void write_line(const struct page *page, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const char *separator = page->style.separator;
    const struct row *row = line->row;
    write_lead(page, sheet, line);
    if (row->is_metric || line->placeholder)
        page_printf(page, "%s%s", row->is_metric ? "" : line->placeholder, separator);
    else if (perf_decimals(line) || !(line->value > INT64_MIN && line->value < INT64_MAX))
        page_printf(page, "%.2f%s", (double)line->value, separator);
    else
        page_printf(page, "%lld%s", (long long)(line->value + (line->value < 0 ? -0.5L : 0.5L)),
                    separator);
    write_name(page, row->is_metric ? "" : line->unit, separator);
    write_name(page, row->is_metric ? "" : line->event, separator);
    if (sheet->has_cgroups)
        write_name(page, line->cgroup ? line->cgroup : "", separator);
    if (sheet->has_noise)
        page_printf(page, "%.2f%%%s", perf_noise(row->stats), separator);
    const unsigned running = row_running(row);
    if (row->is_metric)
        page_printf(page, "%s%s", separator, separator);
    else
        page_printf(page, "%" PRIu64 "%s%u.%02u%s", line->placeholder ? 0 : row->running_ns,
                    separator, running / 100, running % 100, separator);
    if (line->has_metric)
        page_printf(page, "%.3f", line->metric);
    page_printf(page, "%s", separator);
    write_name(page, line->metric_unit ? line->metric_unit : "", "\n");
}

static void write_metrics(const struct page *page, const struct perf_sheet *sheet)
{
    const char *separator = page->style.separator;
    const struct perf_metrics metrics = perf_metrics(page, sheet);
    if (metrics.needs_heading) {
        if (time_of(page, sheet))
            page_printf(page, " time%s", separator);
        if (sheet->split != SCOPE_KEYS)
            page_printf(page, "%s%s", perf_split_name(sheet), separator);
        if (perf_counts_cpus(sheet))
            page_printf(page, "cpus%s", separator);
        if (sheet->has_cgroups)
            page_printf(page, "cgroup%s", separator);
        EACH (column, metrics.columns)
            write_name(page, *column, separator);
        page_printf(page, "\n");
    }
    EACH (line, metrics.lines) {
        write_lead(page, sheet, line->first);
        if (sheet->has_cgroups)
            write_name(page, line->first->cgroup ? line->first->cgroup : "", separator);
        EACH (cell, line->cells)
            page_printf(page, "%s%s",
                        *cell ? arena_printf(page->arena, "%.3f", (*cell)->metric) : "", separator);
        page_printf(page, "\n");
    }
}

static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    const struct perf_sheet sheet = perf_sheet(page, report, interval);
    perf_write_start(page, report);
    if (page->style.metric_only)
        write_metrics(page, &sheet);
    else
        EACH (line, sheet.lines)
            write_line(page, &sheet, line);
}

static void write_csv(const struct page *page, const struct report *report)
{
    if (!page->stream->intervals || page->style.summary)
        write_interval(page, report, NULL);
    /* No column can say that a count is a lower bound. */
    string_list said = {0};
    EACH (row, report->counts) {
        const char *reason = row->verdict.reason;
        if (row->verdict.status != STATUS_PARTIAL || row->stands_in_for || list_has(&said, reason))
            continue;
        APPEND(page->arena, said, reason);
        page_printf(page, "# partial: %s\n", escape(page->arena, reason, ESCAPE_CONTROLS));
    }
}

const struct format perf_csv_format = {
    .name = "-x", .is_perfs = true, .write = write_csv, .write_interval = write_interval};
