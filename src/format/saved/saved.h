/* Reading a saved JSON report or comparison back into the types that it was written from. */
#pragma once

#include "base/json_reader.h"
#include "result/comparison.h"

struct saved {
    report_list reports;             /* one report, or the reports of a comparison */
    limit_result_list limit_results; /* of a comparison that was made with --limit */

    /* A report may have too many intervals for memory, so saved_interval() reads them again. */
    struct json_walker walker;
    off_t intervals_offset; /* in the walker's stream */
    FILE *spool;            /* a copy of the intervals of a pipe, which cannot be read twice */
    size_t interval_count;
    size_t rows_per_interval;
};

/* Checks the whole file, including its intervals. Call saved_close() even after a failure. */
bool saved_read(struct saved *saved, struct arena *arena, const char *path, struct error *error);
/* Intervals must be requested in order, from index 0. */
bool saved_interval(struct saved *saved, size_t index, struct arena *arena,
                    struct interval *interval, struct error *error);
void saved_close(struct saved *saved);
