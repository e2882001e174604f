/* This process's side of the board that ctrstat --regions shares with it. */
#pragma once

#include "job/region_shm.h"
#include "result/aggregate.h"

/* It does not change once it has been found. */
struct notice {
    struct board *board;
    struct board_orders *orders; /* a private copy */
    size_t columns;              /* of a record: the counters', and then the formulas' */
    struct tally formulas;       /* whose slots are the counters */
    struct arena arena;
};

/* From the value of BOARD_VARIABLE. Gives NULL, or why ctrstat is out of reach. */
const char *notice_find(struct notice *notice, const char *address);
/* A new record with all its pages present, or NULL when the board is full. */
struct board_record *notice_add_record(const struct notice *notice, const char *name);
/* Has ctrstat tell the user of a call that was refused. */
void notice_trouble(const struct notice *notice, enum trouble trouble, const char *name);
