/* Turns rows into the lines that perf stat prints, in its order, for its table, -x and -j. */
#pragma once

#include "print/writer.h"
#include "result/report.h"

struct perf_line {
    const struct row *row;
    struct scope place; /* the CPUs or the task in the line's first column */
    const char *event;
    const char *cgroup; /* or NULL */
    uint32_t cpus;
    const char *placeholder; /* such as "<not counted>"; NULL if there is a value */
    value_t value;
    int decimals; /* of the value, in -x and the table */
    const char *unit;

    const char *metric_unit; /* NULL if the line has no metric. A -M row has no count */
    double metric;
    bool has_metric;
    bool is_rate;    /* the metric is only the count per second of CPU time */
    bool is_percent; /* perf's table puts a % sign after the metric */

    size_t cgroup_order, event_order, order; /* the sort keys */
};

/* The lines of one interval or of the whole run, and what decides their columns. */
struct perf_sheet {
    ARRAY(struct perf_line) lines;
    enum scope_key split;   /* the innermost key of the places, or SCOPE_KEYS */
    const char *split_name; /* perf's word for that key */
    bool counts_cpus;       /* each place is followed by its number of CPUs */
    bool has_cgroups;
    bool has_noise;   /* there were repeats, so each line has a standard error */
    const char *time; /* when the interval ended, or NULL for the whole run */
};

/* interval is NULL for the whole run. */
struct perf_sheet perf_sheet(const struct writer *writer, const struct report *report,
                             const struct interval *interval);
/* Returns the first column of a line, such as CPU3, S0-D0-C1 or worker-1234. */
const char *perf_place(struct arena *arena, const struct perf_line *line);
/* perf's usual number of decimals, or as many more as keep two digits of a small value. */
int perf_decimals(value_t value, int usual);
/* The same for a line's metric. The ratio beside a count always has perf's usual number. */
const char *perf_metric_text(const struct writer *writer, const struct perf_line *line, int usual);
/* The standard error of a mean, as a percentage of it; 0 for no mean. */
double perf_noise(const struct stats *stats);
/* Writes perf's "# started on" comment, if it is wanted and no interval has been written yet. */
void perf_write_start(const struct writer *writer, const struct report *report);

/* For --metric-only: a line for each place, and a column for each metric. */
struct perf_metric_line {
    const struct perf_line *first;
    ARRAY(const struct perf_line *) cells; /* NULL for no value */
};

struct perf_metrics {
    string_list columns;
    bool needs_heading; /* this is the first interval, or it added a column */
    ARRAY(struct perf_metric_line) lines;
};

struct perf_metrics perf_metrics(const struct writer *writer, const struct perf_sheet *sheet);
