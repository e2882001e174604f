/* The checks. Each adds at least one line to its inquiry, and counts through ctrstat.h alone. */
#pragma once

#include "check/finding.h"
#include "check/request.h"
#include "print/output.h"

struct check {
    const char *name;
    const char *summary; /* for --help */
    void (*run)(struct check_result *result);
};

/* In the order that they run in. The last has no name. */
extern const struct check checks[];

/* By its name in any case, or NULL. */
const struct check *check_find(const char *name, struct error *error);
/* Runs the checks, prints them, and returns the exit status. EXIT_CHECK_ERROR sets error. */
int checks_run(struct arena *arena, const struct check_request *request, struct output *output,
               struct error *error);

void check_million(struct check_result *result);
void check_fldcw(struct check_result *result);
void check_rep(struct check_result *result);
void check_calibrated(struct check_result *result);
void check_overflow(struct check_result *result);
void check_inherit(struct check_result *result);
void check_domains(struct check_result *result);
void check_multiplex(struct check_result *result);
void check_branches(struct check_result *result);
void check_flops(struct check_result *result);
void check_faults(struct check_result *result);
void check_watchpoint(struct check_result *result);
void check_uncore(struct check_result *result);
