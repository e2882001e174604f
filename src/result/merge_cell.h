/* The rows of a merge's members that make one total, and which of them count the same thing. */
#pragma once

#include "result/merge.h"

/* One row of one member. */
struct rank_row {
    const struct rank_report *member;
    const struct row *row;
    uint32_t copy;   /* from 0, for an event that was typed twice */
    bool is_covered; /* by another member's count of the same CPUs or sockets */
};

/* The samples of one total. */
struct rank_rows {
    struct rank_row *items;
    size_t count;
    struct rank_row first;           /* by position */
    const struct rank_row *earliest; /* likewise, of its event in any scope */
    bool is_event_in_all;            /* every member has that event, in some scope */
};

int rank_rows_compare_places(const struct rank_row *a, const struct rank_row *b);
/* By member, and then as typed. */
int rank_rows_by_position(const void *first, const void *second);
/* Marks the samples that another from their host covers. False if that may leave counts out. */
bool rank_rows_mark_covered(const struct rank_rows *cell);
