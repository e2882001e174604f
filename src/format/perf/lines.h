/* Rows as the lines that perf stat has for them, in its order. Its three formats share this. */
#pragma once

#include "print/writer.h"
#include "result/report.h"

struct perf_line {
    const struct row *row;
    struct scope place; /* the CPUs or the task in the line's first column */
    const char *event;
    const char *cgroup; /* or NULL */
    uint32_t cpus;
    const char *placeholder; /* in place of a value that was not measured, or NULL */
    value_t value;
    const char *unit;

    const char *metric_unit; /* NULL for none. A metric's own row has no count */
    double metric;
    bool has_metric, is_rate;

    size_t cgroup_rank, event_rank, rank;
};

struct perf_sheet {
    ARRAY(struct perf_line) lines;
    enum scope_key split; /* the innermost key of the places, or SCOPE_KEYS */
    bool has_cgroups;
    bool has_noise;   /* it is of repeats */
    const char *time; /* of an interval's end, or NULL */
};

/* Of one interval or, given none, of the whole run. */
struct perf_sheet perf_sheet(const struct writer *writer, const struct report *report,
                             const struct interval *interval);
/* Such as CPU3, S0-D0-C1 or worker-1234. */
const char *perf_place(struct arena *arena, const struct perf_line *line);
/* perf's word for what the lines are split by. */
const char *perf_split_name(const struct perf_sheet *sheet);
/* Whether the place is followed by its number of CPUs. */
bool perf_counts_cpus(const struct perf_sheet *sheet);
/* The standard error of a mean, as a percentage of it; 0 for no mean. */
double perf_noise(const struct stats *stats);
/* How many decimals -x and the table give the value. */
int perf_decimals(const struct perf_line *line);
/* What perf begins a file with, if nothing has been written yet. */
void perf_write_start(const struct writer *writer, const struct report *report);

/* For --metric-only: a line for each place, and a column for each metric. */
struct perf_metric_line {
    const struct perf_line *first;
    ARRAY(const struct perf_line *) cells; /* NULL for no value */
};

struct perf_metrics {
    string_list columns;
    bool needs_heading; /* the columns are not those of the interval before */
    ARRAY(struct perf_metric_line) lines;
};

struct perf_metrics perf_metrics(const struct writer *writer, const struct perf_sheet *sheet);
