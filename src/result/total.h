/* One row for an event that is split into many. */
#pragma once

#include "result/report.h"

/* Whether its scopes have a mean, and no sum. */
static inline bool total_is_mean(const struct row *row)
{
    return !row_adds_up(row) || row->is_averaged;
}

/* Whether one of the event's rows is already of the whole, as beside regions. */
static inline bool total_is_given(const row_list *event)
{
    return event->count == 1 || !event->items->scope.keys;
}

/* The sum or the mean of the rows that have a value. It is partial if some have none. */
struct row total_row(const row_list *event);
/* The same for the first event of rows with the subject's name and unit; false if there is none. */
bool total_find(const row_list *rows, const struct row *subject, struct row *found);
