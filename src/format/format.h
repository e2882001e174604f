/* The formats that a report can be written in. */
#pragma once

#include "print/output.h"
#include "result/comparison.h"

/* The versions of the JSON documents. */
enum { REPORT_VERSION = 1, COMPARISON_VERSION = 1, TREND_VERSION = 1 };

/* In -x, this comment gives the reason why a count is a lower bound. */
#define PERF_PARTIAL_COMMENT "# partial: "

struct trend;

struct format {
    const char *name;
    bool is_perf_format; /* it is one of perf stat's, with perf's options and limits */
    bool shows_machine;  /* it shows report->machine */
    bool is_snapshot;    /* each write is the whole state so far, and replaces the last */
    bool is_whole_file;  /* its file is useless until complete, and cannot be appended to */
    /* Writes the whole report or, after intervals, the rest of it. */
    void (*write)(const struct writer *writer, const struct report *report);
    /* Writes an interval as it ends, when the report has no counts or runs yet. May be NULL. */
    void (*write_interval)(const struct writer *writer, const struct report *report,
                           const struct interval *interval);
    /* NULL if the format cannot show a comparison. */
    void (*write_comparison)(const struct writer *writer, const struct comparison *comparison);
    /* NULL if the format cannot show a trend. */
    void (*write_trend)(const struct writer *writer, const struct trend *trend);
};

extern const struct format table_format, json_format, csv_format, gnuplot_format, markdown_format,
    html_format, prometheus_format;
/* These are chosen by perf stat's flags, and not by name. */
extern const struct format perf_table_format, perf_csv_format, perf_json_format, quiet_format;

/* Enumerates the formats that --format accepts, and returns NULL after the last. */
const struct format *format_at(size_t index);
const struct format *format_named(const char *name, struct error *error);
void format_interval(const struct format *format, const struct writer *writer,
                     const struct report *report, const struct interval *interval);
/*
 * Writes the report, and flushes the output at each megabyte, so that a large one is never all in
 * memory. The caller sends the rest.
 */
bool format_report(const struct format *format, struct output *output, const struct report *report,
                   struct error *error);

/* perf's table with --metric-only, fitted to LINE_WIDTH for people. */
extern const struct format metric_table_format;

/* Whether the text starts as the CSV of a report, a comparison or a trend does. */
bool csv_starts_with_header(const char *text);
