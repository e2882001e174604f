/* Reading what perf stat -x or -j wrote as a report. */
#pragma once

#include "format/saved/saved.h"

/* Whether the next document is no report of ctrstat's, so that it may be perf's. */
bool perf_file_is_next(struct saved_file *file);
/* Reads one run of perf stat, as saved_read() reads one report. */
bool perf_file_read(struct saved_file *file, struct arena *arena,
                    const struct interval_listener *listener, struct report *report,
                    struct error *error);
