/* Which metrics to work out from recorded counts, and what the user knows of their machine. */
#pragma once

#include "job/job.h"
#include "result/report.h"

struct replay_request {
    struct event_request what; /* only its metrics, definitions and top-down level are used */
    bool asks_topdown;         /* with level 0, the tree goes as deep as the counts allow */
    const char *pmu;           /* the CPU that counted, as typed; or NULL */
    constant_list constants;
};

static inline bool replay_is_asked_for(const struct replay_request *request)
{
    return request->asks_topdown || request->what.metric_lists.count ||
           request->what.definitions.count;
}
