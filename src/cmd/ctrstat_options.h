/* ctrstat's command line. */
#pragma once

#include "cmd/options.h"
#include "format/format.h"
#include "job/job.h"
#include "print/output.h"

enum {
    EXIT_TIMED_OUT = 124,
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

struct options {
    struct arena *arena;
    struct request request;
    ARRAY(char *const *) commands; /* of --compare; the request has the first */
    const struct format *format;
    struct style style;
    struct destination destination;
    const char *save_path;
    bool verbose;
    bool is_perf; /* run as "perf stat" */
    bool quiet, no_csv_summary;
};

/* Its parts, a file each. Their input is the struct options. */
extern const struct argp what_options, where_options, when_options, repeat_options, report_options;
extern const struct argp refused_options;

void ctrstat_options(struct arena *arena, int argc, char **argv, struct options *options);
/* options_parse() for the visible options, with perf stat's abbreviations and the refusals. */
void ctrstat_parse_with_hidden(const struct argp *visible, int argc, char **argv,
                               struct options *options);
