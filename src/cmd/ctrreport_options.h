/* ctrreport's command line. */
#pragma once

#include "format/format.h"
#include "print/output.h"
#include "result/gate.h"

enum { EXIT_ERROR = OUTCOME_UNJUDGED };

enum action { ACTION_SHOW, ACTION_DIFF, ACTION_MERGE };

struct report_request {
    struct arena *arena;
    enum action action;
    string_list paths;
    limit_list limits;
    const struct format *format;
    struct style style;
    struct destination destination;
};

void ctrreport_options(struct arena *arena, int argc, char **argv, struct report_request *request);
