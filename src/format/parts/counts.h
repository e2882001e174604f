/* The main part of the table, a line for each count, and its wording, which other formats share. */
#pragma once

#include "print/writer.h"
#include "result/report.h"

/* Lines refer to notes by number; each new one is added to notes. */
void counts_write(const struct writer *writer, const row_list *rows, uint64_t elapsed_ns,
                  string_list *notes);

struct counts_widths {
    int columns[9];
    bool has_heading; /* the intervals' heading has been written */
};

/*
 * Begins each line with the interval's time, and the first interval with a heading. widths only
 * grow, so that intervals line up.
 */
void counts_write_interval(const struct writer *writer, const struct interval *interval,
                           struct counts_widths *widths, string_list *notes);
/* A scope as the table spells it: "S0 D1". */
const char *counts_scope(struct arena *arena, const struct scope *scope);

/* Formats a value of the row's event, such as its mean, in the unit that counts_unit() gives. */
const char *counts_figure(struct arena *arena, const struct row *row, value_t value);
const char *counts_unit(const struct row *row);
/* Formats a shadow metric's value, with a leading ~ if its counts are not exact. */
const char *counts_ratio(struct arena *arena, const struct shadow_metric *ratio);
/* Says how far a value can be trusted, such as "scaled, ran 50%"; "" if it is exact or missing. */
const char *counts_status(struct arena *arena, const struct row *row);
/* Marks a metric that is over its threshold, such as "over 20%"; "" for any other row. */
const char *counts_threshold(struct arena *arena, const struct row *row);
/* The scope, the event and the unit of a row: "CPU0 task-clock (msec)". */
const char *counts_name(struct arena *arena, const struct row *row);

/* The cells of a row's line, not yet escaped. status is "" for an exact count or a missing one. */
struct counts_words {
    const char *event, *value, *unit, *margin, *ratio, *ratio_unit, *status;
};

struct counts_words counts_words(struct arena *arena, const struct row *row, uint64_t elapsed_ns,
                                 string_list *notes);
