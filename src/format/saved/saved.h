/* Reading saved JSON reports and comparisons back into the types that they were written from. */
#pragma once

#include "base/json_reader.h"
#include "result/comparison.h"

/* A file of one document, or of several that --append has put one after another. */
struct saved_file {
    struct json_walker walker;
    size_t documents; /* read so far */
    bool is_cut;      /* the last of them broke off at the end of the file */
    bool skips_runs;  /* set by the caller: only the runs of a merged report need their rows */
    bool is_perf;     /* perf stat wrote it, and each of its runs is a document */
};

struct saved {
    report_list reports;             /* one report, or the reports of a comparison */
    limit_result_list limit_results; /* of a comparison that was made with --limit */
};

/* Takes each interval as it is read, when the report has only its heading. False ends the reading.
 */
struct interval_listener {
    bool (*take)(void *context, const struct report *heading, const struct interval *interval);
    void *context;
};

/* A file that cannot be opened fails at the first saved_read(), and must be closed too. */
void saved_open(struct saved_file *file, const char *path);
void saved_close(struct saved_file *file);
#define SCOPED_SAVED_FILE __attribute__((cleanup(saved_close))) struct saved_file
/* Whether saved_read() has another document, or an error, to give. On a pipe this waits. */
bool saved_has_more(struct saved_file *file);
/*
 * Reads the next document. Without a listener, intervals are only checked. A report that breaks off
 * after its first interval is read with is_incomplete set; any other truncated document is an
 * error.
 */
bool saved_read(struct saved_file *file, struct arena *arena,
                const struct interval_listener *listener, struct saved *saved, struct error *error);
