/* One of the places that a report goes to. A failure is told at once, and ends writing there. */
#pragma once

#include "format/format.h"
#include "print/output.h"

struct outlet {
    const struct format *format; /* NULL when it is not wanted */
    struct output output;
    bool has_failed;
};

bool outlet_open(struct outlet *outlet, struct arena *arena, const struct format *format,
                 struct style style, struct destination destination, struct error *error);

/* Each tells whether it was written. arena is the one that the report was made in. */
bool outlet_write_interval(struct outlet *outlet, const struct arena *arena,
                           const struct report *report, const struct interval *interval);
bool outlet_write_report(struct outlet *outlet, const struct arena *arena,
                         const struct report *report);
bool outlet_write_comparison(struct outlet *outlet, const struct arena *arena,
                             const struct comparison *comparison);
