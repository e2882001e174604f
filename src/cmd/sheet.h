/* One of the places that a report goes to. A failure is told at once, and ends all writing there.
 */
#pragma once

#include "format/format.h"
#include "print/output.h"

struct sheet {
    const struct format *format; /* NULL when it is not wanted */
    struct output output;
    bool has_failed;
};

bool sheet_open(struct sheet *sheet, struct arena *arena, const struct format *format,
                struct style style, struct destination destination, struct error *error);

/* Each tells whether it was written. arena is the one that the report was made in. */
bool sheet_write_interval(struct sheet *sheet, const struct arena *arena,
                          const struct report *report, const struct interval *interval);
bool sheet_write_report(struct sheet *sheet, const struct arena *arena,
                        const struct report *report);
bool sheet_write_comparison(struct sheet *sheet, const struct arena *arena,
                            const struct comparison *comparison);
