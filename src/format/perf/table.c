/* perf stat's table, for the scripts that read it. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/format.h"
#include "format/parts/repeats.h"
#include "format/parts/summary.h"
#include "format/perf/lines.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/run_stats.h"

enum { METRIC_WIDTH = 20, ROWS_BETWEEN_HEADINGS = 25 };

static const char *shown(const struct page *page, const char *text)
{
    return escape(page->arena, text ? text : "", ESCAPE_CONTROLS);
}

static int place_width(const struct perf_sheet *sheet)
{
    return sheet->split == SCOPE_KEYS  ? 0
           : sheet->split > SCOPE_CPU  ? 25
           : sheet->split == SCOPE_CPU ? 11
           : sheet->split > SCOPE_DIE  ? 20
           : sheet->split == SCOPE_DIE ? 17
                                       : 11;
}

static void write_lead(const struct page *page, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const char *place = shown(page, perf_place(page->arena, line));
    const char *dash = strrchr(place, '-');
    if (sheet->time)
        page_printf(page, "%16s ", sheet->time);
    if (perf_counts_cpus(sheet))
        page_printf(page, "%-*s %4" PRIu32 " ", place_width(sheet) - 5, place, line->cpus);
    else if (dash && scope_has(&line->place, SCOPE_PID))
        page_printf(page, "%16.*s%-9s", (int)(dash - place), place, dash);
    else if (sheet->split != SCOPE_KEYS)
        page_printf(page, "%-*s ", place_width(sheet) - 1, place);
}

static const char *value_text(const struct page *page, const struct perf_line *line)
{
    if (line->placeholder)
        return line->placeholder;
    const enum grouping grouping = page->style.grouping;
    return grouping == GROUPING_ON || (grouping == GROUPING_ON_TERMINAL && page->terminal)
               ? number_grouped(page->arena, line->value, perf_decimals(line))
               : arena_printf(page->arena, "%.*Lf", perf_decimals(line), line->value);
}

static void write_line(const struct page *page, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const struct row *row = line->row;
    const unsigned running = row_running(row);
    const char *text = arena_printf(page->arena, "%18s %-4s %-32s", "", "", "");
    if (!row->is_metric)
        text = arena_printf(page->arena, "%18s %-4s %-*s%s%s", value_text(page, line),
                            shown(page, line->unit), sheet->has_cgroups ? 25 : 32,
                            shown(page, line->event), sheet->has_cgroups ? " " : "",
                            shown(page, line->cgroup));
    else if (line->cgroup)
        text = arena_printf(page->arena, "%49s %s", "", shown(page, line->cgroup));
    write_lead(page, sheet, line);
    page_printf(page, "%s", text);
    const char *unit = shown(page, line->metric_unit);
    if (line->has_metric && (starts_with(unit, "of all") || strstr(unit, "cycles idle")))
        page_printf(page, " # %7.2f%% %-23s", line->metric, unit);
    else if (line->has_metric)
        page_printf(page, " # %8.3f %-23s", line->metric, unit);
    else if (row->is_metric)
        page_printf(page, " # %s %s", line->placeholder, unit);
    int gap = line->metric_unit ? 0 : 35;
    if (sheet->has_noise && row->stats) {
        page_printf(page, "%*s  ( +-%6.2f%% )", gap, "", perf_noise(row->stats));
        gap = 0;
    }
    if (running < 10000)
        page_printf(page, "%*s  (%u.%02u%%)", gap, "", running / 100, running % 100);
    page_printf(page, "\n");
}

static void write_metrics(const struct page *page, const struct perf_sheet *sheet)
{
    const struct perf_metrics metrics = perf_metrics(page, sheet);
    if (metrics.needs_heading || !sheet->time) {
        page_printf(page, "%s%*s", sheet->time ? "#           time " : "",
                    place_width(sheet) + perf_counts_cpus(sheet), "");
        EACH (column, metrics.columns)
            page_printf(page, "%*s ", METRIC_WIDTH, shown(page, *column));
        page_printf(page, "\n");
    }
    EACH (line, metrics.lines) {
        write_lead(page, sheet, line->first);
        for (size_t i = 0; i < line->cells.count && i < metrics.columns.count; i++) {
            const struct perf_line *cell = line->cells.items[i];
            page_printf(page, "%*s ", MAX(METRIC_WIDTH, text_width(metrics.columns.items[i])),
                        cell ? arena_printf(page->arena, "%.3f", cell->metric) : "<not counted>");
        }
        page_printf(page, "%s\n", shown(page, line->first->cgroup));
    }
}

static void write_lines(const struct page *page, const struct perf_sheet *sheet)
{
    if (page->style.metric_only)
        write_metrics(page, sheet);
    else
        EACH (line, sheet->lines)
            write_line(page, sheet, line);
}

static const char *subject(struct arena *arena, const struct report *report)
{
    string_list ids = {0};
    bool has_threads = false;
    EACH (scope, report->attached) {
        const enum scope_key key = scope_has(scope, SCOPE_TID) ? SCOPE_TID : SCOPE_PID;
        has_threads |= key == SCOPE_TID;
        APPEND(arena, ids, number_exact(arena, scope->values[key].number));
    }
    if (ids.count)
        return arena_printf(arena, "%s id '%s'", has_threads ? "thread" : "process",
                            list_join(arena, ids, ","));
    if (report->cpus)
        return report->has_all_cpus ? "'system wide'"
                                    : arena_printf(arena, "'CPU(s) %s'", report->cpus);
    return arena_printf(arena, "'%s'", list_join(arena, report->command, " "));
}

static void write_seconds(const struct page *page, uint64_t nanoseconds, const char *what)
{
    page_printf(page, "%18s seconds %s\n", number_seconds(page->arena, nanoseconds, 9), what);
}

static void write_repeats(const struct page *page, const struct report *report)
{
    const struct stats elapsed = spread_of_elapsed(page->arena, report);
    const double mean = (double)elapsed.mean / NS_PER_SECOND;
    if (page->style.lists_runs) {
        page_printf(page, "%10s# Table of individual measurements:\n", "");
        EACH (run, report->runs)
            page_printf(page, "%18.6f (%+.6f) %s\n", (double)run->elapsed_ns / NS_PER_SECOND,
                        (double)run->elapsed_ns / NS_PER_SECOND - mean,
                        scatter_bar(run->elapsed_ns, elapsed.max));
        page_printf(page, "\n%10s# Final result:\n", "");
    }
    page_printf(page, "%18.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n", mean,
                mean * perf_noise(&elapsed) / 100, perf_noise(&elapsed));
}

static void write_table(const struct page *page, const struct report *report)
{
    perf_write_start(page, report);
    if (!page->stream->intervals || page->style.summary) {
        const struct perf_sheet sheet = perf_sheet(page, report, NULL);
        const struct run run = spread_mean_run(report);
        page_printf(page, "\n Performance counter stats for %s%s:\n\n",
                    shown(page, subject(page->arena, report)),
                    sheet.has_noise ? arena_printf(page->arena, " (%zu runs)", report->repeats)
                                    : "");
        write_lines(page, &sheet);
        page_printf(page, "\n");
        if (report->simulator.name)
            page_printf(page, "# %s\n", summary_times(page->arena, report));
        else if (sheet.has_noise)
            write_repeats(page, report);
        else
            write_seconds(page, run.elapsed_ns, "time elapsed");
        page_printf(page, "\n");
        if (report_has_cpu_times(report) && !report->cpus && !sheet.has_noise) {
            write_seconds(page, run.user_ns, "user");
            write_seconds(page, run.system_ns, "sys");
            page_printf(page, "\n\n");
        }
    }
    EACH (warning, report->warnings)
        page_printf(page, "# %s\n", shown(page, *warning));
}

static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    const struct perf_sheet sheet = perf_sheet(page, report, interval);
    perf_write_start(page, report);
    if (!page->style.metric_only && page->stream->intervals % ROWS_BETWEEN_HEADINGS == 0) {
        const char *place = sheet.split == SCOPE_KEYS  ? ""
                            : sheet.split == SCOPE_CPU ? "CPU"
                            : sheet.split > SCOPE_CPU
                                ? "            comm-pid"
                                : arena_printf(page->arena, "%-*s cpus ", place_width(&sheet) - 5,
                                               perf_split_name(&sheet));
        page_printf(page, "#           time %-*s%18s unit events\n", place_width(&sheet), place,
                    "counts");
    }
    write_lines(page, &sheet);
}

const struct format perf_table_format = {.name = "perf's table",
                                         .is_perfs = true,
                                         .write = write_table,
                                         .write_interval = write_interval};
