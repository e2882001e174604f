/* Adds metrics to a saved report, or to perf stat's counts, from the counts that it has. */
#pragma once

#include "replay/choice.h"

/* One serves one report and its intervals. It must stay where it is once it has been used. */
struct replay {
    struct arena *arena;
    const struct replay_request *request;
    const char *path;
    bool is_prepared;
    int saved_levels; /* how many levels of the report's own top-down tree are kept */
    struct recorder recorder;
    struct recording recording;
    struct choice choice;
};

struct replay replay_new(struct arena *arena, const struct replay_request *request,
                         const char *path);
/* These do nothing unless metrics were asked for. An interval's new rows are made in scratch. */
bool replay_interval(struct replay *replay, struct arena *scratch, const struct report *heading,
                     struct interval *interval, struct error *error);
bool replay_report(struct replay *replay, struct report *report, struct error *error);
