/* The rows of a merge's members that make one total, and which of them count the same thing. */
#pragma once

#include "result/merge.h"

/* One row of one member. */
struct sample {
    const struct member *member;
    const struct row *row;
    const struct metric *beside; /* or NULL */
    uint32_t copy;               /* from 0, for an event that was typed twice */
    bool is_covered;             /* by another member's count of the same CPUs or sockets */
};

/* The samples of one total. */
struct cell {
    struct sample *items;
    size_t count;
    struct sample first;           /* by position */
    const struct sample *earliest; /* likewise, of its event in any scope */
    bool is_event_in_all;          /* every member has that event, in some scope */
};

int samples_compare_places(const struct sample *a, const struct sample *b);
/* By member, and then as typed. */
int samples_by_position(const void *first, const void *second);
/* Marks the samples that another from their host covers. False if that may leave counts out. */
bool cell_cover(const struct cell *cell);
