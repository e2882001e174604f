/* The formats that a report can be written in. */
#pragma once

#include "print/writer.h"
#include "result/comparison.h"

/* Of the JSON documents. */
enum { REPORT_VERSION = 1, COMPARISON_VERSION = 1 };

struct format {
    const char *name;
    bool is_perfs;      /* one of perf stat's, with its options and its limits */
    bool names_machine; /* it shows report->machine */
    bool is_snapshot;   /* each writing is the whole state so far, and replaces the one before */
    bool is_one_piece;  /* a file of it is of no use until its end, and can't be added to */
    /* The whole report or, after intervals, the rest of it. */
    void (*write)(const struct writer *writer, const struct report *report);
    /* As each ends. Only the report's heading is known by then. */
    void (*write_interval)(const struct writer *writer, const struct report *report,
                           const struct interval *interval);
    /* NULL where it has no such form. */
    void (*write_comparison)(const struct writer *writer, const struct comparison *comparison);
};

extern const struct format table_format, json_format, csv_format, gnuplot_format, markdown_format,
    html_format, prometheus_format;
/* These are chosen by perf stat's flags, and not by name. */
extern const struct format perf_table_format, perf_csv_format, perf_json_format, quiet_format;

/* Those that have a name for --format, and then NULL. */
const struct format *format_at(size_t index);
const struct format *format_named(const char *name, struct error *error);
void format_interval(const struct format *format, const struct writer *writer,
                     const struct report *report, const struct interval *interval);
