/* ctrreport's command line. */
#pragma once

#include "cmd/ctrreport_metrics.h"
#include "cmd/sink.h"
#include "result/comparison.h"

enum action { ACTION_SHOW, ACTION_DIFF, ACTION_MERGE, ACTION_TREND };

struct report_request {
    struct arena *arena;
    enum action action;
    string_list paths;
    limit_list limits;
    bool assumes_alike;
    struct metric_options metrics;
    const struct format *format;
    struct style style;
    struct destination destination;
};

/* Exits on a mistake, and after --help. */
void ctrreport_parse_options(int argc, char **argv, struct report_request *request);
