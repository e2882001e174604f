/*
 * Splits a report's rows into those of its parts, such as tasks, regions or programs. A part is a
 * scope and a snapshot, and its rows are made in the same way as those of the whole.
 */
#pragma once

#include "result/aggregate.h"

struct split {
    const struct aggregation *aggregation;
    struct report *report;
    size_t part_count;
    struct row *rows;  /* for each row of the whole: that row, and then one for each part */
    struct row *made;  /* room for the rows of one part */
    bool *stays_whole; /* for each row of the whole: the caller sets it if no part has the event */
};

struct part {
    struct scope scope;
    struct ancestry ancestry;
    const struct reading *snapshot;
    uint64_t elapsed_ns; /* for its shadow metrics; 0 if the part has no elapsed time */
};

/* The report's counts are those of the whole, made by aggregation. False without memory. */
bool split_init(struct split *split, struct arena *arena, const struct aggregation *aggregation,
                struct report *report, size_t part_count);

/* Makes the rows of the part with that index. */
void split_set_part(const struct split *split, size_t index, const struct part *part);

/* One part's share of a row of the whole. The caller may amend it, or zero it to leave it out. */
struct row *split_row(const struct split *split, size_t row, size_t part);

enum whole_placement {
    WHOLE_IN_TOTALS,    /* the parts add up to the whole, whose rows become the report's totals */
    WHOLE_BEFORE_PARTS, /* the parts may overlap, and each row of the whole leads its parts' rows */
};

/* Replaces the report's counts. */
void split_finish(const struct split *split, enum whole_placement placement);
