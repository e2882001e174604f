/* Reading the intervals of a saved report, which are handed on one by one and not kept. */
#pragma once

#include "format/saved/reader.h"
#include "format/saved/saved.h"

struct saved_intervals {
    size_t count;
    struct interval sum; /* its rows are those of the first interval, with the others added */
};

/*
 * Reads the array's next interval, and gives it to the listener unless that is NULL. Returns false
 * at the end of the array, or where the text breaks off.
 */
bool saved_intervals_next(struct reader *reader, struct saved_intervals *intervals,
                          const struct report *heading, const struct interval_listener *listener);
/* If the listener fails, so do the reader's fields. */
void saved_intervals_give(struct reader *reader, const struct interval_listener *listener,
                          const struct report *heading, const struct interval *interval);
/* Gives a report that was cut short the counts, the run and the warning that its intervals allow.
 */
void saved_intervals_stand_in(struct arena *arena, const struct saved_intervals *intervals,
                              struct report *report);
