/* Makes a report's rows from two snapshots of the counters. */
#pragma once

#include "expr/formula.h"
#include "result/report.h"
#include "result/slot_sum.h"

/* How to work out the shadow metric of a row. */
struct shadow_spec {
    const char *name, *unit;
    formula formula; /* over enum shadow_operand; empty if the row has no shadow metric */
    size_t partner;  /* the index of the row that SHADOW_PARTNER stands for */
};

/* How to make one row. */
struct row_spec {
    struct row row;        /* all but the numbers */
    struct slot_sum *sums; /* one, or one for each operand of the formula; NULL for no value */
    size_t sum_count;
    int pass;               /* the last pass that the row needs */
    const formula *formula; /* or NULL */
    /* Or NULL. The operands that only the threshold needs follow the sum_count others in sums. */
    const formula *threshold;
    struct shadow_spec shadow;
};

/* How to make all the rows of a report. */
struct aggregation {
    ARRAY(struct row_spec) row_specs;
};

/* before may be NULL, for counters that started at zero. rows has room for every row spec. */
void aggregate_rows(const struct aggregation *aggregation, const struct reading *before,
                    const struct reading *after, struct row *rows);
/* Works out the shadow metrics of rows that aggregate_rows() has made. */
void aggregate_shadows(const struct aggregation *aggregation, uint64_t elapsed_ns,
                       struct row *rows);

/* Allocates a row for each row spec. The list is empty if memory ran out. */
row_list aggregate_new_rows(struct arena *arena, const struct aggregation *aggregation);

/* Makes the rows and shadow metrics of a period in which counting was on for elapsed_ns. */
void aggregate_period(const struct aggregation *aggregation, const struct reading *before,
                      const struct reading *after, uint64_t elapsed_ns, const row_list *rows);

/* Marks rows as not counted, for a period in which counting was never on. */
void aggregate_mark_off(const row_list *rows);
