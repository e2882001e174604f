/* Making the board for one run with --regions, and posting there what each thread is to count. */
#pragma once

#include "counter/counters.h"
#include "job/region_shm.h"
#include "result/aggregate.h"

/* Where a row's figures for each call are. */
struct source {
    size_t column; /* or NOWHERE */
    double scale;
};

/* Zeroed, it is closed. What the target can write is never read back for the layout. */
struct posting {
    struct board *board;
    int fd;
    uint64_t checksum;
    size_t counter_count, columns;
    size_t slots[BOARD_COUNTERS]; /* the plan's, for each counter */
    struct source *sources;       /* for each recipe */
};

/* Before the target is forked: it inherits a descriptor, and BOARD_VARIABLE. */
bool posting_open(struct posting *posting, struct error *error);
/* Posts those of a pass's counters that follow the target and have opened. */
bool posting_fill(struct posting *posting, struct arena *arena, const struct counters *counters,
                  const struct tally *tally, struct error *error);
void posting_close(struct posting *posting);
