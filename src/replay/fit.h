/* Resolves metrics in the way that fits a file's events best, where the file leaves a choice. */
#pragma once

#include "replay/answers.h"
#include "replay/metric.h"

/* The metrics as they resolve under one guess. */
struct fitted {
    struct answers answers;
    replay_metric_list metrics;
    size_t with_value;
    size_t events_used;
};

struct fitter {
    struct arena *arena;
    struct error *error;
    struct recorder *recorder;
    const struct recording *recording;
    bool is_timed;
    struct resolver resolver;
    struct spec_list specs; /* the metrics for fit_list() */
    ARRAY(unsigned) domains;
};

struct fitter fitter_new(struct recorder *recorder, const struct recording *recording,
                         bool is_timed, struct error *error);
bool fit_list(struct fitter *self, struct fitted *list);
/* If the level that is asked for is 0, the tree has every branch that the file has the counts of.
 */
bool fit_tree(struct fitter *self, int asked, struct fitted *tree);
