/* The recorded counts of one run or interval, arranged by scope so that operands can be read. */
#pragma once

#include "replay/recording.h"

struct recorded_row {
    const struct row *row;
    size_t event; /* the index of its recorded event */
};

/* The rows that have one scope, apart from their boxes, sorted by event. */
struct place {
    const struct recorded_row *items;
    size_t count;
    const struct row *first; /* in the order of the file */
};

struct period {
    const struct recording *recording;
    uint64_t elapsed_ns; /* 0 if it is not known */
    bool is_from_perf;
    ARRAY(struct place) places; /* in the order of the file */
};

/* The rows must outlive the period. */
void period_arrange(struct arena *arena, const row_list *rows, struct period *period);

/* An evsel of a metric, and where the file has its count. */
struct operand {
    const struct evsel *evsel;
    addend_list addends;
};

typedef ARRAY(struct operand) operand_list;

/* Whether the place has a count of the operand. */
bool place_has(const struct place *place, const struct operand *operand);
/* Reads each operand's count in one place. counts has room for them all. */
void period_read(const struct period *period, const struct place *place,
                 const operand_list *operands, struct count_value *counts);
