/* Chooses the metrics to add to a report, and says what was assumed or is missing. */
#pragma once

#include "replay/metric.h"
#include "replay/recorder.h"

struct choice {
    replay_metric_list metrics;
    bool *is_in_tree, *is_in_list; /* for each recorded event: whether --topdown or -M reads it */
    string_list warnings;
};

struct choice_input {
    const struct replay_request *request;
    struct recorder *recorder;
    const struct recording *recording;
    const char *path;
    row_list kept; /* a metric that has a value among these rows is not worked out again */
    bool is_timed;
};

/* Fails if the file has the counts for none of the metrics, or for no node of the tree. */
bool choice_make(const struct choice_input *input, struct choice *choice, struct error *error);
