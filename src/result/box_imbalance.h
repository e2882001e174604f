/* How evenly an event's count is spread over uncore boxes. */
#pragma once

#include "result/report.h"

/* The sum and maximum of one event over some boxes. Zeroed, it holds none. */
struct box_stats {
    size_t boxes;
    size_t unused; /* how many of the boxes are not in use, and so are left out of a mean */
    value_t sum, most;
    struct count_status status;
};

/*
 * The kernel lists some boxes that are not in use, such as those of empty memory channels, and they
 * count nothing. A slice of the last-level cache is never one of them.
 */
bool box_may_be_unused(const char *name);

void box_stats_add(struct box_stats *stats, const struct row *row);
/* How far the busiest box is above the mean, in percent. *status says whether that has a value. */
value_t box_stats_imbalance(const struct box_stats *stats, struct count_status *status);

/* One event's rows. A place is a row's scope without its box: a socket, or a die of one. */
struct box_rows {
    row_list rows;
    ARRAY(struct scope) places;
    bool *is_unused; /* for each row: its box counted nothing of any event. NULL without memory */
};

/* Whether every row has a box in its scope. */
bool rows_are_of_boxes(const row_list *rows);
struct scope box_row_place(const struct row *row);
/* The rows from *next on that belong to one event; moves *next past them. */
struct box_rows box_rows_next(struct arena *arena, const row_list *rows, size_t *next);
/* Adds up the event's boxes at one place, or at all places if place is NULL. */
struct box_stats box_stats_at(const struct box_rows *event, const struct scope *place);

/* Adds each event's imbalance as metrics: at each place, and over the whole machine. */
void box_imbalance_add_metrics(struct arena *arena, struct report *report);
bool box_imbalance_is_metric(const struct row *row);
