/* Adding up a tree of processes from Callgrind's profiles, and telling when some are missing. */
#pragma once

#include "run/valgrind/valgrind.h"

/* The counts of some processes. */
struct sim_total {
    const char *program; /* NULL for the whole tree */
    uint32_t processes;
    struct sim_counts counts;
    bool has_counts;
    const char *loss; /* why some are missing, or NULL */
};

struct sim_totals {
    const char *version; /* Valgrind's; NULL if it never got so far */
    struct sim_total total;
    ARRAY(struct sim_total) programs; /* in order of birth */
    sim_function_list functions;      /* in no order; empty unless they were asked for */
    string_list warnings;
};

bool sim_totals_gather(struct arena *arena, const struct tmpdir *tmpdir, bool has_survivor,
                       struct sim_totals *outcome, struct error *error);
/* Fills a reading for each enum sim_count. */
void sim_total_read(struct arena *arena, const struct sim_total *share, struct reading *readings);
