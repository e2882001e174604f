/* ctrstat's command line. */
#pragma once

#include "format/format.h"
#include "format/output.h"
#include "run/job.h"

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
    const struct format *format;
    struct destination destination;
    const char *save_path;
    bool verbose;
};

void ctrstat_options(struct arena *arena, int argc, char **argv, struct options *options);
