/* Gathers the counts of perf stat's lines into rows, for each period and for the whole run. */
#pragma once

#include "format/saved/perf_line.h"
#include "result/report.h"

/* A period is an interval of -I, or else the lines that have no time. */
struct perf_rows {
    struct arena *arena;
    struct perf_series **buckets;       /* a hash table by event and scope */
    ARRAY(struct perf_series *) series; /* one for each row */
    bool is_sorted;
    bool has_threads;
    bool has_noise;
    bool lacks_lines;           /* some interval had no line for a row */
    const char *partial_reason; /* why any total or later line may be a lower bound, or NULL */
    size_t period;              /* counts up from 1 */
};

struct perf_rows perf_rows_new(struct arena *arena);
/* Whether the line only fills a place: perf has the elapsed time on the first of its CPUs alone. */
bool perf_count_is_filler(const struct perf_count *count);
/* Adds a count to the current period. Returns true if no earlier period had its row. */
bool perf_rows_add(struct perf_rows *rows, struct arena *scratch, const struct perf_count *count);
/* Ends an interval. Returns all the rows that are known, grouped by event and sorted by scope. */
row_list perf_rows_end_interval(struct perf_rows *rows, struct arena *arena);
/* Returns the counts of the current period or, if it has none, the sums of the intervals. */
row_list perf_rows_total(struct perf_rows *rows);
/* Forgets all counts and keeps the rows, so that the file can be read again. */
void perf_rows_rewind(struct perf_rows *rows);
/* Returns how long counting was on, if the rows show that; otherwise 0. */
uint64_t perf_rows_elapsed(const row_list *rows);
