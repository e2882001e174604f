/* A metric whose operands have been matched with a file's events, and its rows. */
#pragma once

#include "replay/period.h"

struct replay_metric {
    const struct event *event;
    struct row row; /* all but the numbers; its scope has at most a kind of core */
    operand_list operands;
};

typedef ARRAY(struct replay_metric) replay_metric_list;

static inline bool replay_metric_has_value(const struct replay_metric *metric)
{
    return status_has_value(metric->row.status.code);
}

struct replay_metric replay_metric_new(const struct recording *recording,
                                       const struct event *event);
/* Adds the names of the events that the metric needs and the file lacks. */
void replay_metric_add_missing(struct arena *arena, const struct event *event, string_list *names);
/* Sets is_used[i] for each recorded event i that the metric reads. */
void replay_metric_mark_used(const struct replay_metric *metric, bool *is_used);
/* Whether the evsel's code means something else on other CPUs. */
bool evsel_is_cpu_specific(const struct evsel *evsel);
/* Whether the metric's value depends on which CPU counted. */
bool replay_metric_is_cpu_specific(const struct recording *recording,
                                   const struct replay_metric *metric);
/* Adds the metric's row for each place of the period that has its counts. */
void replay_metric_add_rows(struct arena *arena, const struct period *period,
                            const struct replay_metric *metric, row_list *rows);
