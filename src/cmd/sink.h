/* One of the places that a report goes to. A failure is told at once, and ends writing there. */
#pragma once

#include "format/format.h"
#include "print/output.h"

struct sink {
    const struct format *format; /* NULL when it is not wanted */
    struct output output;
    bool has_failed;
};

bool sink_open(struct sink *sink, struct arena *arena, const struct format *format,
               struct style style, struct destination destination, struct error *error);

/* Each tells whether it was written. arena is the one that the report was made in. */
bool sink_write_interval(struct sink *sink, const struct arena *arena, const struct report *report,
                         const struct interval *interval);
bool sink_write_report(struct sink *sink, const struct arena *arena, const struct report *report);
bool sink_write_comparison(struct sink *sink, const struct arena *arena,
                           const struct comparison *comparison);
