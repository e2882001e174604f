/* ctrreport's options for working out metrics. Their input is a struct metric_options. */
#pragma once

#include <argp.h>

#include "replay/request.h"

struct metric_options {
    struct arena *arena;
    struct replay_request request;
};

extern const struct argp metric_options_parser;
