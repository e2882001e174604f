/* How evenly an event's count is spread over uncore boxes. */
#pragma once

#include "result/report.h"

/* Rows of one event, taken together. Zeroed, it holds none. */
struct balance {
    size_t boxes;
    size_t unused; /* of those: boxes that are not in use, and so are no part of a mean */
    amount sum, most;
    struct verdict verdict;
};

/*
 * The kernel lists some boxes that are not in use, such as those of empty memory channels, and they
 * count nothing. A slice of the last-level cache is never one of them.
 */
bool box_may_be_unused(const char *name);

void balance_add(struct balance *balance, const struct row *row);
/* Over the boxes in use. */
amount balance_mean(const struct balance *balance);
/* How far the busiest box is above the mean, in percent. It has a value if *verdict says so. */
amount balance_imbalance(const struct balance *balance, struct verdict *verdict);

/* One event's rows. A place is a row's scope without its box: a socket, or a die of one. */
struct box_rows {
    row_list rows;
    ARRAY(struct scope) places;
    bool *is_unused; /* for each row: its box counted nothing of any event. NULL without memory */
};

/* Whether each of them is of one box. */
bool balance_has_boxes(const row_list *rows);
struct scope balance_place(const struct row *row);
/* The rows from *next on that belong to one event; moves *next past them. */
struct box_rows balance_next(struct arena *arena, const row_list *rows, size_t *next);
/* Those at one place, or all of them for NULL. */
struct balance balance_at(const struct box_rows *event, const struct scope *place);

/* Adds each event's imbalance as metrics: at each place, and over the whole machine. */
void balance_add_metrics(struct arena *arena, struct report *report);
bool balance_is_metric(const struct row *row);
