/* Makes the rows of regions, and of their threads, from the records that a command left. */
#pragma once

#include "run/regions/regions.h"

struct region_source {
    const struct plan *plan;
    const struct aggregation *aggregation;
    const region_pass_list *passes;
    const struct count_status *absences; /* for each slot: its status where a region has no count */
    bool by_thread;
};

/*
 * Splits the report's counts. The records are those of all passes, with their paths assigned, and
 * this reorders them.
 */
void region_rows_split(struct arena *arena, const struct region_source *source,
                       const record_list *records, struct report *report);
