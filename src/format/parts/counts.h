/* The aligned lines of counts at the heart of the table. */
#pragma once

#include "print/writer.h"
#include "result/report.h"

/* Lines refer to notes by number; each new one is added to notes. */
void counts_write(const struct writer *writer, const row_list *rows, uint64_t elapsed_ns,
                  string_list *notes);
/* The same behind the interval's time. Columns never get narrower than they were before. */
struct counts_widths {
    int columns[9];
};

void counts_write_interval(const struct writer *writer, const struct interval *interval,
                           struct counts_widths *widths, string_list *notes);
/* A scope as the table spells it: "S0 D1". */
const char *counts_scope(struct arena *arena, const struct scope *scope);

/* A figure of the row's event, such as its mean, as people read it; and the unit that it is then
 * in. */
const char *counts_figure(struct arena *arena, const struct row *row, value_t value);
const char *counts_unit(const struct row *row);
/* A ratio's figure, with ~ before one that is not of exact counts. */
const char *counts_ratio(struct arena *arena, const struct shadow_metric *ratio);
/* The event, behind its scope if it has one, and with its unit. */
const char *counts_name(struct arena *arena, const struct row *row);

/* What a row's line says, not yet escaped. status is "" if it was counted or has no value. */
struct counts_words {
    const char *event, *value, *unit, *margin, *ratio, *ratio_unit, *status;
};

struct counts_words counts_words(struct arena *arena, const struct row *row, uint64_t elapsed_ns,
                                 string_list *notes);
