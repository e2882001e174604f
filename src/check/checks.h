/* What ctrcheck can be asked to do, and its checks, which count through ctrstat.h alone. */
#pragma once

#include "check/finding.h"
#include "print/output.h"

enum { EXIT_CHECK_FAILED = 1, EXIT_CHECK_ERROR = 2, EXIT_ALL_SKIPPED = 77 };

enum check_mode { MODE_CHECKS, MODE_OVERHEAD, MODE_DOCTOR };

struct check {
    const char *name;
    const char *summary;                      /* for --help */
    void (*run)(struct check_result *result); /* adds at least one finding */
};

struct check_request {
    enum check_mode mode;
    bool json;
    ARRAY(const struct check *) checks;
    bool is_long;
    string_list event_lists; /* this and the rest are for ctrcheck overhead */
    unsigned trials;
    double cutoff;
};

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
