/* perf stat's table, for the scripts that read it. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/format.h"
#include "format/parts/parts.h"
#include "format/perf/lines.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/statistics.h"

enum { METRIC_WIDTH = 20, FITTED_METRIC_WIDTH = 13, TIME_WIDTH = 17, ROWS_BETWEEN_HEADINGS = 25 };

static const char *escaped(const struct writer *writer, const char *text)
{
    return escape(writer->arena, text ? text : "", ESCAPE_CONTROLS);
}

static int place_width(const struct perf_sheet *sheet)
{
    if (sheet->split == SCOPE_KEYS)
        return 0;
    if (sheet->split > SCOPE_CPU) /* a task */
        return 25;
    if (sheet->split == SCOPE_CPU || sheet->split < SCOPE_DIE)
        return 11;
    return sheet->split == SCOPE_DIE ? 17 : 20;
}

static void write_time_and_place(const struct writer *writer, const struct perf_sheet *sheet,
                                 const struct perf_line *line)
{
    const char *place = escaped(writer, perf_place(writer->arena, line));
    const char *dash = strrchr(place, '-');
    if (sheet->time)
        writer_printf(writer, "%16s ", sheet->time);
    if (sheet->counts_cpus)
        writer_printf(writer, "%-*s %4" PRIu32 " ", place_width(sheet) - 5, place, line->cpus);
    else if (dash && scope_has(&line->place, SCOPE_PID))
        writer_printf(writer, "%16.*s%-9s", (int)(dash - place), place, dash);
    else if (sheet->split != SCOPE_KEYS)
        writer_printf(writer, "%-*s ", place_width(sheet) - 1, place);
}

static const char *value_text(const struct writer *writer, const struct perf_line *line)
{
    if (line->placeholder)
        return line->placeholder;
    const enum grouping grouping = writer->style.grouping;
    return grouping == GROUPING_ON || (grouping == GROUPING_ON_TERMINAL && writer->terminal)
               ? number_grouped(writer->arena, line->value, line->decimals)
               : arena_printf(writer->arena, "%.*Lf", line->decimals, line->value);
}

static void write_line(const struct writer *writer, const struct perf_sheet *sheet,
                       const struct perf_line *line)
{
    const struct row *row = line->row;
    const unsigned running = row_running(row);
    const char *text = arena_printf(writer->arena, "%18s %-4s %-32s", "", "", "");
    if (!row->is_metric)
        text = arena_printf(writer->arena, "%18s %-4s %-*s%s%s", value_text(writer, line),
                            escaped(writer, line->unit), sheet->has_cgroups ? 25 : 32,
                            escaped(writer, line->event), sheet->has_cgroups ? " " : "",
                            escaped(writer, line->cgroup));
    else if (line->cgroup)
        text = arena_printf(writer->arena, "%49s %s", "", escaped(writer, line->cgroup));
    write_time_and_place(writer, sheet, line);
    writer_printf(writer, "%s", text);
    const char *unit = escaped(writer, line->metric_unit);
    if (line->is_percent)
        writer_printf(writer, " # %7.2f%% %-23s", line->metric, unit);
    else if (line->has_metric)
        writer_printf(writer, " # %8s %-23s", perf_metric_text(writer, line, 3), unit);
    else if (row->is_metric)
        writer_printf(writer, " # %s %s", line->placeholder, unit);
    int gap = line->metric_unit ? 0 : 35;
    if (sheet->has_noise && row->stats) {
        writer_printf(writer, "%*s  ( +-%6.2f%% )", gap, "", perf_noise(row->stats));
        gap = 0;
    }
    if (running < 10000)
        writer_printf(writer, "%*s  (%u.%02u%%)", gap, "", running / 100, running % 100);
    writer_printf(writer, "\n");
}

/* The columns of --metric-only that are written side by side. */
struct block {
    size_t first, end;
    int least_width;
    bool has_heading;
};

static int column_width(const struct writer *writer, const struct perf_metrics *metrics,
                        struct block block, size_t column)
{
    return MAX(block.least_width, text_width(escaped(writer, metrics->columns.items[column])));
}

static void write_block(const struct writer *writer, const struct perf_sheet *sheet,
                        const struct perf_metrics *metrics, struct block block)
{
    if (block.has_heading) {
        writer_printf(writer, "%s%*s", sheet->time ? "#           time " : "",
                      place_width(sheet) + sheet->counts_cpus, "");
        for (size_t i = block.first; i < block.end; i++) {
            writer_cell(writer, COLOR_PLAIN, block.least_width,
                        escaped(writer, metrics->columns.items[i]));
            writer_printf(writer, " ");
        }
        writer_printf(writer, "\n");
    }
    EACH (line, metrics->lines) {
        write_time_and_place(writer, sheet, line->first);
        for (size_t i = block.first; i < line->cells.count && i < block.end; i++) {
            const struct perf_line *cell = line->cells.items[i];
            writer_printf(writer, "%*s ", column_width(writer, metrics, block, i),
                          cell ? perf_metric_text(writer, cell, 3) : "<not counted>");
        }
        writer_printf(writer, "%s\n", escaped(writer, line->first->cgroup));
    }
}

static void write_lines(const struct writer *writer, const struct perf_sheet *sheet)
{
    if (!writer->style.metric_only) {
        EACH (line, sheet->lines)
            write_line(writer, sheet, line);
        return;
    }
    const struct perf_metrics metrics = perf_metrics(writer, sheet);
    write_block(writer, sheet, &metrics,
                (struct block){0, metrics.columns.count, METRIC_WIDTH,
                               metrics.needs_heading || !sheet->time});
}

/* The metrics that pass LINE_WIDTH go to a block below, and then every block has its heading. */
static void write_fitted_metrics(const struct writer *writer, const struct perf_sheet *sheet)
{
    const struct perf_metrics metrics = perf_metrics(writer, sheet);
    const size_t count = metrics.columns.count;
    int cgroup_width = 0;
    EACH (line, metrics.lines)
        cgroup_width = MAX(cgroup_width, text_width(escaped(writer, line->first->cgroup)));
    struct block block = {.least_width = FITTED_METRIC_WIDTH};
    do {
        int room = LINE_WIDTH - (sheet->time ? TIME_WIDTH : 0) - place_width(sheet) -
                   sheet->counts_cpus - cgroup_width;
        for (block.first = block.end; block.end < count; block.end++) {
            room -= column_width(writer, &metrics, block, block.end) + 1;
            if (room < 0 && block.end > block.first)
                break;
        }
        block.has_heading =
            metrics.needs_heading || !sheet->time || block.end - block.first < count;
        writer_printf(writer, "%s", block.first && !sheet->time ? "\n" : "");
        write_block(writer, sheet, &metrics, block);
    } while (block.end < count);
}

static void write_text(const struct writer *writer, const char *start, const char *text, bool wraps)
{
    writer_printf(writer, "%s", start);
    if (wraps)
        writer_wrap(writer, (int)strlen(start), LINE_WIDTH, text);
    else
        writer_printf(writer, "%s\n", escaped(writer, text));
}

static const char *target_text(struct arena *arena, const struct report *report)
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

static void write_seconds(const struct writer *writer, uint64_t nanoseconds, const char *what)
{
    writer_printf(writer, "%18s seconds %s\n", number_seconds(writer->arena, nanoseconds, 9), what);
}

static void write_repeats(const struct writer *writer, const struct report *report)
{
    const struct stats elapsed = run_stats_elapsed(writer->arena, report);
    const double mean = (double)elapsed.mean / NS_PER_SECOND;
    if (writer->style.lists_runs) {
        writer_printf(writer, "%10s# Table of individual measurements:\n", "");
        EACH (run, report->runs)
            writer_printf(writer, "%18.6f (%+.6f) %s\n", (double)run->elapsed_ns / NS_PER_SECOND,
                          (double)run->elapsed_ns / NS_PER_SECOND - mean,
                          repeats_bar(run->elapsed_ns, elapsed.max));
        writer_printf(writer, "\n%10s# Final result:\n", "");
    }
    writer_printf(writer, "%18.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n", mean,
                  mean * perf_noise(&elapsed) / 100, perf_noise(&elapsed));
}

static void write_report(const struct writer *writer, const struct report *report, bool is_fitted)
{
    perf_write_start(writer, report);
    if (!writer->stream->intervals || writer->style.summary) {
        const struct perf_sheet sheet = perf_sheet(writer, report, NULL);
        const struct run run = run_stats_mean(report);
        const char *runs =
            sheet.has_noise ? arena_printf(writer->arena, " (%zu runs)", report->repeats) : "";
        writer_printf(writer, "\n");
        write_text(writer, " ",
                   arena_printf(writer->arena, "Performance counter stats for %s%s:",
                                target_text(writer->arena, report), runs),
                   is_fitted);
        writer_printf(writer, "\n");
        if (is_fitted)
            write_fitted_metrics(writer, &sheet);
        else
            write_lines(writer, &sheet);
        writer_printf(writer, "\n");
        if (!report_is_timed(report))
            write_text(writer, "# ", summary_times(writer->arena, report), is_fitted);
        else if (sheet.has_noise)
            write_repeats(writer, report);
        else
            write_seconds(writer, run.elapsed_ns, "time elapsed");
        writer_printf(writer, "\n");
        if (report_has_cpu_times(report) && !report->cpus && !sheet.has_noise) {
            write_seconds(writer, run.user_ns, "user");
            write_seconds(writer, run.system_ns, "sys");
            writer_printf(writer, "\n\n");
        }
    }
    EACH (warning, report->warnings)
        write_text(writer, "# ", *warning, is_fitted);
}

static void write_table(const struct writer *writer, const struct report *report)
{
    write_report(writer, report, false);
}

static void write_fitted_table(const struct writer *writer, const struct report *report)
{
    write_report(writer, report, true);
}

static void write_fitted_interval(const struct writer *writer, const struct report *report,
                                  const struct interval *interval)
{
    const struct perf_sheet sheet = perf_sheet(writer, report, interval);
    perf_write_start(writer, report);
    write_fitted_metrics(writer, &sheet);
}

static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    const struct perf_sheet sheet = perf_sheet(writer, report, interval);
    perf_write_start(writer, report);
    if (!writer->style.metric_only && writer->stream->intervals % ROWS_BETWEEN_HEADINGS == 0) {
        const char *place = "";
        if (sheet.counts_cpus)
            place = arena_printf(writer->arena, "%-*s cpus ", place_width(&sheet) - 5,
                                 sheet.split_name);
        else if (sheet.split != SCOPE_KEYS)
            place = sheet.split == SCOPE_CPU ? "CPU" : "            comm-pid";
        writer_printf(writer, "#           time %-*s%18s unit events\n", place_width(&sheet), place,
                      "counts");
    }
    write_lines(writer, &sheet);
}

const struct format perf_table_format = {.name = "perf's table",
                                         .is_perf_format = true,
                                         .write = write_table,
                                         .write_interval = write_interval};

const struct format metric_table_format = {.name = "perf's table",
                                           .is_perf_format = true,
                                           .write = write_fitted_table,
                                           .write_interval = write_fitted_interval};
