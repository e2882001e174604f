/* The checks. Each adds at least one line to its inquiry, and counts through ctrstat.h alone. */
#pragma once

#include "check/finding.h"

struct check {
    const char *name;
    const char *summary; /* for --help */
    void (*run)(struct inquiry *inquiry);
};

/* In the order that they run in. The last has no name. */
extern const struct check checks[];

/* By its name in any case, or NULL. */
const struct check *check_find(const char *name, struct error *error);

void check_million(struct inquiry *inquiry);
void check_fldcw(struct inquiry *inquiry);
void check_rep(struct inquiry *inquiry);
void check_calibrated(struct inquiry *inquiry);
void check_overflow(struct inquiry *inquiry);
void check_inherit(struct inquiry *inquiry);
void check_domains(struct inquiry *inquiry);
void check_multiplex(struct inquiry *inquiry);
void check_branches(struct inquiry *inquiry);
void check_flops(struct inquiry *inquiry);
void check_faults(struct inquiry *inquiry);
void check_watchpoint(struct inquiry *inquiry);
void check_uncore(struct inquiry *inquiry);
