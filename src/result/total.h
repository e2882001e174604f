/* Makes one total row for an event that is split by CPU, task or another scope. */
#pragma once

#include "result/report.h"

/* Whether the event's total is the mean of its scopes, and not their sum. */
static inline bool total_is_mean(const struct row *row)
{
    return !row_adds_up(row) || row->is_averaged;
}

/* Whether the event's first row is already its total, as it is beside regions. */
static inline bool total_is_given(const row_list *event)
{
    return event->count == 1 || !event->items->scope.keys;
}

/* The sum or the mean of the rows that have a value. It is partial if some have none. */
struct row total_row(const row_list *event);
/* Totals the first event in rows with the subject's name and unit. False if there is none. */
bool total_find(const row_list *rows, const struct row *subject, struct row *found);
